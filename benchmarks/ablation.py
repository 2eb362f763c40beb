"""A job's memory as it grows tenfold, and its throughput with 16 workers against one. All replies are scripted."""

import json
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.measuring import BLINDREPRO, Cost, Row, cost

LATENCY_SECONDS = 1.0
WORKERS = 16
PROGRAM = """\
import json, runpy
is_high = runpy.run_path("assets/code/rule.py")["is_high"]
with open("predictions.jsonl", "w") as out:
    for sample in map(json.loads, open("inputs.jsonl")):
        print(json.dumps({"id": sample["id"], "prediction": "high" if is_high(sample["x"]) else "low"}), file=out)
"""
CALLS = (
    ("search_repo", {"query": "is high"}),
    ("read_file", {"path": "assets/code/rule.py"}),
    ("write_program", {"source": PROGRAM}),
    ("finish", {"summary": "Applies the rule."}),
)
"""About the least that a `solo` trial does. A longer trial waits more, and so scales better."""


def measure(trials: int = 1000, rounds: int = 5) -> list[Row]:
    """In the throughput runs, each worker has `rounds` trials."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        _write_task(scratch / "task")
        steps = [{"tool": tool, "arguments": arguments} for tool, arguments in CALLS]
        (script := scratch / "script.yaml").write_text(json.dumps({"format": 1, "roles": {"reproducer": steps}}))
        _job(scratch, "warm", f"scripted:{script}", 1, 1)
        few = _job(scratch, "few", f"scripted:{script}", trials // 10, 4).peak_mb
        many = _job(scratch, "many", f"scripted:{script}", trials, 4).peak_mb
        alone, together = (_seconds_a_trial(scratch, workers, rounds) for workers in (1, WORKERS))
    return [
        Row(f"Peak memory of {trials:,} scripted trials", f"{trials // 10:,} trials", "MB", many, few, 1.15),
        Row(f"Time a trial with {WORKERS} workers, 1 s a reply", "one worker", "s", together, alone, 1 / 10),
    ]


def _job(scratch: Path, name: str, model: str, trials: int, workers: int, url: str = "") -> Cost:
    flags = ["--pipeline", "solo", "-m", model, "-k", str(trials), "-n", str(workers), "-o", str(scratch / name)]
    quietly = ["sh", "-c", 'exec "$@" 2>"$0"', str(scratch / f"{name}.log")]
    command = [*quietly, *BLINDREPRO, "ablate", str(scratch / "task"), *flags]
    variables = {"BLINDREPRO_CACHE": str(scratch / "cache"), "LLM_BASE_URL": url, "LLM_API_KEY": "none"}
    spent = cost(command, variables=variables, repeats=1)
    verdicts = [json.loads(file.read_bytes())["verdict"] for file in (scratch / name).glob("trials/*/result.json")]
    if (verified := sum(verdict["status"] == "verified" for verdict in verdicts)) != trials:
        raise RuntimeError(f"only {verified} of {trials} trials were verified")
    return spent


def _seconds_a_trial(scratch: Path, workers: int, rounds: int) -> float:
    """From the first request, since the start of the process would weigh on one worker's few trials the most."""
    with _SlowModel() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        _job(scratch, f"with-{workers}", "slow", workers * rounds, workers, f"http://127.0.0.1:{model.server_port}/v1")
        seconds = time.perf_counter() - min(model.arrivals)
        model.shutdown()
    return seconds / (workers * rounds)


class _SlowModel(ThreadingHTTPServer):
    request_queue_size = 4 * WORKERS

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Reply)
        self.arrivals: list[float] = []


class _Reply(BaseHTTPRequestHandler):
    server: _SlowModel

    def do_POST(self) -> None:
        self.server.arrivals.append(time.perf_counter())
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        tool, arguments = CALLS[sum(message["role"] == "assistant" for message in messages)]
        call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        body = json.dumps({"choices": [{"message": {"role": "assistant", "tool_calls": [call]}}]}).encode()
        time.sleep(LATENCY_SECONDS)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _write_task(folder: Path) -> None:
    """200 numbers, of which the rule gets every fifth wrong."""
    (folder / "code").mkdir(parents=True)
    (folder / "code" / "rule.py").write_text("def is_high(number):\n    return number >= 100\n")
    rows = "".join(f"{x},{'high' if (x >= 100) == bool(x % 5) else 'low'}\n" for x in range(200))
    (folder / "samples.csv").write_text("x,label\n" + rows)
    (folder / "reference.py").write_text(PROGRAM)
    manifest = {
        "format": 1,
        "name": "threshold",
        "statement": "Classify each number with the rule in assets/code.",
        "claim": {"metric": "accuracy", "value": 0.8, "tolerance": 0.001, "source": "counted by construction"},
        "samples": {"file": "samples.csv", "inputs": ["x"], "gold": "label"},
        "prediction": {"type": "label", "labels": ["low", "high"]},
        "assets": {"code": {"path": "code"}},
    }
    (folder / "task.yaml").write_text(json.dumps(manifest))
