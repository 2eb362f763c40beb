"""The recorder leaves a program as it is, and keeps what it says it keeps."""

import json
import sys

import pytest

from tests.recorded import notebook, python_with, record

# Python 2 and 3 alike.
PLAIN = {
    "pack/__init__.py": "",
    "pack/scoring.py": '''
        """A docstring."""
        def accuracy(gold, predicted):
            right = 0.0
            for label, guess in zip(gold, predicted):
                if label == guess:
                    right += 1
            return right / len(gold)

        class Odd(object):
            def __eq__(self, other):
                raise KeyError("no comparing")
    ''',
    "main.py": """
        import sys, warnings
        from pack import scoring
        gold, predicted = list("aabbccdd"), list("aabbcxxx")
        print("Test accuracy: %.3f" % scoring.accuracy(gold, predicted))
        print("Error: {0:.1f}%".format(100.0 * sum(1 for i in range(8) if gold[i] != predicted[i]) / 8))
        same = 0
        for half in (slice(4), slice(4, 8)) if gold != predicted else ():
            for label, guess in zip(gold[half], predicted[half]):
                if label == guess:
                    same += 1
        print("Accuracy at the top: %.3f" % (same / 8.0))
        print(sorted(name for name in globals() if name[0] != "_" or "blindrepro" in name))
        print((__name__, sys.argv, scoring.__doc__))
        warnings.warn("a warning")
        scoring.accuracy([scoring.Odd()], [1])
    """,
}


def assert_unchanged_and_scored(tmp_path, python, run="python main.py"):
    plain = record(tmp_path, PLAIN, run, python=python, recorded=False).done
    recorded = record(tmp_path, PLAIN, run, python=python)
    assert 'scoring.py", line 5' in plain.stderr
    assert (recorded.done.stdout, recorded.done.stderr, recorded.done.returncode) == (plain.stdout, plain.stderr, 1)
    score = recorded.score("Test accuracy")
    assert (score.value, str(score.call_site), str(score.printed.site)) == (5 / 8, "pack/scoring.py:5", "main.py:4")
    assert (score.calls[0].gold.tolist(), recorded.score("Error").metric) == (list("aabbccdd"), "error_rate")
    at_top = recorded.score("Accuracy at the top")
    assert (at_top.value, str(at_top.call_site), str(at_top.printed.site)) == (5 / 8, "main.py:9", "main.py:11")
    assert not recorded.recording.limits


@pytest.mark.parametrize("run", ["python main.py", "python -m main"])
def test_output_warnings_and_traceback_are_as_without_it(tmp_path, run):
    assert_unchanged_and_scored(tmp_path, sys.executable, run)


@pytest.mark.thorough
@pytest.mark.parametrize("python", ["2.7", "3.6", "3.8", "3.13"])
def test_other_pythons_are_recorded_and_unchanged(tmp_path, python):
    assert_unchanged_and_scored(tmp_path, python_with(python, "2026-01-01"))


def test_a_librarys_warning_and_error_still_name_the_programs_line(tmp_path):
    program = """
        import traceback
        from sklearn.metrics import precision_score, r2_score
        print(precision_score([0, 1], [0, 0]))
        try:
            r2_score([1, 2], [1])
        except ValueError:
            traceback.print_exc()
    """
    plain, recorded = (record(tmp_path, program, recorded=choice).done for choice in (False, True))
    assert "UndefinedMetricWarning" in plain.stderr
    assert (recorded.stdout, recorded.stderr) == (plain.stdout, plain.stderr)


COUNTING = """
    import multiprocessing, os, signal, sys
    def work(wrong):
        gold, predicted = [1] * 20, [0] * wrong + [1] * (20 - wrong)
        print(f"{sys.argv[1]} accuracy", sum(a == b for a, b in zip(gold, predicted)) / 20, flush=True)
    if __name__ == "__main__":
        if sys.argv[1] == "killed":
            work(3)
            os.kill(os.getpid(), signal.SIGKILL)
        worker = multiprocessing.get_context(sys.argv[1]).Process(target=work, args=(3,))
        worker.start()
        worker.join()
"""


@pytest.mark.parametrize("how", ["fork", "spawn", "killed"])
def test_workers_and_killed_programs_leave_their_scores(tmp_path, how):
    assert record(tmp_path, COUNTING, f"python main.py {how}").score(how).value == 0.85


def test_a_function_that_counts_still_runs_when_it_is_pickled_into_a_worker(tmp_path):
    program = """
        from joblib import Parallel, delayed
        def named(gold, predicted):
            return sum(1 for a, b in zip(gold, predicted) if a == b)
        nameless = lambda gold, predicted: sum(1 for a, b in zip(gold, predicted) if a == b)
        print(Parallel(2)(delayed(count)([1, 2, 3], [1, 2, 0]) for count in (named, nameless)))
    """
    assert record(tmp_path, program).done.stdout == "[2, 2]\n"


