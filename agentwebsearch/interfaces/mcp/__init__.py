"""The agent tools as an MCP server on stdio. Needs the `mcp` extra."""
