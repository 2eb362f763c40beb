"""The roles, their tools and the model clients. Nothing here can name gold or the claim."""
