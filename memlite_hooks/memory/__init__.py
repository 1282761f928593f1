"""Take memories in, change them, and report on them."""
