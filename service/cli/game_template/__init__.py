"""What `tablelog games new` copies. It replaces the names `my-game`, `my_game`, `My game` and `MyGame`."""
