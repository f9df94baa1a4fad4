"""Build events and check reducers in tests."""
