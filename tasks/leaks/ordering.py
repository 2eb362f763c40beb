"""Whether a task's own ids, or the order of its rows, give away gold. Only an export shows either."""

import re
from collections.abc import Iterator

import numpy as np

from tasks.leaks.gold_search import Answers, answers_of
from tasks.leaks.likeness import encodes
from tasks.leaks.tables import as_numbers, name_parts
from verify.gold import Gold

MOST_LAG = 12


def giveaways(gold: Gold) -> Iterator[str]:
    ids, fields = gold.ids(), list(answers_of(gold))
    by_id = sorted(range(len(ids)), key=lambda row: re.sub("[0-9]+", lambda digits: digits[0].zfill(40), ids[row]))
    if any(map(_predictable, fields)):
        yield "the order of the rows gives away gold, since it is sorted or repeats a pattern"
    columns = [as_numbers(ids), *name_parts(ids)]
    if any(encodes(column, field.values, numeric=field.numeric) for column in columns for field in fields):
        yield "the ids give away gold, since they spell it"
    elif any(_predictable(Answers(field.values[by_id], field.numeric)) for field in fields):
        yield "the ids give away gold, since sorting by them sorts it or shows a pattern"


def _predictable(answers: Answers) -> bool:
    """Whether a row's gold is much like that of a row just before it, beyond what chance allows."""
    _, codes, sizes = np.unique(answers.values, return_inverse=True, return_counts=True)
    size, chance = len(codes), float(((sizes / len(codes)) ** 2).sum())
    if len(sizes) < 2:
        return False
    centred = codes - codes.mean()
    for lag in range(1, min(MOST_LAG, size // 4) + 1):
        if answers.numeric:
            likeness = (centred[lag:] * centred[:-lag]).mean() / centred.var()
        else:
            likeness = ((codes[lag:] == codes[:-lag]).mean() - chance) / (1 - chance)
        if likeness > max(0.5, 3 / size**0.5):
            return True
    return False
