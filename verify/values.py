"""Checking values against a shape, and holding them as one array.

A label or cluster is its position among the labels, a vector is a row, and a record is a structured entry.
"""

import math
import re
import sys
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from verify.numerals import GROUPED, NUMBER, WITH_COMMA, tidy, with_decimal_points
from verify.reading.json_forms import BadJson, parse
from verify.rules import Label, Shape, TypeName, phrase
from verify.wording import show

Array = NDArray[Any]
MOST_LABELS_SHOWN = 12


class InvalidValues(ValueError):
    """Some values do not fit the shape. `faults` gives the position of each, in order, and what is wrong with it."""

    def __init__(self, faults: dict[int, str]) -> None:
        self.faults = dict(sorted(faults.items()))
        at, problem = next(iter(self.faults.items()))
        super().__init__(f"value {at}: {problem}")


class Encoder:
    """Turns batch after batch of values into arrays."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._clusters: dict[Label, int] = {}
        self._fields = {name: Encoder(field) for name, field in shape.fields.items()}
        self._exact = {str(label): at for at, label in enumerate(shape.labels)}
        self._loose: dict[str | Decimal, list[int]] = {}
        for text, at in self._exact.items():
            self._loose.setdefault(_loosely(text), []).append(at)

    @property
    def shape(self) -> Shape:
        """The shape that `decode` needs. For clusters, its labels are the ids seen so far."""
        return msgspec.structs.replace(self._shape, labels=tuple(self._clusters)) if self._clusters else self._shape

    def encode(self, values: list[Any], delimiter: str | None = None) -> Array:
        """Raises InvalidValues. A delimiter says that the values are the cells of a CSV or TSV file."""
        match self._shape.type:
            case TypeName.LABEL:
                return _codes(values, self._label)
            case TypeName.CLUSTER:
                return _codes(values, self._cluster)
            case TypeName.NUMBER:
                return _numbers(with_decimal_points(values, delimiter) if delimiter else values)
            case TypeName.VECTOR:
                return self._vectors(each(values, unpack))
            case TypeName.RECORD:
                records = each(each(values, unpack), self._record)
                return self.encode_fields([[record[name] for record in records] for name in self._fields])

    def encode_fields(self, columns: list[list[Any]], delimiter: str | None = None) -> Array:
        """Records, from one column for each field."""
        arrays, faults = {}, dict[int, str]()
        for (name, encoder), column in zip(self._fields.items(), columns, strict=True):
            try:
                arrays[name] = encoder.encode(column, delimiter)
            except InvalidValues as invalid:
                faults = {at: f'in "{name}", {problem}' for at, problem in invalid.faults.items()} | faults
        if faults:
            raise InvalidValues(faults)
        return record_array(arrays)

    def _label(self, value: Any) -> int:
        fits: list[int] = []
        if isinstance(value, str | int | float):
            text = str(_whole(value))
            exact = self._exact.get(text, self._exact.get(text.strip()))
            fits = self._loose.get(_loosely(text), []) if exact is None else [exact]
        if len(fits) > 1:
            first, second = (show(self._shape.labels[at]) for at in fits[:2])
            raise ValueError(f"{show(value)} could be the label {first} or {second}")
        if not fits:
            raise ValueError(f"{_named(value)} is not {phrase(self._shape, MOST_LABELS_SHOWN)}")
        return fits[0]

    def _cluster(self, value: Any) -> int:
        name = _whole(value)
        if isinstance(name, str):
            name = name.strip()
            if re.fullmatch(r"-?(0|[1-9][0-9]{0,99})(\.0+)?", name):
                name = int(name.partition(".")[0])
            elif re.fullmatch(r"[+-]?(nan|inf|infinity)|", name, re.IGNORECASE):
                name = None
        if type(name) not in (int, str):
            raise ValueError(f"{_named(value)} is not {phrase(self._shape)}")
        return self._clusters.setdefault(name, len(self._clusters))

    def _vectors(self, values: list[Any]) -> Array:
        length = self._shape.length or 0

        def sized(value: Any) -> Any:
            if not isinstance(value, list | tuple):
                raise ValueError(f"{_named(value)} is not {phrase(self._shape)}")
            if len(value) != length:
                raise ValueError(f"the list's length is {len(value)}, not {length}")
            return value

        entries = list(chain.from_iterable(each(values, sized)))
        try:
            return _numbers(entries).reshape(len(values), length)
        except InvalidValues as invalid:
            faults = reversed(invalid.faults.items())
            raise InvalidValues(
                {at // length: f"at index {at % length}, {problem}" for at, problem in faults}
            ) from None

    def _record(self, value: Any) -> Any:
        if not isinstance(value, dict):
            raise ValueError(f"{_named(value)} is not {phrase(self._shape, MOST_LABELS_SHOWN)}")
        for name in self._fields:
            if name not in value:
                raise ValueError(f'the object has no "{name}"')
        return value


def decode(array: Array, shape: Shape) -> list[Any]:
    """Plain values, with labels as declared."""
    if shape.type is TypeName.RECORD:
        columns = [decode(array[name], field) for name, field in shape.fields.items()]
        return [dict(zip(shape.fields, row, strict=True)) for row in zip(*columns, strict=True)]
    values: list[Any] = array.tolist()
    return [shape.labels[code] for code in values] if shape.labels else values


def record_array(fields: dict[str, Array]) -> Array:
    layout = [(name, array.dtype, array.shape[1:]) for name, array in fields.items()]
    records = np.empty(len(next(iter(fields.values()))), layout)
    for name, array in fields.items():
        records[name] = array
    return records


def each(values: list[Any], convert: Callable[[Any], Any]) -> list[Any]:
    """Convert every value, or raise InvalidValues for the first few on which `convert` raises ValueError."""
    converted, faults = [], {}
    for at, value in enumerate(values):
        try:
            converted.append(convert(value))
        except ValueError as error:
            faults[at] = str(error)
            if len(faults) == 3:
                break
    if faults:
        raise InvalidValues(faults)
    return converted


def unpack(value: Any) -> Any:
    """A list or object that is held as JSON in a cell."""
    if not isinstance(value, str) or not value.strip():
        return value
    try:
        return parse(value)
    except BadJson as fault:
        raise ValueError(f"{show(value)} {fault}") from None


def _codes(values: list[Any], code: Callable[[Any], int]) -> Array:
    # Each distinct value is looked at once. Booleans must not come this way: as keys, True and 1 are the same.
    if set(map(type, values)) <= {str, int, float}:
        with suppress(ValueError):
            codes = {value: code(value) for value in dict.fromkeys(values)}
            return np.fromiter(map(codes.__getitem__, values), np.int32, len(values))
    return np.array(each(values, code), np.int32)


def _numbers(values: list[Any]) -> Array:
    if set(map(type, values)) <= {int, float}:
        with suppress(OverflowError):
            array = np.array(values, np.float64)
            if np.isfinite(array).all():
                return array
    return np.array(each(values, _number), np.float64)


def _number(value: Any) -> float:
    if isinstance(value, str):
        text = tidy(value)
        if re.fullmatch(NUMBER, text):
            if math.isfinite(number := float(text)):
                return number
        elif re.fullmatch(f"{WITH_COMMA}|{GROUPED}", text):
            raise ValueError(f"{show(value)} is ambiguous: write a decimal point, and no thousands separators")
    elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= sys.float_info.max:
        return float(value)
    raise ValueError(f"{_named(value)} is not a finite number")


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _loosely(text: str) -> str | Decimal:
    """Equal for spellings of one label: letter case, spaces around it, composed accents, 1 and 1.0."""
    text = unicodedata.normalize("NFC", tidy(text).casefold())
    if re.fullmatch(r"[+-]?[0-9]+,0{1,2}", text):
        text = text.replace(",", ".")
    return Decimal(text) if re.fullmatch(NUMBER, text) else text


def _named(value: Any) -> str:
    return "an empty value" if isinstance(value, str) and not value.strip() else show(value)
