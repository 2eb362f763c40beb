"""Launching a supervisor: the spec that it is sent, and the outcome made from its report."""

import marshal
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from exec.cancellation import Cancelled
from exec.errors import SandboxError
from exec.output import Transcript
from exec.sandbox import Job, Outcome, Stop

if TYPE_CHECKING:
    from exec.supervisor import LaunchSpec

SUPERVISOR = Path(__file__).with_name("supervisor.py")

FILE_BYTES = 2**30 + 2**20
"""A little above the largest artifact, so that the verifier is the one to call a file too large."""


_ANNOUNCE = ("/bin/sh", "-c", 'echo >&3 && exec "$@" 3>&-', "sh")
_OWN_PROCESSES = 2  # the most that a back end adds to the command's
_LARGEST_ARGUMENT = 128 * 1024 - 1
_FAILED_ALLOCATION = re.compile(r"[\w.]*MemoryError\b|RuntimeError: .*DefaultCPUAllocator: can't allocate memory")


def refusal(job: Job) -> Outcome | None:
    """The outcome of a job that is not to be started. A model may have written the command, so it is no error."""
    words = [word.encode(errors="replace") for word in job.command]
    if any(b"\0" in word for word in words) or any(re.search("[\ud800-\udc7f\udd00-\udfff]", w) for w in job.command):
        return Outcome(Stop.EXITED, 126, "The command holds a NUL or half a character, and cannot be run.\n", 0.0)
    if sum(len(word) + 8 for word in words) > _LARGEST_ARGUMENT:
        return Outcome(Stop.EXITED, 126, "The command is longer than 128 KiB. Put it in a file.\n", 0.0)
    return None


def launch_spec(
    job: Job,
    wrapper: Sequence[str],
    directory: Path,
    variables: Mapping[str, str],
    call_filter: bytes,
    clean_up: Sequence[str] = (),
) -> bytes:
    """They go through a pipe, so that no variable shows on a command line."""
    fields: LaunchSpec = {
        "command": [*wrapper, *_ANNOUNCE, *job.command],
        "directory": str(directory),
        "variables": dict(variables),
        "seconds": float(job.limits.seconds),
        "memory_bytes": job.limits.memory_mb * 2**20,
        "processes": job.limits.processes + _OWN_PROCESSES,
        "file_bytes": FILE_BYTES,
        "call_filter": call_filter,
        "clean_up": list(clean_up),
    }
    return marshal.dumps(dict(fields), 4)


def outcome(job: Job, report: bytes, transcript: Transcript, seconds: float) -> Outcome:
    parsed = re.search(rb"^([a-z_]+) (\d+)\n\Z", report, re.MULTILINE)
    if parsed is None:
        detail = report.decode(errors="replace").strip()[-1000:] or "it was killed from outside"
        raise SandboxError(f"The sandbox failed while it ran a command: {detail}")
    stop, code = parsed[1].decode(), int(parsed[2])
    if stop == "too_many_processes":
        transcript.add(f"\nKilled: more than {job.limits.processes} processes at once.\n".encode())
        return Outcome(Stop.EXITED, None, transcript.finish(), seconds)
    output = transcript.finish()
    if stop == "cancelled":
        raise Cancelled(output)
    if stop == "not_started":
        raise SandboxError(f"The sandbox could not start: {output.strip()}")
    if stop != Stop.EXITED:
        return Outcome(Stop(stop), None, output, seconds)
    ran_out = code != 0 and _FAILED_ALLOCATION.match(output.rstrip().rpartition("\n")[2])
    return Outcome(Stop.OUT_OF_MEMORY if ran_out else Stop.EXITED, code, output, seconds)
