"""The built-in reducers."""
