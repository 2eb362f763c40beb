"""What the recorder costs an audited program: whole processes, with it and without."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.measuring import Row, cost, in_turns
from blindrepro.exec.recording import RECORDER, Places, variables

TRAINING = """
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import classification_report
from sklearn.model_selection import GridSearchCV, train_test_split

train_x, test_x, train_y, test_y = train_test_split(*load_digits(return_X_y=True), random_state=0)
search = GridSearchCV(RandomForestClassifier(250, random_state=0), {"max_depth": [4, 8, None]}).fit(train_x, train_y)
print("cross-validation", search.best_score_)
print(classification_report(test_y, search.predict(test_x)))
"""
_COUNTING = """
import random

gold, predicted = (random.choices(range(10), k=10**6) for _ in range(2))
right = 0
for label, guess in zip(gold, predicted):
    if label == guess:
        right += 1
print("accuracy", right / len(gold))
"""


def measure() -> Iterator[Row]:
    with _program(TRAINING) as (command, recorder):
        pairs = sorted((_on_one_core(command, recorder) for _ in range(3)), key=lambda pair: pair[0] / pair[1])
        yield Row("Recording a search over forests", "bare", "s", *pairs[1], 1.05)
    with _program(_COUNTING) as (command, recorder):
        run = partial(cost, command, repeats=1)
        recorded, bare = in_turns(partial(run, variables=recorder), run, repeats=25)
        yield Row("Recording a million comparisons", "bare", "s", recorded.seconds, bare.seconds, 1.5)


@contextmanager
def _program(source: str) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Its command, and the variables that have it recorded."""
    with tempfile.TemporaryDirectory() as repository, tempfile.TemporaryDirectory() as recording:
        program = Path(repository, "main.py")
        program.write_text(source)
        yield [sys.executable, str(program)], variables(Places(str(RECORDER), repository, recording))


def _on_one_core(command: list[str], recorder: dict[str, str]) -> tuple[float, float]:
    """The CPU seconds of a recorded run and a bare one, at once. In turns, the machine's drift would hide the gap."""
    pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *command]
    runs = [subprocess.Popen(pinned, env=os.environ | own, stdout=subprocess.DEVNULL) for own in (recorder, {})]
    seconds = []
    for run in runs:
        before = os.times()
        if run.wait():
            raise subprocess.CalledProcessError(run.returncode, command)
        after = os.times()
        seconds.append(after.children_user + after.children_system - before.children_user - before.children_system)
    return seconds[0], seconds[1]
