"""SQL over the tables of matches, on DuckDB. `query.py` has the steps."""
