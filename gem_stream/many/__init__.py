"""Many matches to Parquet: workers read the inputs, and one process writes the folder."""
