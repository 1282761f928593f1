"""OpenCode, which has a JavaScript plugin in the place of hooks."""
