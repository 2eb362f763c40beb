"""Predictions that have passed the contract."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec

from verify import store
from verify.rules import Shape
from verify.values import Array, decode


@dataclass(frozen=True, eq=False)
class Predictions:
    """One valid prediction for each id, in the order of the contract's ids."""

    array: Array
    shape: Shape

    @classmethod
    def load(cls, path: Path) -> Self:
        header, (array,) = store.load(path)
        return cls(array, msgspec.convert(header["shape"], Shape))

    def save(self, path: Path) -> None:
        store.save(path, {"shape": msgspec.to_builtins(self.shape)}, [self.array])

    def values(self) -> list[Any]:
        return decode(self.array, self.shape)

    def __len__(self) -> int:
        return len(self.array)
