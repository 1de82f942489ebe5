"""The one table reader, for text and Parquet."""
