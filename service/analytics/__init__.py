"""The lake and the statistics, run in processes of their own so that moves never wait for them."""
