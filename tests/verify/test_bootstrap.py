import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from blindrepro.verify.bootstrap import interval
from tests.verify.keys import BINARY, NUMBER, SET, TEXT, key_of, predictions_of


@pytest.mark.parametrize("metric", ["multilabel_f1", "multilabel_macro_f1"])
def test_a_draw_in_which_no_label_applies_scores_zero_as_in_scikit_learn(metric):
    gold = [["rare"], *[[]] * 9]  # about a third of the draws miss the first sample
    assert interval(key_of(metric, SET, gold).gold, predictions_of(gold, SET)) == (0, 1)


@pytest.mark.parametrize("digits", [0, 1, 9])
def test_the_auroc_of_drawn_rows_is_scikit_learns_ties_included(digits):
    random = np.random.default_rng(digits)
    gold = random.integers(2, size=300)
    predicted = (gold + random.normal(size=300)).round(digits)
    score = key_of("auroc", NUMBER, gold.tolist()).gold.metric.scorer_of_rows(gold, predicted)
    for rows in random.integers(300, size=(10, 300)):
        assert score(rows) == pytest.approx(roc_auc_score(gold[rows], predicted[rows]), abs=1e-12)
    assert np.isnan(score(np.flatnonzero(gold)))


def test_rows_are_drawn_within_their_group():
    """All of one group is right and all of the other wrong, so no such draw moves their mean."""
    gold, groups = [0, 1] * 15, ["a", "b", "b"] * 10
    predicted = [label if group == "a" else 1 - label for label, group in zip(gold, groups, strict=True)]
    key = key_of("accuracy", BINARY, gold, groups=groups)
    assert interval(key.gold, predictions_of(predicted, BINARY)) == (0.5, 0.5)


@pytest.mark.download
def test_rows_are_drawn_within_their_group_for_a_metric_in_the_sandbox():
    key = key_of("wer", TEXT, ["cat"] * 30, groups=["a", "b", "b"] * 10)
    assert interval(key.gold, predictions_of(["cat", "dog", "dog"] * 10, TEXT)) == (0.5, 0.5)
