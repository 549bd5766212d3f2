"""Finished games as Parquet files, with a manifest in Postgres. docs/reference/parquet.md describes the tables."""
