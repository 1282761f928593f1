"""Markdown files as memories. The files are the truth, and the store only follows them."""
