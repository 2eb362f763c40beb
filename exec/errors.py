"""Errors by whose fault they are. The task's and the submission's are in `verify.verdict`."""


class CallError(Exception):
    """The command or the call cannot work as it was given. The message says what to change."""

    exit_status = 2


class MachineError(Exception):
    """This machine, its network or a model's endpoint is at fault. Trying again may help."""

    exit_status = 3


class SandboxError(MachineError):
    """The sandbox or the environment is at fault, never the program. The message says what to do."""
