"""Turning a samples file, or prepare.py, into stored inputs, stored gold and public files."""

import shutil
from dataclasses import replace
from pathlib import Path

from exec.cache import scratch_directory
from exec.sandbox import Job, Progress, Sandbox
from tasks.assets import for_sandbox, whole_assets
from tasks.errors import InvalidTask, PreparationError
from tasks.inputs import Inputs
from tasks.manifest import PUBLIC
from tasks.task import Task
from verify.gold import Gold
from verify.samples import read_samples
from verify.verdict import BrokenTask

GOLD = "gold"


def store_file(task: Task, file: Path, progress: Progress, folder: Path) -> None:
    spec = task.manifest.samples
    try:
        samples = read_samples(file, id=spec.id, inputs=spec.inputs, gold=spec.gold, group=spec.group)
        Gold.of(samples, task.manifest.prediction, task.manifest.claim.metric).save(folder / GOLD)
        Inputs.store(samples.inputs(), spec.files, file.parent, folder)
        for remark in samples.remarks():
            progress(f"note: {remark}")
    except BrokenTask as error:
        raise InvalidTask(f"{task.name}: {error}") from error


def store_prepared(task: Task, sandbox: Sandbox, progress: Progress, folder: Path) -> None:
    """Run prepare.py, sandboxed, with every asset and every package whole."""
    packages = task.environment.packages + task.manifest.samples.packages
    environment = sandbox.environment(replace(task.environment, packages=packages, hide=()), progress)
    assets = for_sandbox(whole_assets(task, progress), sandbox)
    script = task.samples_source.name
    progress(f"running {script}")
    with scratch_directory() as directory:
        shutil.copyfile(task.samples_source, directory / script)
        (directory / PUBLIC).mkdir()
        outcome = sandbox.run(Job(("python", script), directory, environment, assets, task.limits))
        if not outcome.ok:
            raise PreparationError(f"{task.name}: {script} failed ({outcome.stop}):\n{outcome.output}")
        cleared = [path for path in directory.rglob("*") if path.relative_to(directory).parts[0] != "assets"]
        if links := [path for path in cleared if path.is_symlink()]:
            raise PreparationError(f"{task.name}: {script} left the link {links[0].name}; copy the file instead")
        if not (directory / "samples.jsonl").is_file():
            raise PreparationError(f"{task.name}: {script} wrote no samples.jsonl")
        store_file(task, directory / "samples.jsonl", progress, folder)
        if any((directory / PUBLIC).glob("*")):
            shutil.move(directory / PUBLIC, folder / PUBLIC)
