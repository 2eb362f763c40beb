"""Seeded draws, as people keep them, scored by us and by a direct call of the library. Each group is one draw."""

import json
import random

import pytest

from blindrepro.exec.sandbox import Job
from tests.verify.keys import RANKING, SEQUENCE, TEXT, key_of, predictions_of

DRAWS, SAMPLES = 12, 8
ENGLISH = ["The", "cat", "cats", "sat,", "on", "a", "mat.", "3.5", "it's"]
RUSSIAN = ["Кот", "сидел", "на", "ковре,", "дом", "и", "шёл."]
HINDI = ["बिल्ली", "चटाई", "पर", "बैठी", "है", "किताब", "कुतुब"]
CHINESE, JAPANESE, THAI = list("我们今天去学校看书"), list("猫がマットの上に座る"), list("แมวนั่งบนเสื่อ")
IMPORTS = {
    "bleu": "from sacrebleu import corpus_bleu",
    "chrf": "from sacrebleu import corpus_chrf",
    "rouge_l": "from rouge_score.rouge_scorer import RougeScorer",
    "entity_f1": "from seqeval.metrics import f1_score; from seqeval.scheme import *",
    "wer": "import jiwer",
    "cer": "import jiwer",
}
ORACLE = """
import json, statistics
{imports}
def rouge(y, p, split=None, **more):
    '''With `split`, each token is given a name in ASCII, which the library can read.'''
    name = lambda text: " ".join("w" + word.encode().hex() for word in split(text)) if split else text
    scorer = RougeScorer(["rougeL"], **more)
    return statistics.mean(scorer.score(name(a), name(b))["rougeL"].fmeasure for a, b in zip(y, p))
def trec(y, p, measure, **more):
    import pytrec_eval
    named = lambda rows: {{str(at): row for at, row in enumerate(rows)}}
    judged = {{query: row for query, row in named(y).items() if row}}
    scores = pytrec_eval.RelevanceEvaluator(judged, {{measure}}, **more).evaluate(named(p))
    return statistics.mean(one[measure.replace(".", "_")] for one in scores.values())
words = lambda text: text.lower().replace(",", "").replace(".", "").split()
json.dump([{expression} for y, p in json.load(open("draws.json"))], open("scores.json", "w"))
"""


def texts(units, gap):
    def draw(rng):
        right = rng.choices(units, k=rng.randint(5, 14))
        given = [unit if rng.random() < 0.8 else rng.choice(units) for unit in right[rng.randint(0, 1) :]]
        return gap.join(right), "" if rng.random() < 0.1 else gap.join(given)

    return draw


def tags(single, first, inner, last):
    def draw(rng):
        right = []
        for kind in rng.choices(["PER", "LOC"], k=3):
            letters = rng.choice([[single], [first, last], [first, inner, last]])
            right += [f"{letter}-{kind}" for letter in letters] + ["O"] * rng.randint(0, 1)
        return right, [tag if rng.random() < 0.8 else rng.choice(right) for tag in right]

    return draw


def query(rng):
    """With ties, ties in single precision alone, and samples that have no judgement or nothing relevant."""
    names = ["9", "10", "007", "d1", "D2", "é", "z"]
    grades = {name: rng.randint(-1, 3) for name in rng.sample(names, rng.randint(0, 4))}
    return grades, {name: rng.choice([1.0, 1 + 1e-10, 2.0, -0.5]) for name in rng.sample(names, rng.randint(0, 7))}


def case(metric, draw, expression, *, quick=False, kept=None, **options):
    marks = [pytest.mark.download, *([] if quick else [pytest.mark.thorough])]
    return pytest.param(metric, draw, expression, options, kept or (lambda value: value), marks=marks)


def renamed(rename):
    return lambda sequence: [tag if tag == "O" else rename(tag) for tag in sequence]


