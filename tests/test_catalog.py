"""The gate that a task passes before it ships, on the tasks that need no torch. `make catalog` checks them all."""

import os

import pytest

from tasks.task import catalog_names, load_task
from tests.toy import blindrepro

TASKS = {name: load_task(name).manifest for name in catalog_names()}
LIGHT = [name for name, task in TASKS.items() if not any(pin.startswith("torch") for pin in task.environment.packages)]


@pytest.mark.catalog
@pytest.mark.parametrize("name", LIGHT)
def test_task_proves_itself(name, tmp_path):
    if any(asset.url for asset in TASKS[name].assets.values()) and not os.environ.get("BLINDREPRO_MIRROR"):
        pytest.skip("its files are on GitHub, and BLINDREPRO_MIRROR is not set")
    checked = blindrepro("tasks", "check", name, cwd=tmp_path)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_no_prompt_names_a_task():
    prompts = (load_task("vader-nyt").folder.parents[2] / "agent" / "prompts").iterdir()
    assert [(file.name, name) for file in prompts for name in TASKS if name in file.read_text()] == []
