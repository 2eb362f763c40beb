"""The real command, in a process of its own.

Importing takes longer than most tests do. So the process is forked from one that has imported the most used modules,
and has run nothing. The tests of installing and of signals start it from nothing.
"""

import atexit
import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("anyio", "filelock", "genai_prices.data", "httpx2", "jinja2", "msgspec", "numpy", "openai", "pandas"),
        *("langgraph.checkpoint.sqlite", "langgraph.graph", "pyflakes.checker", "rich.progress", "starlette.responses"),
        *("pytest", "typer", "uvicorn", "yaml", __name__),
        *("blindrepro.cli", "blindrepro.agent.graph", "blindrepro.evals.trial.trial", "blindrepro.tasks.leaks.scan"),
    ]
)


def blindrepro(*arguments, cwd, env=None, input=""):
    words = list(map(str, arguments))
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        for stream, text in zip(streams, (input, "", ""), strict=True):
            stream.write_text(text)
        variables = {name: str(value) for name, value in (os.environ if env is None else env).items()}
        process = _FORKS.Process(target=_main, args=(words, os.path.abspath(cwd), variables, streams))
        process.start()
        try:
            process.join(600)
        finally:
            process.kill()
        return subprocess.CompletedProcess(words, process.exitcode, streams[1].read_text(), streams[2].read_text())


def _main(words, cwd, variables, streams):
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_APPEND | os.O_WRONLY if number else os.O_RDONLY), number)
    gc.freeze()  # a collection would copy every page that it shares with the server
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv[1:], sys.stdin, tempfile.tempdir = words, os.fdopen(0), None
    try:
        runpy.run_module("blindrepro", run_name="__main__")
    finally:  # as the interpreter ends, which multiprocessing leaves out
        threading._shutdown()
        atexit._run_exitfuncs()
