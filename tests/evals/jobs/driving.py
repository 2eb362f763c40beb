"""Running the job commands, in this process or in one that can be killed, and reading what they leave."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import yaml
from typer.testing import CliRunner

from blindrepro.cli import app

CALL_COST = 0.12
"""The loopback endpoint's 100 tokens in and 10 out, at the price below."""


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def summary(*arguments):
    return json.loads(command(*arguments, "--json").stdout)


def solo_job(folder, task, endpoint, **keys):
    """Returns the arguments that start a job in folder/job."""
    model = {"name": "m", "base_url": endpoint.url, "price": {"input": 1000, "output": 2000}, "retries": 0}
    request = {"tasks": [str(task)], "pipelines": ["solo"], "model": model | keys.pop("model", {})}
    (folder / "ablation.yaml").write_text(yaml.safe_dump(request | keys))
    return ["ablate", "--config", folder / "ablation.yaml", "-o", folder / "job"]


def results(job):
    return {file.parent.name: json.loads(file.read_text()) for file in sorted(job.glob("trials/*/result.json"))}


def statuses(job):
    return [result["verdict"]["status"] for result in results(job).values()]


def result_bytes(job):
    return {file: file.read_bytes() for file in job.glob("trials/*/result.json")}


@contextmanager
def started(*arguments, cwd, **options):
    """The real command, killed with SIGKILL when the block ends."""
    words = [sys.executable, "-P", "-m", "blindrepro", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, cwd=cwd, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process=None):
    deadline = time.monotonic() + 120
    while not condition():
        assert process is None or process.poll() is None or condition(), process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)
