"""A tool's way of saying no."""


class Refusal(Exception):
    """The call was not carried out. The message goes to the model, and says what to do instead."""
