"""A file for each group of the document's keys. Each function gives a few of them."""
