"""One file for each command. Each imports its heavy parts only when it runs."""
