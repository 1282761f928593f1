"""All that memlite knows of each coding agent."""
