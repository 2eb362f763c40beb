"""Ablation jobs: many trials, planned once, and run until each has a result."""
