"""Searching folders of code and documents."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from retrieval.chunks import PYTHON, Chunk
from retrieval.files import suffix
from retrieval.hit import Hit
from retrieval.python_source import code_only
from retrieval.snapshot import Snapshot, up_to_date
from retrieval.unavailable import SearchUnavailable
from retrieval.words import WORD, query_terms, terms

__all__ = ["Index", "SearchUnavailable"]

SYMBOL_WEIGHT = 0.5
PATH_WEIGHT = 0.5
TEST_WEIGHT = 0.7
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|test_|conftest\.py)|_test\.py$")


class Index:
    """The files as they were when it was opened. Threads may share one."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._paths = [document.path for document in snapshot.documents]
        sizes = [document.size for document in snapshot.documents]
        self._file_of_chunk = np.arange(len(sizes)).repeat(sizes)
        self._first_chunk = np.cumsum([0, *sizes])
        self._is_test = np.array([bool(_TEST_FILE.search(path)) for path in self._paths], bool)
        self._chunks_of_file = lru_cache(maxsize=64)(lambda file: snapshot.documents[file].chunks())

    @classmethod
    def open(cls, roots: Mapping[str, Path], store: Path, *, meaning: bool = False) -> Self:
        """Index what has changed under `roots`, whose keys are the prefixes that hits show, and keep it in `store`."""
        try:
            return cls(up_to_date(roots, store))
        except OSError as error:
            raise SearchUnavailable(
                f"The search index cannot be kept in {store}: {error.strerror}. "
                "Set BLINDREPRO_CACHE to a writable folder with room."
            ) from error

    def search(self, query: str, k: int = 5, under: str = "") -> list[Hit]:
        """The best `k` chunks that match, within the folder or file `under`. Ties go by path, then by line."""
        scores = self._scores(query_terms(query)) * self._within(under)[self._file_of_chunk]
        matches = np.flatnonzero(scores)
        best = matches[np.argsort(-scores[matches], kind="stable")[: max(k, 0)]]
        return [self._hit(number, scores[number]) for number in best]

    def definitions(self, name: str) -> list[Hit]:
        """Where a class or function begins or, failing that, where the name is assigned at the top of a module.

        A dotted name may hold the class or the module: `HBOS.fit`, `pyod.models.hbos.HBOS`.
        """
        parts = WORD.findall(name)
        if not parts:
            return []
        last = parts[-1]
        found = [
            number
            for number in self._snapshot.symbols.holding(terms(last))
            if (chunk := self._chunk(number)).defines and chunk.symbol.rpartition(".")[2] == last
        ] or list(self._with_code(last, rf"(?m)^{last}\s*(?::[^=\n]+)?=(?!=)"))
        hits = [self._hit(number, 1) for number in self._tests_last(found)]
        return [hit for hit in hits if set(parts[:-1]) <= set(WORD.findall(f"{hit.path} {hit.symbol}"))] or hits

    def callers(self, name: str, k: int = 10) -> list[Hit]:
        """Python code that calls, or is decorated by, anything with the last part of this name. Tests come last."""
        parts = WORD.findall(name)
        if not parts:
            return []
        call = rf"(?<!\bdef )(?<!\bclass )\b{parts[-1]}\s*\(|@(?:\w+\.)*{parts[-1]}\b(?!\.)"
        return [self._hit(number, 1) for number in islice(self._with_code(parts[-1], call), max(k, 0))]

    def _scores(self, query: list[str]) -> NDArray[np.float32]:
        snapshot = self._snapshot
        scores = snapshot.texts.scores(query) + SYMBOL_WEIGHT * snapshot.symbols.scores(query)
        scores += PATH_WEIGHT * snapshot.paths.scores(query)[self._file_of_chunk]
        scores[self._is_test[self._file_of_chunk]] *= TEST_WEIGHT
        return scores

    def _within(self, under: str) -> NDArray[np.bool_]:
        folder = posixpath.normpath(under).strip("/") + "/"
        return np.array([folder in ("./", "/") or f"{path}/".startswith(folder) for path in self._paths], bool)

    def _with_code(self, word: str, pattern: str) -> Iterator[int]:
        """The chunks of Python that hold `word` and match `pattern` outside strings and comments."""
        for number in self._tests_last(self._snapshot.texts.holding(terms(word))):
            is_python = suffix(self._paths[self._file_of_chunk[number]]) in (*PYTHON, "ipynb")
            if is_python and re.search(pattern, code_only(self._chunk(number).text)):
                yield number

    def _tests_last(self, numbers: Iterable[int]) -> list[int]:
        return sorted(numbers, key=lambda number: bool(self._is_test[self._file_of_chunk[number]]))

    def _chunk(self, number: int) -> Chunk:
        file = self._file_of_chunk[number]
        chunks: list[Chunk] = self._chunks_of_file(file)
        return chunks[int(number - self._first_chunk[file])]

    def _hit(self, number: int, score: float) -> Hit:
        chunk, path = self._chunk(number), self._paths[self._file_of_chunk[number]]
        return Hit(path, chunk.start, chunk.end, chunk.symbol, chunk.text, round(float(score), 4))
