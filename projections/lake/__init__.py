"""Finished games as Parquet files, with a manifest in Postgres. docs/parquet.md describes the tables."""
