"""Ids are text. They are held as packed bytes, so that ten million load at once and join without Python objects."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from verify.values import Array, each
from verify.wording import show


def id_texts(values: list[Any]) -> list[str]:
    """The number 7 is the id "7", and spaces around an id are no part of it. Raises Unfit."""
    types = set(map(type, values))
    if types == {int}:
        return list(map(str, values))
    if types == {str} and all(texts := list(map(str.strip, values))):
        return texts
    return each(values, _id_text)


def _id_text(value: Any) -> str:
    if isinstance(value, float) and abs(value) < 2**53:
        return str(int(value) if value.is_integer() else value)
    if type(value) in (str, int) and (text := str(value).strip()):
        return text
    rounded = " A float this large has lost digits: write ids as text." if isinstance(value, float) else ""
    raise ValueError(f"{show(value)} is not usable: it must be text or a whole number.{rounded}".removesuffix("."))


@dataclass(frozen=True, eq=False)
class Ids:
    data: Array
    offsets: Array

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        joined = "".join(texts)
        pieces = texts if joined.isascii() else [text.encode(errors="surrogatepass") for text in texts]
        offsets = np.zeros(len(texts) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, pieces), np.int64, len(texts)), out=offsets[1:])
        return cls(np.frombuffer(joined.encode(errors="surrogatepass"), np.uint8), offsets)

    @classmethod
    def joined(cls, parts: Sequence["Ids"]) -> Self:
        starts = np.cumsum([0, *(len(part.data) for part in parts[:-1])])
        offsets = [part.offsets[1:] + start for part, start in zip(parts, starts, strict=True)]
        return cls(np.concatenate([part.data for part in parts]), np.concatenate([[0], *offsets]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, at: int) -> str:
        return self.data[self.offsets[at] : self.offsets[at + 1]].tobytes().decode(errors="surrogatepass")

    def texts(self) -> list[str]:
        data = self.data.tobytes()
        return [data[start:end].decode(errors="surrogatepass") for start, end in pairwise(self.offsets.tolist())]

    def positions_in(self, known: "Ids") -> Array:
        """Where each id first stands in `known`, or -1."""
        import pyarrow.compute as pc

        found = pc.index_in(self._arrow(), value_set=known._arrow())
        # Array.to_numpy and pyarrow.array import pandas, which takes longer than a whole small verification.
        validity, data = found.buffers()
        positions = np.frombuffer(data, np.int32, len(found))
        if not found.null_count:
            return positions
        return np.where(
            np.unpackbits(np.frombuffer(validity, np.uint8), count=len(found), bitorder="little"), positions, -1
        )

    def repeats(self) -> Iterable[tuple[int, int]]:
        """For each id that came before, its first position and this one."""
        first = self.positions_in(self)
        return ((int(first[at]), int(at)) for at in np.flatnonzero(first != np.arange(len(self))))

    def _arrow(self) -> Any:
        import pyarrow as pa

        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_binary(), len(self), buffers)
