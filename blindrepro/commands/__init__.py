"""The commands, by what they work on. Each imports its heavy parts only when it runs."""