STRICT = "f1_score(y, p, mode='strict', scheme={})"
CASES = [
    case("bleu", texts(ENGLISH, " "), "corpus_bleu(p, [y]).score / 100"),
    case("bleu", texts(RUSSIAN, " "), "corpus_bleu(p, [y], lowercase=True).score / 100", lowercase=True),
    case("bleu", texts(CHINESE, ""), "corpus_bleu(p, [y], tokenize='zh').score / 100", quick=True),
    case("bleu", texts(CHINESE, " "), "corpus_bleu(p, [y]).score / 100"),
    case("bleu", texts(JAPANESE, ""), "corpus_bleu(p, [y], tokenize='char').score / 100", tokenize="char"),
    case("chrf", texts(THAI, ""), "corpus_chrf(p, [y]).score / 100"),
    case("chrf", texts(HINDI, " "), "corpus_chrf(p, [y], word_order=2).score / 100", word_order=2),
    case("rouge_l", texts(ENGLISH, " "), "rouge(y, p)"),
    case("rouge_l", texts(ENGLISH, " "), "rouge(y, p, use_stemmer=True)", stemmer=True),
    case("rouge_l", texts(RUSSIAN, " "), "rouge(y, p, words)"),
    case("rouge_l", texts(HINDI, " "), "rouge(y, p, words)"),
    case("rouge_l", texts(CHINESE, ""), "rouge(y, p, list)"),
    case("wer", texts(HINDI, " "), "jiwer.wer(y, p)"),
    case("wer", texts(CHINESE, ""), "jiwer.cer(y, p)", quick=True),
    case("wer", texts(THAI, ""), "jiwer.cer(y, p)", tokens="characters"),
    case(
        "wer",
        texts(RUSSIAN, " "),
        "jiwer.wer(*([' '.join(words(text)) for text in side] for side in (y, p)))",
        lowercase=True,
        punctuation="drop",
    ),
    case("cer", texts(JAPANESE, ""), "jiwer.cer(y, p)"),
    case("entity_f1", tags(*"BBII"), "f1_score(y, p)"),
    case("entity_f1", tags(*"BBII"), STRICT.format("IOB2"), scheme="iob2"),
    case("entity_f1", tags(*"BBII"), "f1_score(y, p)", kept=renamed(lambda tag: f"{tag[2:]}-{tag[0]}")),
    case("entity_f1", tags(*"EIIE"), "f1_score(y, p)"),
    case("entity_f1", tags(*"SBIE"), "f1_score(y, p)"),
    case("entity_f1", tags(*"UBIL"), STRICT.format("BILOU")),
    case("entity_f1", tags(*"SBIE"), STRICT.format("IOBES"), kept=renamed(lambda tag: tag.replace("I-", "M-"))),
    case("entity_f1", tags(*"IIII"), "f1_score(y, p)", kept=renamed(lambda tag: tag[2:]), scheme="IO"),
    case("ndcg@3", query, "trec(y, p, 'ndcg_cut.3')", quick=True),
    case("recall@3", query, "trec(y, p, 'recall.3')"),
    case("recall@3", query, "trec(y, p, 'recall.3', relevance_level=2)", relevance_level=2),
    case("mrr@10", query, "trec(y, p, 'recip_rank')"),
]


@pytest.mark.parametrize(("metric", "draw", "expression", "options", "kept"), CASES)
def test_a_metric_gives_what_its_library_gives(metric, draw, expression, options, kept, tmp_path):
    rng = random.Random(0)
    draws = [list(zip(*(draw(rng) for _ in range(SAMPLES)), strict=True)) for _ in range(DRAWS)]
    gold, given = ([kept(value) for one in draws for value in one[side]] for side in (0, 1))
    shape = RANKING if "@" in metric else SEQUENCE if metric == "entity_f1" else TEXT
    key = key_of(metric, shape, gold, groups=[str(at // SAMPLES) for at in range(len(gold))], options=options)
    (ours,) = key.gold.metric.by_group(key.gold, [predictions_of(given, shape)])

    (tmp_path / "draws.json").write_text(json.dumps(draws))
    program, scorer = ORACLE.format(imports=IMPORTS.get(metric, ""), expression=expression), key.gold.metric.scorer
    outcome = scorer.sandbox.run(Job(("python", "-c", program), tmp_path, scorer.environment))
    assert outcome.ok, outcome.output
    assert ours == pytest.approx(json.loads((tmp_path / "scores.json").read_text()))
    assert len(set(ours)) > 3
