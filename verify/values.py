"""Converting columns of values from a file, with a message for each value that does not fit."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from blindrepro.python_syntax import parse_expression
from blindrepro.verify.reading.json_forms import BadJson, parse
from blindrepro.verify.reading.limits import ROW_VALUES, ReadingLimits
from blindrepro.verify.wording import show

Array = NDArray[Any]
MOST_CHARACTERS = 1 << 20
"""For one prediction of any length, written as JSON."""
MOST_PYTHON_CHARACTERS = 1 << 16
"""Python's own parser takes hundreds of bytes for each."""


class InvalidValues(ValueError):
    """Some values do not fit the shape. `faults` gives the position of each, in order, and what is wrong with it."""

    def __init__(self, faults: dict[int, str]) -> None:
        self.faults = dict(sorted(faults.items()))
        self.at, self.problem = min(faults.items())
        """The first fault."""
        super().__init__(f"value {self.at}: {self.problem}")


def record_array(fields: dict[str, Array]) -> Array:
    layout = [(name, array.dtype, array.shape[1:]) for name, array in fields.items()]
    records = np.empty(len(next(iter(fields.values()))), layout)
    for name, array in fields.items():
        records[name] = array
    return records


def json_array(values: Iterable[Any]) -> Array:
    """Values of any size and structure, each held as its JSON. Equal values give equal text."""
    return np.array([_narrow(msgspec.json.encode(value, order="sorted").decode()) for value in values], object)


def _narrow(text: str) -> str:
    """One emoji makes Python hold a whole text in four bytes a character, so a few in a long text are escaped."""
    if text.isascii() or len(text) < 1000 or len(text.encode("utf-16-le")) // 2 - len(text) > len(text) // 100:
        return text
    return re.sub("[\U00010000-\U0010ffff]", lambda wide: json.dumps(wide[0])[1:-1], text)


def json_values(array: Array) -> list[Any]:
    return list(one_by_one(array))


def one_by_one(array: Array) -> Iterator[Any]:
    """For a submission's values: decoded all at once, they may take forty times the room of their JSON."""
    # Decoding the text itself would leave a copy in UTF-8 attached to it.
    return map(msgspec.json.decode, map(str.encode, array))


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


def is_packed(value: Any) -> bool:
    """Whether it is a text that opens as a list or an object does."""
    return isinstance(value, str) and value.lstrip().startswith(("[", "{"))


def unpack(value: Any, numbers: int = 0) -> Any:
    """A list or object that is held as JSON in a cell. `numbers` is the length of the vectors that belong in it."""
    if not isinstance(value, str) or not value.strip():
        return value
    if 3 * len(value) > ROW_VALUES and not (limits := ReadingLimits.for_predictions(numbers)).fit(value):
        raise ValueError(f"it has more than {limits.characters:,} characters or {limits.values:,} values")
    try:
        return parse(value)
    except BadJson as fault:
        raise ValueError(f"{show(value)} {fault}") from None


def unpack_any(value: Any) -> Any:
    """Also a list or dictionary as Python prints it, which is how pandas writes one to a cell."""
    try:
        return unpack(value)
    except ValueError:
        if is_packed(value) and len(value) <= MOST_PYTHON_CHARACTERS:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                tree = parse_expression(value.strip())
                # Python would join the items of ['a' 'b'], which is how numpy prints an array, into one.
                if not re.search(r"""['"]\s+['"]""", value):
                    return ast.literal_eval(tree)
        raise


def codes_of(values: list[Any], code: Callable[[Any], int]) -> Array:
    # Each distinct value is looked at once. Booleans must not come this way: as keys, True and 1 are the same.
    if set(map(type, values)) <= {str, int, float}:
        with suppress(ValueError):
            codes = {value: code(value) for value in dict.fromkeys(values)}
            return np.fromiter(map(codes.__getitem__, values), np.int32, len(values))
    return np.array(each(values, code), np.int32)


def whole_number(value: Any) -> Any:
    """2.0 becomes 2. Anything else stays as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def named(value: Any) -> str:
    """The value, for a message."""
    return "an empty value" if isinstance(value, str) and not value.strip() else show(value)
