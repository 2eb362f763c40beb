"""Drift: instances whose sealed run is the reference with a few changes, drawn from a seed."""
