"""The index on disk: one file for each set of roots, replaced whole and mapped into memory.

A reader needs no lock and keeps the version that it opened. A writer that is killed leaves the last version in place.
"""

import hashlib
import mmap
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from retrieval.chunks import Chunk, split
from retrieval.files import File, list_files
from retrieval.postings import Counts, Postings, TermCounter

# Raise this when chunks, terms or weights change, so that stored indexes are built again.
FORMAT = 2


class Document(msgspec.Struct, frozen=True, array_like=True):
    """All that is worked out from one file alone, and so is kept until that file changes."""

    path: str
    stamp: tuple[int, ...] | None
    size: int
    packed_chunks: memoryview
    text_terms: Counts
    symbol_terms: Counts
    path_terms: Counts

    def chunks(self) -> list[Chunk]:
        return msgspec.msgpack.decode(self.packed_chunks, type=list[Chunk])

    def is_current(self, file: File) -> bool:
        return file.stamp is not None and (self.path, self.stamp) == (file.path, file.stamp)


class Snapshot(msgspec.Struct, frozen=True):
    """`texts` and `symbols` have an entry for each chunk, and `paths` has one for each document."""

    format: int
    documents: list[Document]
    texts: Postings
    symbols: Postings
    paths: Postings

    def is_current(self, files: list[File]) -> bool:
        return len(files) == len(self.documents) and all(map(Document.is_current, self.documents, files))


def up_to_date(roots: Mapping[str, Path], store: Path) -> Snapshot:
    files = list_files(roots)
    identity = repr((FORMAT, sorted((prefix, root.resolve()) for prefix, root in roots.items())))
    location = store / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.index"
    if (stored := _load(location)) and stored.is_current(files):
        return stored
    from filelock import FileLock

    store.mkdir(parents=True, exist_ok=True)
    with FileLock(location.with_suffix(".lock")):
        if (stored := _load(location)) and stored.is_current(files):
            return stored
        snapshot = _build(files, stored.documents if stored else [])
        _save(snapshot, location)
    return snapshot


def _build(files: list[File], earlier: list[Document]) -> Snapshot:
    known = {document.path: document for document in earlier}
    counter = TermCounter()
    documents = [
        old if (old := known.get(file.path)) and old.is_current(file) else _read(file, counter) for file in files
    ]
    sizes = [document.size for document in documents]
    return Snapshot(
        FORMAT,
        documents,
        texts=Postings.build([document.text_terms for document in documents], sizes),
        symbols=Postings.build([document.symbol_terms for document in documents], sizes),
        paths=Postings.build([document.path_terms for document in documents], [1] * len(documents)),
    )


def _read(file: File, counter: TermCounter) -> Document:
    chunks = split(file.path, file.read())
    return Document(
        file.path,
        file.stamp,
        len(chunks),
        memoryview(msgspec.msgpack.encode(chunks)),
        text_terms=counter.count(chunk.text for chunk in chunks),
        symbol_terms=counter.count(chunk.symbol for chunk in chunks),
        path_terms=counter.count([file.path]),
    )


def _load(location: Path) -> Snapshot | None:
    try:
        with location.open("rb") as stream:
            return msgspec.msgpack.decode(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), type=Snapshot)
    except (FileNotFoundError, ValueError, msgspec.DecodeError):  # missing, empty or cut short
        return None


def _save(snapshot: Snapshot, location: Path) -> None:
    partial = location.with_suffix(".partial")
    with partial.open("wb") as stream:
        stream.write(msgspec.msgpack.encode(snapshot))
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(location)
