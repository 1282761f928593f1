"""Changes that the user makes by hand."""
