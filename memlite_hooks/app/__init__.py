"""What people and programs call: the command line, the MCP server, the browser and set-up."""
