"""Trials, task checks, ablations and reports."""
