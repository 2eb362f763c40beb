"""What the recorder costs an audited program: whole processes, with it and without."""

import sys
import tempfile
from collections.abc import Iterator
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
PROGRAMS = {
    "Recording a search over forests": (TRAINING, 1.05, 5),
    "Recording a million comparisons": (_COUNTING, 1.5, 25),
}


def measure() -> Iterator[Row]:
    for work, (source, most, repeats) in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as repository, tempfile.TemporaryDirectory() as recording:
            program = Path(repository, "main.py")
            program.write_text(source)
            run = partial(cost, [sys.executable, str(program)], repeats=1)
            recorder = variables(Places(str(RECORDER), repository, recording))
            recorded, bare = in_turns(partial(run, variables=recorder), run, repeats)
            yield Row(work, "bare", "s", recorded.seconds, bare.seconds, most)
