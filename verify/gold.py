"""The right answers: checked once when a task is prepared, and loaded at once after that."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from verify import store
from verify.contract import Contract
from verify.ids import Ids, repeats
from verify.metrics import ANSWER, EXCLUDED, concordance_index
from verify.rules import Shape, TypeName, is_custom
from verify.samples import Samples, json_ready
from verify.values import Array, Encoder, InvalidValues, decode, each, unpack
from verify.verdict import BrokenTask
from verify.wording import show

BINARY = Shape(type=TypeName.LABEL, labels=(0, 1))
SURVIVAL = Shape(type=TypeName.RECORD, fields={"event": BINARY, "time": Shape(type=TypeName.NUMBER)})


@dataclass(frozen=True, eq=False)
class Gold:
    metric: str
    packed_ids: Ids
    array: Array
    shape: Shape | None
    """The shape of one gold value. None where a custom metric's gold is free-form: `array` then holds JSON."""
    group_codes: Array
    group_names: list[str]
    """Empty, like the codes, where the task has no groups."""

    @classmethod
    def of(cls, samples: Samples, shape: Shape, metric: str) -> Self:
        """Raises BrokenTask, naming the key and the row."""
        for first, again in repeats(samples.ids):
            places = f"{samples.place(first)} and {samples.place(again)}"
            raise BrokenTask(f"samples.id: {samples.name} has the id {show(samples.ids[again])} on both {places}.")
        try:
            array, gold_shape = _encode(samples.gold, samples.table.delimiter, shape, metric)
        except InvalidValues as invalid:
            at, problem = next(iter(invalid.faults.items()))
            raise BrokenTask(f"samples.gold: {samples.name}, {samples.place(at)}: {problem}.") from None
        groups: dict[str, int] = {}
        codes = np.array([groups.setdefault(name, len(groups)) for name in samples.groups or ()], np.int32)
        gold = cls(metric, Ids.of(samples.ids), array, gold_shape, codes, list(groups))
        for name, members in gold.parts():
            if not is_custom(metric) and (flaw := _flaw(array[members], metric)):
                where = "" if name is None else f" in group {show(name)}"
                raise BrokenTask(f"samples.gold: {metric} says nothing about a program, since{where} {flaw}.")
        return gold

    @classmethod
    def load(cls, path: Path) -> Self:
        header, (data, offsets, array, codes) = store.load(path)
        shape = msgspec.convert(header["shape"], Shape | None)
        return cls(header["metric"], Ids(data, offsets), array, shape, codes, header["groups"])

    def save(self, path: Path) -> None:
        header = {"metric": self.metric, "shape": msgspec.to_builtins(self.shape), "groups": self.group_names}
        store.save(path, header, [self.packed_ids.data, self.packed_ids.offsets, self.array, self.group_codes])

    def __len__(self) -> int:
        return len(self.packed_ids)

    def ids(self) -> list[str]:
        return self.packed_ids.texts()

    def values(self) -> list[Any]:
        if self.shape is None:
            return list(json.loads(self.array.tobytes()))
        if self.metric == "filtered_mrr":
            return [
                {"answer": int(marks.argmax()), "exclude": np.flatnonzero(marks == EXCLUDED).tolist()}
                for marks in self.array
            ]
        return decode(self.array, self.shape)

    def parts(self) -> Iterator[tuple[str | None, Array | slice]]:
        """Each group's name and members. With no groups, everything is one part."""
        if not self.group_names:
            return iter([(None, slice(None))])
        ends = np.cumsum(np.bincount(self.group_codes))
        return zip(self.group_names, np.split(np.argsort(self.group_codes, kind="stable"), ends[:-1]), strict=True)

    def contract(self, shape: Shape) -> Contract:
        """The contract on the task's own ids."""
        return Contract(self.packed_ids, shape)


def _encode(values: list[Any], delimiter: str | None, shape: Shape, metric: str) -> tuple[Array, Shape | None]:
    match metric:
        case "auroc" | "average_precision":
            shape, values = BINARY, list(map(_flag, values))
        case "concordance_index":
            shape, values = SURVIVAL, each(values, _survival)
        case "filtered_mrr":
            return np.array(each(values, lambda value: _marks(value, shape.length or 0))), shape
        case "misclassification_auroc" | "certified_error":
            shape = shape.fields["label"]
        case "robust_error":
            shape = next(iter(shape.fields.values()))
    encoder = Encoder(shape)
    if not is_custom(metric):
        return encoder.encode(values, delimiter), encoder.shape
    plain = each(json_ready(values, delimiter), _present)
    with suppress(InvalidValues):
        array = encoder.encode(values, delimiter)
        # A custom metric must get all of its gold, so a record with further keys is free-form too.
        if not shape.fields or all(len(unpack(value)) == len(shape.fields) for value in values):
            return array, encoder.shape
    return np.frombuffer(json.dumps(plain).encode(), np.uint8), None


def _flag(value: Any) -> Any:
    """Where gold is 1 or 0 by definition, true and false can mean nothing else."""
    if isinstance(value, bool | str):
        return {"true": 1, "false": 0}.get(str(value).strip().lower(), value)
    return value


def _survival(value: Any) -> Any:
    record = unpack(value)
    return record | {"event": _flag(record["event"])} if isinstance(record, dict) and "event" in record else record


def _marks(value: Any, length: int) -> Array:
    record = unpack(value)
    if not isinstance(record, dict) or not isinstance(record.get("exclude"), list) or "answer" not in record:
        raise ValueError(f'{show(value)} is not {{"answer": index, "exclude": [indices]}}')
    for index in (record["answer"], *record["exclude"]):
        if type(index) is not int or not 0 <= index < length:
            raise ValueError(f"{show(index)} is not an index from 0 to {length - 1}")
    marks = np.zeros(length, np.int8)
    marks[record["exclude"]] = EXCLUDED
    marks[record["answer"]] = ANSWER
    return marks


def _present(value: Any) -> Any:
    if value is None or (isinstance(value, str) and value.strip().lower() in ("", "nan")):
        raise ValueError("the value is missing")
    return value


def _flaw(gold: Array, metric: str) -> str | None:
    """Why the metric would be undefined, or the same, whatever was predicted."""
    match metric:
        case "precision" | "recall" | "f1" if not gold.any():
            return "no sample has the positive label, which is the last of prediction.labels"
        case "auroc" | "average_precision" | "mcc" if gold.min() == gold.max():
            return "the gold has only one class"
        case "pearson" | "spearman" | "r2" if gold.min() == gold.max():
            return "the gold is constant"
        case "mape" if not gold.all():
            return "the gold holds a zero, which it would divide by"
        case "concordance_index" if np.isnan(concordance_index(gold, np.zeros(len(gold)))):
            return "no event comes before another sample's time"
        case "filtered_mrr" if gold.all():
            return "every candidate but the answer is excluded"
    return None
