"""The MCP server: thin tools over the functions that the command line uses."""
