"""Tables to text, files, data frames and charts."""
