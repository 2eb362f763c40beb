"""Speed, memory and search quality, each measured against a baseline in the same run."""
