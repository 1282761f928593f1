"""Memory for Claude Code. Every hook imports this file, so it imports nothing."""

__version__ = "0.1.0"
