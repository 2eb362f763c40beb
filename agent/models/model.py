"""What the tool loop needs of a model."""

from typing import Protocol

from agent.conversation import Conversation, Reply
from agent.usage import Usage


class ModelError(Exception):
    """The endpoint gave no usable reply, and asking again would not help. The trial is an `error`."""

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage(calls=1)


class PassingError(ModelError):
    """Worth another try, after `wait` seconds if the endpoint named a time."""

    wait: float | None = None


class Overflow(ModelError):
    """The conversation is longer than the model's context."""


class Model(Protocol):
    retries: int

    def reply(self, conversation: Conversation, seconds: float) -> Reply:
        """One attempt, abandoned after `seconds`."""
