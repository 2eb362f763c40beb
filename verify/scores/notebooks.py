"""A notebook's claims: the numbers that it has stored where this run printed scores."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from blindrepro.notebooks import stored_cells
from blindrepro.verify.scores import names
from blindrepro.verify.scores.events import KEPT
from blindrepro.verify.scores.finding import EPOCH, Found, looks_like_score
from blindrepro.verify.scores.printed import NUMBER, has_digits, plain
from blindrepro.verify.scores.recording import Recording
from blindrepro.verify.scores.score import Score

MOST_BYTES = 200 * 2**20
LEAST_ALIKE = 0.9
"""How alike two lines must be to be one line with a word corrected."""
SCORING = re.compile(r"_score\b|\.score\(|_error\(|\.evaluate\(|best_score_|classification_report\(")
OF_DATA = ("pearson", "spearman", "error_rate", "hit_rate", "adjusted_rand", "average_precision")
NO_PAIRS = re.compile(r"\b(?:std\w*|deviation|adj(?:usted)? r ?(?:2|squared?)?|oob|out of bag|silhouette)\b[a-z ]*$")
PROGRESS_BAR = re.compile(r" *\d+/\d+ .* - ")
Reason = Literal["failed", "changed", "not_recomputed"]


class _Output(msgspec.Struct):
    output_type: str = ""
    name: str = ""
    stream: str = ""
    text: str | list[str] = ""
    data: dict[str, Any] = {}


class _Cell(msgspec.Struct):
    source: str | list[str] = ""
    outputs: list[_Output] = []


class _Number(NamedTuple):
    text: str
    line: str
    label: str
    place: tuple[float, int, int]
    """Its event's time, its row there, and its column."""


@dataclass(frozen=True)
class StoredClaim:
    score: Score
    cell: int
    text: str
    line: str

    @property
    def value(self) -> float:
        """On the scale on which the score is printed."""
        return float(self.text)


@dataclass(frozen=True)
class MissingScore:
    """A stored number that looks like a score, and for which this run gave none."""

    cell: int
    text: str
    line: str
    metric: str
    reason: Reason


@dataclass(frozen=True)
class NotebookClaims:
    claims: list[StoredClaim]
    missing: list[MissingScore]
    last_cell_with_decimals: int = 0
    """Of what is stored. No later cell can hold a score."""


Line = tuple[str, list[_Number]]
"""Its words with the numbers masked, and the numbers."""


def notebook_claims(notebook: Path, recording: Recording, found: Found) -> NotebookClaims:
    """Numbers are paired by where they stand, never by how near they are. Raises ValueError for what is no notebook."""
    scores = {(score.printed.event.time, score.printed.row, score.printed.start): score for score in found.scores}
    fresh: defaultdict[int | None, list[Line]] = defaultdict(list)
    for event in recording.lines:
        lines = [_line(text, event.time, row) for row, text in enumerate(event.lines)]
        if event.stream not in ("stderr", KEPT):
            fresh[recording.cell_at(event.time)] += lines
    failed = {failure.cell for failure in recording.failed_cells}
    cells = _cells(notebook)
    if not recording.notes["finished"]:  # the kernel was killed
        failed.update(range(max(1, recording.cell_at(math.inf) or 1), len(cells) + 1))
    result, last = NotebookClaims([], []), 0
    for number, cell in enumerate(cells, 1):
        stored = [_line(text, 0, row) for row, text in enumerate(_stored_lines(cell))]
        paired = _paired(stored, fresh[number], is_cut_short=number in failed)
        scores_itself = bool(SCORING.search("".join(cell.source)))
        failed_to_score = scores_itself and number in failed
        for old in (old for _, numbers in stored for old in numbers):
            new = paired.get(old)
            last = number if "." in old.text else last
            if new and new.place in scores:
                if not scores[new.place].is_early_epoch:
                    result.claims.append(StoredClaim(scores[new.place], number, old.text, old.line))
                continue
            is_bare = scores_itself and old.line.strip() == old.text
            # A report's columns and an array's items have no label of their own.
            is_lost = failed_to_score and not new and not old.label.endswith("=")
            if "." in old.text and (looks_like_score(old.label) or is_bare or is_lost):
                reason: Reason = "not_recomputed" if new else "failed" if number in failed else "changed"
                if scores_itself or _is_named_score(old):
                    result.missing.append(MissingScore(number, old.text, old.line, names.named(old.label), reason))
    return NotebookClaims(result.claims, [one for one in result.missing if _is_owed(one, result.claims)], last)


