"""Model clients: the two OpenAI wire formats, and a script."""
