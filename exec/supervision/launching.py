"""The host's side of a supervisor: the spec that it is sent, running a local one, and the outcome of its report."""

import contextlib
import fcntl
import marshal
import os
import re
import selectors
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from blindrepro.exec import cancellation, clock, machine
from blindrepro.exec.cancellation import Cancelled
from blindrepro.exec.errors import SandboxError
from blindrepro.exec.interpreters import host_interpreter
from blindrepro.exec.sandbox import Job, Outcome, Stop
from blindrepro.exec.supervision.output import Transcript
from blindrepro.surrogates import without_surrogates

if TYPE_CHECKING:
    from blindrepro.exec.supervision.supervisor import LaunchSpec

SUPERVISOR = Path(__file__).with_name("supervisor.py")

FILE_BYTES = 2**30 + 2**20
"""A little above the largest artifact, so that the verifier is the one to call a file too large."""
_ANNOUNCE = ("/bin/sh", "-c", 'echo >&3 && exec "$@" 3>&-', "sh")
_OWN_PROCESSES = 2  # the most that a back end adds to the command's
_LARGEST_ARGUMENT = 128 * 1024 - 1
_POINTER_BYTES = 8
_NOT_IN_AN_ARGUMENT = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")  # the other surrogates stand for raw bytes
_FAILED_ALLOCATION = re.compile(r"[\w.]*MemoryError\b|RuntimeError: .*DefaultCPUAllocator: can't allocate memory")
_NO_ROOM = re.compile(r"No space left on device|Disk quota exceeded|Input/output error")
_SENT_SIGNALS = tuple(128 + number for number in (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM))
_SUPERVISE = "import sys; sys.path.append(sys.argv[1]); import supervisor; supervisor.main()"
"""As a module, its bytecode is used."""
_PIPE_BYTES = 1 << 20
"""With so much room, a busy host seldom holds up a command that prints a lot."""
_READ_BYTES = 1 << 16
_SECONDS_TO_GATHER = 0.005
"""Commands do not buffer their output. Reading each line as it comes would take a core."""


def refusal(job: Job) -> Outcome | None:
    """The outcome of a job that is not to be started. A model may have written the command, so it is no error."""
    if any(map(_NOT_IN_AN_ARGUMENT.search, job.command)):
        return Outcome(Stop.EXITED, 126, "The command holds a NUL or half a character, and cannot be run.\n", 0.0)
    if sum(len(without_surrogates(word).encode()) + _POINTER_BYTES for word in job.command) > _LARGEST_ARGUMENT:
        return Outcome(Stop.EXITED, 126, "The command is longer than 128 KiB. Put it in a file.\n", 0.0)
    return None


def launch_spec(
    job: Job,
    wrapper: Sequence[str],
    directory: Path,
    temp: Sequence[Path],
    variables: Mapping[str, str],
    call_filter: bytes,
    clean_up: Sequence[str] = (),
) -> bytes:
    """What the supervisor is to run. It goes through a pipe, so that no variable shows on a command line."""
    fields: LaunchSpec = {
        "command": [*wrapper, *_ANNOUNCE, *job.command],
        "directory": str(directory),
        "variables": dict(variables),
        "seconds": float(job.limits.seconds),
        "memory_bytes": job.limits.memory_mb * 2**20,
        "cores": machine.cores(),
        "excuses_disk": job.takes_turns,  # an outside agent could keep a thread on the disk while its model thinks
        "folders": [str(directory), *map(str, temp)],
        "disk_bytes": job.limits.disk_mb * 2**20,
        "processes": job.limits.processes + _OWN_PROCESSES,
        "file_bytes": FILE_BYTES,
        "call_filter": call_filter,
        "clean_up": list(clean_up),
    }
    return marshal.dumps(dict(fields), 4)


