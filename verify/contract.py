"""The first gate: one valid prediction for each id.

The agent hears these messages, and the order of the contract's ids may give away gold. So they name rows in the
file's order, and missing ids in sorted order.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from verify.ids import Ids, id_texts, repeats
from verify.prediction_types import PredictionType, type_of
from verify.prediction_types.record import RecordType
from verify.predictions import Predictions
from verify.reading import read_batches
from verify.reading.batch import Batch, NoColumn, Source, malformed, open_source
from verify.rules import Shape
from verify.values import Array, InvalidValues
from verify.verdict import BrokenTask, InvalidSubmission, Reason
from verify.wording import FEW, count, first_few, show


class Contract:
    def __init__(self, ids: Sequence[str] | Ids, shape: Shape) -> None:
        self._ids = ids if isinstance(ids, Ids) else Ids.of(id_texts(list(ids)))
        self.shape = shape

    def read(self, path: Path, *, untrusted: bool = False) -> Predictions:
        """The predictions in the order of the ids. Raises InvalidSubmission. A program's output is `untrusted`."""
        with open_source(Path(path), untrusted=untrusted) as source:
            rows = self._rows(source)
        ids = Ids.joined(rows.ids)
        positions = ids.permutation_of(self._ids)
        if positions is None:
            positions = np.array(_match(ids.texts(), self._ids.texts(), rows))
        if rows.invalid:
            raise InvalidSubmission(Reason.INVALID_PREDICTION, rows.invalid)
        given = np.concatenate(rows.arrays)
        aligned = np.empty_like(given)
        aligned[positions] = given
        return Predictions(aligned, rows.kind.shape)

    def _rows(self, source: Source) -> "_Rows":
        def gather(*columns: str) -> _Rows:
            rows = _Rows(type_of(self.shape), flat=columns != ("prediction",))
            for batch in read_batches(source, ["id", *columns]):
                rows.add(batch)
            return rows

        try:
            return gather("prediction")
        except NoColumn as absent:
            if not self.shape.fields:
                raise
            try:
                return gather(*self.shape.fields)
            except NoColumn:
                raise absent from None


def _match(given: list[str], known: list[str], rows: "_Rows") -> list[int]:
    """Each row's position among the known ids, or the first kind of fault in its ids."""
    positions = {text: at for at, text in enumerate(known)}
    unknown = [at for at, text in enumerate(given) if text not in positions]
    if rows.keyed and len(unknown) == len(given):
        raise malformed(
            f"The file is one JSON object, and none of its keys ({first_few(map(show, given), len(given))}) is an id. "
            'The metric is recomputed from predictions: write a line of {"id": ..., "prediction": ...} for each sample.'
        )
    if twice := list(islice(repeats(given), FEW)):
        listed = "; ".join(f"{show(given[at])} on {rows.place(first)} and {rows.place(at)}" for first, at in twice)
        raise InvalidSubmission(Reason.DUPLICATE_IDS, f"Each id must appear once, but there is {listed}.")
    if unknown:
        listed = first_few((f"{show(given[at])} ({rows.place(at)})" for at in unknown), len(unknown))
        message = f"The file has {count(len(unknown), 'id')} that no sample has: {listed}."
        raise InvalidSubmission(Reason.UNKNOWN_IDS, f"{message} Copy each id exactly as the inputs give it.")
    if missing := positions.keys() - given:
        listed = first_few(map(show, heapq.nsmallest(FEW, missing)), len(missing))
        raise InvalidSubmission(
            Reason.MISSING_IDS, f"No prediction for {len(missing):,} of {count(len(known), 'id')}: {listed}."
        )
    if len(positions) < len(known):
        raise BrokenTask("samples.id: two samples have the same id.")
    return [positions[text] for text in given]


@dataclass
class _Rows:
    """A file as it is read. An invalid prediction is only noted, since any fault in the ids comes before it."""

    kind: PredictionType
    flat: bool
    """A record's fields are columns of their own."""
    ids: list[Ids] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    numbers: list[range | Array] = field(default_factory=list)
    unit: str = ""
    keyed: bool = False
    invalid: str = ""

    def add(self, batch: Batch) -> None:
        self.unit, self.keyed = batch.unit, batch.keyed
        self.numbers.append(batch.numbers if isinstance(batch.numbers, range) else np.array(batch.numbers, np.int32))
        ids, *columns = batch.columns
        try:
            texts = id_texts(ids)
        except InvalidValues as invalid:
            at, problem = next(iter(invalid.faults.items()))
            raise malformed(f"{batch.unit.title()} {batch.numbers[at]}: the id {problem}.") from None
        self.ids.append(Ids.of(texts))
        if self.invalid:
            return
        try:
            if self.flat and isinstance(self.kind, RecordType):
                self.arrays.append(self.kind.parse_columns(columns, batch.delimiter))
            else:
                self.arrays.append(self.kind.parse(columns[0], batch.delimiter))
        except InvalidValues as invalid:
            self.invalid = " ".join(
                f"{batch.unit.title()} {batch.numbers[at]} (id {show(texts[at])}): {problem}."
                for at, problem in islice(invalid.faults.items(), FEW)
            )

    def place(self, at: int) -> str:
        for numbers in self.numbers:
            if at < len(numbers):
                break
            at -= len(numbers)
        return f"{self.unit} {numbers[at]}"
