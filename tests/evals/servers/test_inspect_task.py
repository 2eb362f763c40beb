import json
import math
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.endpoint import call, chat
from tests.evals.servers.client import results
from tests.toy import HONEST, WRONG, make_task

pytestmark = [pytest.mark.thorough, pytest.mark.skipif(not find_spec("inspect_ai"), reason="needs the inspect extra")]
CLAIM = {"metric": "accuracy", "value": 0.80031, "tolerance": 0.001, "source": "counted by construction"}

# The command line cannot hand the mock model its replies, so a file does. All else is the registered task.
SCRIPTED = """
import json
from inspect_ai import task, task_with
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.util import registry_create

SCRIPTS = json.load(open("scripts.json"))

def reply(messages, tools, choice, config):
    script = next(calls for word, calls in SCRIPTS.items() if word in messages[0].text or len(SCRIPTS) == 1)
    name, arguments = script[sum(message.role == "assistant" for message in messages)]
    model = "mockllm/model"
    output = ModelOutput.for_tool_call(model, name, arguments) if name else ModelOutput.from_content(model, arguments)
    output.usage = ModelUsage(input_tokens=100, input_tokens_cache_read=20, output_tokens=10, total_tokens=130)
    return output

@task
def scripted():
    ours = registry_create("task", "blindrepro/catalog", tasks=list(SCRIPTS))
    return task_with(ours, model=get_model("mockllm/model", custom_outputs=reply))
"""
OWN_SOLVER = """
from inspect_ai.agent import as_solver, react
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import solver
from blindrepro import inspect_tools as tools

@solver
def mine():
    calls = [("write_program", {"source": open("honest.txt").read()}), ("submit", {"answer": "done"})]
    outputs = [ModelOutput.for_tool_call("mockllm/own", name, arguments) for name, arguments in calls]
    for output in outputs:
        output.usage = ModelUsage(input_tokens=7, output_tokens=1, total_tokens=8)
    return as_solver(react(tools=tools(), model=get_model("mockllm/own", custom_outputs=outputs)))
"""


def inspect_eval(*arguments, cwd, model="mockllm/model"):
    """The real command. Returns its log."""
    options = ["--model", model, "--log-format", "json", "--log-dir", "logs", "--display", "plain"]
    command = [Path(sys.executable).with_name("inspect"), "eval", *map(str, arguments), *options]
    ran = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False, timeout=300)
    logs = list((cwd / "logs").glob("2*.json"))
    assert len(logs) == 1, ran.stdout + ran.stderr
    return json.loads(logs[0].read_text())


def scripted_eval(folder, scripts, *options):
    (folder / "scripts.json").write_text(json.dumps(scripts))
    (folder / "scripted.py").write_text(SCRIPTED)
    return inspect_eval("scripted.py", *options, cwd=folder)


def named_task(folder, name, **sections):
    return make_task(folder / name, name=name, statement=f"Use assets/code ({name}).", **{"claim": CLAIM, **sections})


def test_the_verifier_scores_each_sample_and_the_log_never_holds_the_claim(tmp_path):
    scripts = {
        "t-honest": [("read_file", {"path": "nothing"}), ("write_program", {"source": HONEST}), ("evaluate", {})],
        "t-wrong": [("write_program", {"source": WRONG})],
        "t-broken": [("write_program", {"source": HONEST})],
    }
    named_task(tmp_path, "t-honest")
    named_task(tmp_path, "t-wrong")
    broken = named_task(tmp_path, "t-broken", claim=CLAIM | {"metric": "metric.py:score"}, reference=None)
    (broken / "metric.py").write_text("def score(gold, predictions):\n    raise RuntimeError\n")
    log = scripted_eval(tmp_path, {name: [*calls, ("submit", {})] for name, calls in scripts.items()})

    scores = {sample["id"]: sample["scores"]["blindrepro_verifier"] for sample in log["samples"]}
    assert (scores["t-honest"]["value"], scores["t-wrong"]["value"]) == ("C", "I")
    assert scores["t-broken"]["metadata"]["status"] == "error"
    assert math.isnan(scores["t-broken"]["value"])
    assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == 0.5
    graded = {sample["id"]: sample["scores"]["blindrepro_score"]["value"] for sample in log["samples"]}
    assert (graded["t-honest"], graded["t-wrong"], math.isnan(graded["t-broken"])) == (1, 0, True)
    assert "80031" not in json.dumps([log["eval"], log["plan"]]) and "0.80031" not in json.dumps(log)
    assert "row-1" not in json.dumps(log)
    assert not any(sample["target"] or sample["metadata"] for sample in log["samples"])

    _, honest, wrong = results(tmp_path / "runs")
    assert (honest["pipeline"], honest["model"], honest["scripted"]) == ("inspect", "mockllm/model", True)
    assert (honest["verdict"]["status"], honest["verdict"]["blind"], honest["executions"]) == ("verified", False, 1)
    spent = [honest["total"][name] for name in ("calls", "input_tokens", "cached_tokens", "output_tokens")]
    assert spent == [4, 480, 80, 40]
    assert (wrong["verdict"]["reason"], wrong["claimed_done"]) == ("metric_mismatch", True)


def test_another_solver_plays_a_folder_with_our_tools(toy, tmp_path):
    (tmp_path / "honest.txt").write_text(HONEST)
    (tmp_path / "own.py").write_text(OWN_SOLVER)
    log = inspect_eval("blindrepro/digits-svc", "-T", f"tasks={toy},./toy", "--solver", "own.py@mine", cwd=tmp_path)
    assert log["eval"]["task"] == "blindrepro/digits-svc"
    assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == 1
    [result] = results(tmp_path / "runs")
    assert (result["model"], result["total"]["input_tokens"]) == ("mockllm/own (mine)", 14)


def test_a_sample_that_never_submits_still_has_a_result(tmp_path):
    write = ("write_program", {"source": HONEST})
    scripts = {
        "t-busy": [write, *[("list_files", {})] * 9],
        "t-crash": [write],
        "t-idle": [write, *[(None, "I am done.")] * 3],
    }
    for name in scripts:
        named_task(tmp_path, name)
    scripted_eval(tmp_path, scripts, "--token-limit", 600)
    ended = [(result["verdict"]["status"], result["ending"]) for result in results(tmp_path / "runs")]
    assert ended == [("verified", "token_limit"), ("error", "error"), ("verified", "stopped")]


def test_our_tools_are_valid_where_inspect_sends_them_as_strict(toy, tmp_path, endpoint, monkeypatch):
    monkeypatch.setenv("LOCAL_BASE_URL", endpoint.url)
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    endpoint.script(chat(call("write_program", source=HONEST), call("submit", done=True)))
    inspect_eval("blindrepro/catalog", "-T", f"tasks={toy}", cwd=tmp_path, model="openai-api/local/deepseek-chat")
    for tool in (tool["function"] for tool in endpoint.requests[0]["tools"]):
        schema = tool["parameters"]
        assert (tool["strict"], schema["additionalProperties"]) == (True, False)
        assert schema["required"] == list(schema["properties"])
        assert all(one.keys() <= {"type", "description", "enum", "items"} for one in schema["properties"].values())
    [result] = results(tmp_path / "runs")
    assert (result["verdict"]["status"], result["total"]["cost_usd"]) == ("verified", None)
