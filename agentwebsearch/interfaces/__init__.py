"""Thin translations of the client: the command line, the agent tools and the MCP server."""
