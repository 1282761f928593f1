"""Installing the hooks, and checking that they work."""
