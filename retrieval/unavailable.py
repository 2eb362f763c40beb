"""The one error that searching raises."""


class SearchUnavailable(Exception):
    """A search cannot be made as asked. The message says why, and what to do."""
