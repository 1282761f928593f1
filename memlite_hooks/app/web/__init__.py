"""The local page that `memlite browser` serves."""
