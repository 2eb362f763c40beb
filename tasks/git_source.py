"""One commit of a git repository."""

import atexit
import os
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from exec import cache
from exec.sandbox import Progress
from tasks.downloads import mirror
from tasks.errors import FetchError, PreparationError


def check_out(address: str, commit: str, folder: Path, progress: Progress) -> None:
    """The mirror may hold the repository, or a bundle of it, under the commit's name. Git checks the content."""
    if (local := mirror()) and (local / commit).exists():
        address = str(local / commit)
    progress(f"fetching {address} at {commit[:8]}")
    _git("init", "--quiet", cwd=folder)
    _git("fetch", "--quiet", "--depth=1", "--", address, commit, cwd=folder)
    _git("checkout", "--quiet", commit, cwd=folder)
    cache.remove_tree(folder / ".git")
    for link in [path for path in folder.rglob("*") if path.is_symlink()]:
        if link.readlink().is_absolute() or not Path(os.path.realpath(link)).is_relative_to(folder):
            link.unlink()


def head_of(address: str) -> str:
    """The commit at the tip of the repository's default branch."""
    if not (listed := _git("ls-remote", "--", address, "HEAD", cwd=Path.cwd()).split()):
        raise PreparationError(f"the repository {address} has no commit")
    return listed[0]


def _git(*arguments: str, cwd: Path) -> str:
    # GIT_DIR and its kin, set inside a git hook, would turn these commands on the user's own repository.
    inherited = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    # A daemon thread is dropped at exit with no `finally`. There git gets a group, so that its transport ends with it.
    grouped = threading.current_thread().daemon
    try:
        git = subprocess.Popen(
            ["git", "-c", "core.autocrlf=false", *arguments],
            cwd=cwd,
            env={**inherited, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=grouped,
        )
    except FileNotFoundError as error:
        raise FetchError("a git asset needs git; install it") from error

    @atexit.register
    def stop() -> None:
        if git.returncode is None:
            with suppress(ProcessLookupError):
                (os.killpg if grouped else os.kill)(git.pid, signal.SIGKILL)

    with git:
        try:
            output, complaint = git.communicate()
        finally:
            stop()
            atexit.unregister(stop)
    if git.returncode:
        raise FetchError(f"git {arguments[0]} failed; check the address and the commit.\n{complaint.strip()}")
    return output
