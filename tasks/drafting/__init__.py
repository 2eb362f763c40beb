"""`tasks new`: from a samples file, a claim and a repository to a task that runs."""
