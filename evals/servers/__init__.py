"""Trials that are played from outside, one tool call at a time: over MCP, or in Inspect AI."""
