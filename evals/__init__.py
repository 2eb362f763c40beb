"""Trials, task checks, ablations and reports."""

VERSION = "0.1.0"
