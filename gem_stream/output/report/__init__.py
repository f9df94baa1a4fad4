"""One HTML page of charts, which needs no network and runs no script."""
