"""The real libraries, in the sandbox, against values that are worked out here from each metric's definition."""

import math
import subprocess
import sys

import pytest

from blindrepro.tasks.metrics import libraries
from blindrepro.verify.forgeries import forgeries
from blindrepro.verify.judge import judge
from blindrepro.verify.predictions import Predictions
from blindrepro.verify.verdict import BrokenTask, Evidence, Reason
from tests.verify.keys import BOXES, RANKING, SEQUENCE, SPANS, TEXT, key_of, predictions_of


def box(left, label="cat", score=1.0, width=100, **more):
    return {"bbox": [left, 0, width, 100], "label": label, "score": score, **more}


QUERIES = [{"a": 2, "b": 1, "x": 0}, ["c d"], 7], [["b", "x", "a"], [["z", 3], ["c d", 2]], []]
BY_HAND = {
    # The longest common subsequence has 3 words, of 4 given and 5 in the better reference.
    "rouge_l": (TEXT, [["one two three four five", "six"]], ["One two, six five"], 2 * 3 / (4 + 5)),
    # Of 10 words, 8 pairs, 6 triples and 4 runs of four, the last word spoils one each.
    "bleu": (
        TEXT,
        ["a b c d e", ["q", "f g h i j"]],
        ["a b c d x", "f g h i j"],
        (9 / 10 * 7 / 8 * 5 / 6 * 3 / 4) ** 0.25,
    ),
    # Precision equals recall for every length of run, from 6 of 7 letters to 1 of 2 runs of six.
    "chrf": (TEXT, ["abcdefg"], ["abcdefx"], sum(n / (n + 1) for n in range(1, 7)) / 6),
    "wer": (TEXT, ["the cat sat", "on a mat", ""], ["the hat sat down", "", "so"], (2 + 3 + 1) / 6),
    "cer": (TEXT, ["abc d", "ef"], ["axc d", "e"], 2 / 7),
    "entity_f1": (
        SEQUENCE,
        [["B-PER", "I-PER", "O", "B-LOC"], ["B-ORG"]],
        [["B-PER", "O", "O", "B-LOC"], ["O"]],
        2 / 5,
    ),
    "ndcg@3": (RANKING, *QUERIES, ((1 + 2 / 2) / (2 + 1 / math.log2(3)) + 1 / math.log2(3) + 0) / 3),
    "recall@2": (RANKING, *QUERIES, (1 / 2 + 1 + 0) / 3),
    "mrr@1": (RANKING, *QUERIES, (1 + 0 + 0) / 3),
    # The cat is found, with an overlap of 0.72: at five of the ten thresholds. The dog is found at all, and a box in
    # the crowd does not count against it.
    "coco_map": (
        BOXES,
        [[box(0)], [box(0, "dog"), box(500, "dog", iscrowd=1)], []],
        [[box(0, width=72)], [box(0, "dog", 0.5), box(510, "dog", 0.9, width=50)], [box(0, "yak")]],
        (0.5 + 1) / 2,
    ),
}


@pytest.mark.download
@pytest.mark.thorough
@pytest.mark.parametrize("metric", BY_HAND)
def test_a_library_gives_the_value_of_the_definition_and_is_named(metric):
    shape, gold, given, value = BY_HAND[metric]
    key = key_of(metric, shape, gold, value=value, tolerance=1e-9)
    verdict = judge(predictions_of(given, shape), key, Evidence.FILE)
    assert (verdict.status, verdict.value) == ("verified", pytest.approx(value))
    assert verdict.library in key.gold.metric.scorer.environment.installed.split()


@pytest.mark.download
@pytest.mark.thorough
@pytest.mark.parametrize("metric", ["rouge_l", "bleu", "wer", "entity_f1", "ndcg@3", "coco_map"])
def test_a_library_scores_the_gold_best_and_empty_predictions_worst(metric):
    shape, gold, _, _ = BY_HAND[metric]
    key = key_of(metric, shape, gold)
    empty = [["O"] * len(tags) for tags in gold] if shape is SEQUENCE else ["" if shape is TEXT else []] * len(gold)
    perfect = Predictions(key.gold.metric.perfect(key.gold, shape), shape)
    scores = key.measure_all([perfect, predictions_of(empty, shape)])
    assert scores == pytest.approx([0, 1] if metric == "wer" else [1, 0])


@pytest.mark.download
@pytest.mark.thorough
def test_spans_count_as_entities_even_where_they_overlap():
    gold = [[[0, 5, "ORG"], [0, 2, "LOC"]], []]
    given = [[{"start": 0, "end": 2, "label": "LOC", "score": 0.9}], [[1, 2, "PER"]]]
    assert key_of("entity_f1", SPANS, gold).measure(predictions_of(given, SPANS)) == 0.5


@pytest.mark.download
@pytest.mark.thorough
def test_tags_of_another_length_have_no_value():
    key = key_of("entity_f1", SEQUENCE, [["B-PER", "O"]])
    verdict = judge(predictions_of([["B-PER"]], SEQUENCE), key, Evidence.FILE)
    assert (verdict.reason, "not as long as" in verdict.message) == (Reason.UNDEFINED_METRIC, True)


@pytest.mark.download
@pytest.mark.thorough
def test_images_with_no_gold_box_have_no_value():
    """As some draws of a bootstrap are. pycocotools says -1 there."""
    gold = key_of("coco_map", BOXES, [[box(0)], []]).gold.part([1])
    ((score,),) = gold.metric.by_group(gold, [predictions_of([[]], BOXES)])
    assert math.isnan(score)


@pytest.mark.download
@pytest.mark.thorough
def test_a_ranking_is_degraded_to_the_claim():
    key = key_of("recall@1", RANKING, [[at] for at in range(100)], value=0.6, tolerance=0.005)
    forged = forgeries(key)["degraded gold"].values()
    assert sum(ranking == [at] for at, ranking in enumerate(forged)) == 60


@pytest.mark.download
@pytest.mark.thorough
@pytest.mark.parametrize(
    ("metric", "shape", "gold", "said"),
    [
        ("ndcg@3", RANKING, [[], {"b": 0}], "no item is relevant"),
        ("ndcg@3", RANKING, [["a"], [0, 1, 0]], "line 2: .* a row of 0 and 1"),
        ("ndcg@3", RANKING, [{"b": 0.5}], "not a whole number"),
        ("entity_f1", SEQUENCE, [[0, 3, 4]], "tags by name"),
        ("wer", TEXT, [["one", "two"]], "several transcripts"),
    ],
)
def test_gold_that_a_library_would_misread_is_refused(metric, shape, gold, said):
    with pytest.raises(BrokenTask, match=said):
        key_of(metric, shape, gold)


def test_every_library_is_in_the_lock_and_none_is_imported():
    packages = {metric.library for metric in libraries.METRICS.values()} | {libraries.Retrieval.library}
    assert packages <= set(libraries.LOCK.read_text().split())
    names = "{'sacrebleu', 'jiwer', 'rouge_score', 'seqeval', 'pytrec_eval', 'pycocotools'}"
    subprocess.run(
        [sys.executable, "-c", f"import sys, tasks.preparation; assert not {names} & set(sys.modules)"], check=True
    )