def _is_named_score(number: _Number) -> bool:
    """In a cell that scores nothing, a bare "score", a correlation or an error is mostly the data's own."""
    return names.named(names.last_words(number.label)) not in ("", *OF_DATA)


def _is_owed(score: MissingScore, claims: list[StoredClaim]) -> bool:
    """Not if it repeats a claim, as a typed table does, logs the training, or is of a kind that no pairs give."""
    words = names.last_words(score.line.partition(score.text)[0])
    if NO_PAIRS.search(words) or (claims and (EPOCH.search(score.line) or PROGRESS_BAR.match(score.line))):
        return False
    values = (claim.value * scale for claim in claims for scale in (1, 100, 0.01))
    return score.reason == "failed" or not any(has_digits(value, score.text) for value in values)


def _cells(path: Path) -> list[_Cell]:
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path.name} is larger than {MOST_BYTES >> 20} MiB")
    try:
        cells = stored_cells(msgspec.json.decode(path.read_text(encoding="utf-8-sig")))
    except (LookupError, TypeError):
        raise ValueError(f"{path.name} has no cells") from None
    return msgspec.convert(cells, list[_Cell])


def _stored_lines(cell: _Cell) -> list[str]:
    """A stream's line may be split over two outputs, while each result is whole."""
    text = ""
    for output in cell.outputs:
        if "stderr" not in (output.name, output.stream):
            shown = output.data.get("text/plain", output.text)
            text += "".join(map(str, shown)) if isinstance(shown, list) else str(shown)
            text += "" if output.output_type == "stream" else "\n"
    return [line.rstrip().rpartition("\r")[2] for line in text.split("\n") if line.strip()]


def _line(text: str, time: float, row: int) -> Line:
    text = plain(text)
    numbers, end = [], 0
    for match in NUMBER.finditer(text):
        numbers.append(_Number(match[0], text, text[end : match.start()], (time, row, match.start())))
        end = match.end()
    return " ".join(re.findall(r"[^\W\d]+|#", NUMBER.sub(" # ", text.replace("#", "")))), numbers


def _paired(stored: list[Line], fresh: list[Line], *, is_cut_short: bool) -> dict[_Number, _Number]:
    """All in order, if the words are the same throughout. Else line by line, where that leaves no doubt."""
    old, new = ([line for line in lines if line[1]] for lines in (stored, fresh))
    is_same = " ".join(words for words, _ in old) == " ".join(words for words, _ in new)
    if is_same or (len(old) == len(new) and all(map(_is_alike, old, new))):
        return dict(zip(*([number for _, numbers in lines for number in numbers] for lines in (old, new)), strict=True))
    by_words: defaultdict[str, tuple[list[_Number], list[_Number]]] = defaultdict(lambda: ([], []))
    for side, lines in enumerate((old, new)):
        for words, numbers in lines:
            by_words[_up_to_last_number(words)][side].extend(numbers)
    paired: dict[_Number, _Number] = {}
    for before, now in by_words.values():
        if len(before) == len(now) or (is_cut_short and len(now) < len(before)):
            paired.update(zip(before, now, strict=False))
    return paired


def _up_to_last_number(words: str) -> str:
    """What follows, such as the settings that a search found best, may differ from run to run."""
    return words.rpartition("#")[0]


def _is_alike(old: Line, new: Line) -> bool:
    if len(old[1]) != len(new[1]) or names.named(old[0]) != names.named(new[0]):
        return False
    return old[0] == new[0] or SequenceMatcher(None, old[0][:200], new[0][:200]).ratio() >= LEAST_ALIKE
