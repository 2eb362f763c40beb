"""Reproduce a published ML result without being told the answer."""
