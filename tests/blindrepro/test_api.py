import json
from pathlib import Path

import pytest

import blindrepro
from tests.endpoint import patches, writes
from tests.toy import CRASHES, HONEST, PREDICTED

pytestmark = pytest.mark.slow


def test_trial_runs_with_a_subscriber(toy, tmp_path, endpoint, monkeypatch, capsys):
    monkeypatch.setenv("LLM_BASE_URL", endpoint.url)
    endpoint.script(writes(HONEST))
    heard = []
    task = blindrepro.load_task(toy)
    result = blindrepro.run_trial(task, model="m", pipeline="solo", output=tmp_path / "out", on_event=heard.append)
    assert (result.verdict.status, result.verdict.value) == (blindrepro.Status.VERIFIED, 0.8)
    assert [type(event).__name__ for event in (heard[0], heard[-1])] == ["RoleStarted", "Judged"]
    assert capsys.readouterr() == ("", "")


def test_predictions_are_verified(toy, tmp_path):
    (file := tmp_path / "p.json").write_text(json.dumps({f"row-{x}": label for x, label in PREDICTED.items()}))
    assert blindrepro.verify_predictions(toy, file).agreement == 1


def test_wrong_calls_raise_public_errors(toy):
    with pytest.raises(blindrepro.InvalidTask):
        blindrepro.load_task("absent")
    with pytest.raises(blindrepro.BadSettings, match="pipeline"):
        blindrepro.run_trial(toy, model="m", pipeline="fastest")
    with pytest.raises(blindrepro.BadSettings, match="steps"):
        blindrepro.run_trial(toy, program=toy / "reference.py", budget=blindrepro.Budget(steps=0))


def test_every_public_name_exists_and_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    assert [name for name in blindrepro.__all__ if not getattr(blindrepro, name) or f"`{name}" not in page] == []


def test_graph_in_langgraph_json_plays_a_whole_trial(toy, tmp_path, endpoint, monkeypatch):
    from blindrepro.studio import graph

    named = json.loads((Path(__file__).parents[2] / "langgraph.json").read_text())["graphs"]
    assert named == {"blindrepro": "./blindrepro/studio.py:graph"}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LLM_BASE_URL", endpoint.url)
    endpoint.script(writes(CRASHES), patches('"y"', '"x"'))
    state = graph.invoke({"task": str(toy), "pipeline": "solo-repair", "model": "m"})
    assert (state["verdict"]["status"], state["verdict"]["blind"]) == ("verified", False)
    assert json.loads((Path(state["folder"]) / "trial.json").read_text())["open_to_edits"]  # so a resume knows it too
    assert {"navigator", "reproducer", "critic", "reviewer", "repair"} <= set(graph.get_graph().nodes)
