"""The two ways in which a task can fail before any submission is looked at."""


class InvalidTask(Exception):
    """The task is unknown, or its folder is wrong. The message names the key."""


class PreparationError(Exception):
    """The task's files are in order, but fetching, preparing or confining it failed."""
