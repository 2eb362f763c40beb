import math

import pytest

from tests.verify.keys import BINARY, NUMBER, key_of
from verify.gold import Gold
from verify.rules import AgreementRule, Claim, check_rules
from verify.samples import column_names, read_samples
from verify.verdict import BrokenTask


@pytest.fixture
def read(tmp_path):
    def read(text, inputs=("x",), id=None):
        (tmp_path / "s").write_text(text, encoding="utf-8")
        return read_samples(tmp_path / "s", id=id, inputs=inputs, gold="y", group=None)

    return read


def test_only_columns_of_plain_numbers_become_numbers(read, tmp_path):
    samples = read("Title\nx;zip;y\n0,5;007;1\n;12;0\n", inputs=["x", "zip"])
    assert list(samples.inputs()) == [{"x": 0.5, "zip": "007"}, {"x": None, "zip": "12"}]
    assert column_names(tmp_path / "s") == ["x", "zip", "y"]


def test_a_stray_word_among_numbers_is_remarked_on(read):
    assert read("x,y\n1,0\n2,1\nn/a,0").remarks() == ["samples.inputs: 'x' stays text, since s, line 4 has 'n/a'."]


def test_bare_quotes_in_tsv_swallow_no_row(read):
    assert [row["x"] for row in read('x\ty\n"open\t1\nshut"\t0\n').inputs()] == ['"open', 'shut"']


def test_duplicate_ids_and_visible_gold_are_the_tasks_fault(read):
    with pytest.raises(BrokenTask, match=r"^samples\.id: .*line 2 and line 3"):
        Gold.of(read("id,x,y\na,1,0\na,2,1", id="id"), BINARY, "accuracy")
    with pytest.raises(BrokenTask, match=r"^samples\.inputs: .*gold"):
        read("x,y\n1,0", inputs=["Y"])


@pytest.mark.parametrize(
    ("metric", "shape", "gold"),
    [("accuracy", BINARY, [0, 2]), ("mae", NUMBER, [1, math.nan]), ("auroc", NUMBER, [1, 1])],
)
def test_broken_gold_is_refused(metric, shape, gold):
    with pytest.raises(BrokenTask, match=r"^samples\.gold: "):
        key_of(metric, shape, gold)


@pytest.mark.parametrize(
    ("claim", "rule", "key"),
    [
        ({"metric": "acuracy"}, {}, "claim.metric"),
        ({"metric": "auroc"}, {}, "claim.metric"),
        ({"value": 91.06}, {}, "claim.value"),
        *(({"tolerance": tolerance}, {}, "claim.tolerance") for tolerance in (math.inf, math.nan, -1, 0.9)),
        ({}, {"max_differing": 1}, "agreement.max_differing"),
        ({}, {"atol": math.inf}, "agreement.atol"),
    ],
)
def test_unsound_rules_are_refused_by_key(claim, rule, key):
    with pytest.raises(BrokenTask, match=f"^{key}: "):
        check_rules(
            Claim(**{"metric": "accuracy", "value": 0.9, "tolerance": 0.01} | claim), BINARY, AgreementRule(**rule)
        )
