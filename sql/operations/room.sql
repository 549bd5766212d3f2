-- Takes about 300 kB of disk and gives it back. An update of one row would fit in its page on a full disk too.
CREATE TEMPORARY TABLE room ON COMMIT DROP AS SELECT generate_series(1, 8192)