def test_foreign_paths_and_addresses_lead_to_the_repositorys_files(tmp_path):
    program = r"""
        import os, pathlib, urllib.request, numpy as np, pandas as pd
        address = "http://example.invalid/a.csv"
        print(open("C:\\mine\\a.csv").read(), pathlib.Path("/content/a.csv").read_text())
        print(os.path.isfile("/content/a.csv"))
        print(pd.read_csv(address, header=None)[0][0], np.loadtxt(fname="/content/a.csv"), os.path.exists("/contents"))
        urllib.request.urlretrieve(address, "copy")
        print(urllib.request.urlopen(address).read(), open("copy").read(), os.listdir("/content"))
    """
    data = tmp_path / "repository/data"
    redirects = {"C:\\mine": str(data), "/content/": str(data), "http://example.invalid/a.csv": str(data / "a.csv")}
    run = record(tmp_path, {"main.py": program, "data/a.csv": "7"}, redirects=redirects)
    assert run.done.stdout == "7 7\nTrue\n7 7.0 False\nb'7' 7 ['a.csv']\n", run.done.stderr
    assert "http://example.invalid/a.csv" in run.recording.notes["absent"]


def test_it_notes_imports_and_files_but_not_what_the_run_wrote(tmp_path):
    program = """
        import json, packaging
        open("data.csv").read(), open("model.pkl").read()
        open("best.pt", "w").close(), open("best.pt").read()
    """
    recording = record(tmp_path, {"main.py": program, "data.csv": "", "model.pkl": "", "other.csv": ""}).recording
    assert ("packaging" in recording.imported, "json" in recording.imported) == (True, False)
    assert recording.files_read - {"main.py"} == {"data.csv", "model.pkl"}
    assert (recording.checkpoints, recording.trained) == ({"model.pkl"}, False)


def test_a_loss_in_a_hot_loop_is_dropped_and_the_score_kept(tmp_path):
    run = record(
        tmp_path,
        """
        import numpy as np
        rows = np.arange(40_000.0).reshape(-1, 2)
        def cost(given, wanted): return np.mean((given - wanted) ** 2)
        costs = [cost(row, rows[0]) for row in rows]
        print("mse", cost(np.array([1, 2, 3, 4]), np.array([1, 2, 3, 1])))
        """,
    )
    assert run.score("mse").value == 9 / 4
    assert len(run.recording.calls) < 1100
    assert "main.py:3" in run.recording.limits[0]


def test_shifted_seeds_move_the_training_and_no_split(tmp_path):
    program = """
        import random, numpy as np, pandas as pd
        from sklearn.ensemble import ExtraTreesRegressor
        from sklearn.model_selection import KFold, train_test_split
        np.random.seed(0), random.seed(0)
        rows = np.arange(30.0).reshape(-1, 1)
        weights = np.random.randn(2)
        def train(): return random.random()
        trees = ExtraTreesRegressor(2, max_depth=2, random_state=1).fit(rows, rows.ravel())
        print(weights, train(), trees.predict([[7.5]]), sep="\\n")
        order = list(range(9))
        random.shuffle(order)
        print(order, np.random.permutation(9), train_test_split(order), train_test_split(order, random_state=1))
        print(next(KFold(3, shuffle=True, random_state=0).split(order)), trees.random_state)
        print(pd.DataFrame(order).sample(3, random_state=0).index, pd.DataFrame(order).sample(3).index)
    """
    plain, shifted = (
        record(tmp_path, program, seed_shift=shift, training_only=True).done.stdout.splitlines() for shift in (0, 1)
    )
    assert [first == second for first, second in zip(plain, shifted, strict=True)] == [False] * 3 + [True] * 3


def test_a_programs_own_generators_are_shifted_draw_by_draw(tmp_path):
    program = """
        import copy, random, numpy as np
        from sklearn.model_selection import train_test_split
        for rng in (np.random.default_rng(0), np.random.RandomState(0), random.Random(0)):
            print(rng.random())
            order = list(range(20))
            rng.shuffle(order)
            test = order[:9]
            print(test, copy.deepcopy(rng).__class__.__name__)
        rng = np.random.RandomState(1)
        print(train_test_split(order, random_state=rng), isinstance(np.random.mtrand._rand, np.random.RandomState))
    """
    settings = [{}, {"seed_shift": 1}, {"seed_shift": 1, "training_only": True}]
    plain, shifted, narrow = (record(tmp_path, program, **one).done.stdout.splitlines() for one in settings)
    assert [first == second for first, second in zip(plain, shifted, strict=True)] == [False, True] * 3 + [True]
    assert narrow == plain


def test_an_error_that_the_notebook_has_stored_is_no_failure(tmp_path):
    cells = json.loads(notebook(("1 / 0", ""), ("[][0]", "")))
    for cell in cells["cells"]:
        cell["outputs"] = [{"output_type": "error", "ename": "ZeroDivisionError", "evalue": "division by zero"}]
    run = record(tmp_path, {"a.ipynb": json.dumps(cells)}, "a.ipynb")
    assert [failure.cell for failure in run.recording.failed_cells] == [2]


@pytest.mark.thorough
def test_a_plot_that_asks_for_a_window_is_drawn_without_one(tmp_path):
    program = "import matplotlib\nmatplotlib.use('Qt5Agg')\nimport pylab\npylab.plot([1])\npylab.show()"
    assert record(tmp_path, program, python=python_with("3.11", "2026-01-01", "matplotlib")).done.returncode == 0


def test_a_loop_at_the_top_of_a_cell_is_recorded(tmp_path):
    cell = "right = 0\nfor a, b in zip('aabbccdd', 'aabbcxxx'):\n    if a == b:\n        right += 1\nright / 8"
    run = record(tmp_path, {"a.ipynb": notebook((cell, ""))}, "a.ipynb")
    assert [score.value for score in run.found.scores] == [5 / 8]