def run_supervised(spec: bytes, transcript: Transcript) -> bytes:
    """Run one command under a supervisor of its own, and return that supervisor's report."""
    with _start() as supervisor:
        assert supervisor.stdin and supervisor.stdout and supervisor.stderr
        try:
            supervisor.stdin.write(spec)
            output = supervisor.stdout.fileno()
            os.set_blocking(output, False)
            can_gather = False  # in a small pipe, that would hold the command up
            with contextlib.suppress(AttributeError, OSError):
                fcntl.fcntl(output, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
                can_gather = True
            with selectors.DefaultSelector() as selector, selectors.DefaultSelector() as ending:
                ending.register(supervisor.stderr, selectors.EVENT_READ)
                selector.register(output, selectors.EVENT_READ)
                selector.register(supervisor.stderr, selectors.EVENT_READ)
                while not cancellation.requested():
                    woken = [key.fd for key, _ in selector.select(cancellation.SECONDS_TO_NOTICE)]
                    if supervisor.stderr.fileno() in woken:
                        break
                    if woken:
                        chunk = os.read(output, _READ_BYTES)
                        transcript.add(chunk)
                        if can_gather and len(chunk) < _READ_BYTES:
                            ending.select(_SECONDS_TO_GATHER)
        finally:
            with contextlib.suppress(BrokenPipeError):
                supervisor.stdin.write(b"\n")  # a fork of this process may hold the pipe open
            supervisor.stdin.close()  # a supervisor that is still starting reads that byte along with its launch spec
            report = supervisor.stderr.read()
            supervisor.wait()
        transcript.add(supervisor.stdout.read() or b"")
        return report


def _start() -> subprocess.Popen[bytes]:
    """In a session of its own, it outlives Ctrl-C for long enough to clean up."""
    return subprocess.Popen(
        [host_interpreter().executable, "-I", "-S", "-X", "utf8", "-c", _SUPERVISE, SUPERVISOR.parent],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        cwd="/",
        env={name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
        start_new_session=True,
    )


def outcome(job: Job, report: bytes, transcript: Transcript, seconds: float) -> Outcome:
    """Raises SandboxError where the machine, and not the command, brought it to its end."""
    parsed = re.search(rb"^([a-z_]+) (\d+) (\d+) ([a-z_,]*)\n\Z", report, re.MULTILINE)
    if parsed is None:
        detail = report.decode(errors="replace").strip()[-1000:] or "it was killed from outside"
        raise SandboxError(f"The sandbox failed while it ran a command: {detail}")
    stop, code, seen = parsed[1].decode(), int(parsed[2]), parsed[4].decode()
    clock.report_delay(min(int(parsed[3]) / 1000, seconds))
    excess = {
        "too_many_processes": f"{job.limits.processes} processes at once",
        "too_much_written": f"{job.limits.disk_mb} MB of files",
        "filled_disk": "the disk holds was written",
    }
    if stop in excess:
        transcript.add(f"\nKilled: more than {excess[stop]}.\n".encode())
        return Outcome(Stop.EXITED, None, transcript.finish(), seconds)
    output = transcript.finish()
    if stop == "cancelled":
        raise Cancelled(output)
    if fault := _machines_fault(stop, code, seen, output):
        raise SandboxError(fault)
    crowded = "crowded" in seen
    disturbed = seen not in ("", "crowded") or code in _SENT_SIGNALS or bool(_NO_ROOM.search(output[-2000:]))
    if stop != Stop.EXITED:
        return Outcome(Stop(stop), None, output, seconds, disturbed, crowded)
    ran_out = code != 0 and _FAILED_ALLOCATION.match(output.rstrip().rpartition("\n")[2])
    return Outcome(Stop.OUT_OF_MEMORY if ran_out else Stop.EXITED, code, output, seconds, disturbed)


def _machines_fault(stop: str, code: int, seen: str, output: str) -> str | None:
    if stop == "not_started":
        return f"The sandbox could not start: {output.strip()}"
    if stop == "starved":
        return "The machine is too busy: a command waited for a core for many times its time limit. Run less at once."
    if stop == Stop.EXITED and code and "full_disk" in seen:
        return "A disk is full: the cache's, the trial's or the one for temporary files. Free some space."
    if stop == Stop.EXITED and code == 128 + signal.SIGKILL and "memory_kill" in seen:
        return "The machine ran out of memory, and killed a command that was within its limit. Run less at once."
    return None
