"""A trial's events as the page shows them, within a bound."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import msgspec

from agent import events
from agent.clipping import clip
from evals.records import EVENTS
from exec.sandbox import MAX_PROGRAM_BYTES, PROGRAM

PAGE_CHARS = 12_000_000
MOST_CHARS, LEAST_CHARS = 200_000, 2_000
"""For one transcript."""
_BLOCK_CHARS = (16_000, 8_000, 4_000, 2_000, 1_000, 500, 250)
_MARKUP_CHARS = 150
_LINE_CHARS = 160


class EntryKind(StrEnum):
    ROLE = "role"
    RUN = "run"
    TOOL = "tool"
    DIFF = "diff"
    TEXT = "text"
    TROUBLE = "trouble"


@dataclass(frozen=True)
class Entry:
    kind: EntryKind
    title: str
    detail: str = ""
    body: str = ""

    @property
    def size(self) -> int:
        lines = self.body.count("\n") if self.kind is EntryKind.DIFF else 0  # each has an element of its own
        return _MARKUP_CHARS + len(self.title) + len(self.detail) + len(self.body) + 10 * lines

    def clipped(self, most: int) -> "Entry":
        body = clip(self.body.rstrip(), most * 4 if self.kind is EntryKind.DIFF else most)
        return replace(self, title=_one_line(self.title), detail=_one_line(self.detail), body=body)


def bound_for(trials: int) -> int:
    return max(LEAST_CHARS, min(MOST_CHARS, PAGE_CHARS // max(trials, 1)))


def transcript(folder: Path, bound: int) -> list[Entry]:
    """Long blocks are shortened first, and diffs least. Only then are steps left out, from the middle."""
    try:
        entries = [entry for event in _calls_first(events.read_events(folder / EVENTS)) for entry in _entries(event)]
        entries += _program(folder / PROGRAM)
    except (msgspec.DecodeError, UnicodeDecodeError, OSError) as error:
        return [Entry(EntryKind.TROUBLE, "The transcript cannot be read", body=str(error))]
    for most in _BLOCK_CHARS:
        clipped = [entry.clipped(most) for entry in entries]
        if sum(entry.size for entry in clipped) <= bound:
            return clipped
    head, tail = _fitting(clipped, bound // 2 - _MARKUP_CHARS), _fitting(clipped[::-1], bound // 2 - _MARKUP_CHARS)
    return [*head, Entry(EntryKind.TROUBLE, f"{len(clipped) - len(head) - len(tail):,} steps left out"), *tail[::-1]]


def _fitting(entries: Sequence[Entry], room: int) -> list[Entry]:
    kept = []
    for entry in entries:
        if (room := room - entry.size) < 0:
            break
        kept.append(entry)
    return kept


def _calls_first(happened: list[events.Event]) -> list[events.Event]:
    """A call is logged once it has ended, after the change that it made. A reader expects the cause first."""
    ordered = happened.copy()
    for at, (one, following) in enumerate(itertools.pairwise(happened)):
        if isinstance(one, events.ProgramChanged) and isinstance(following, events.ToolUsed):
            ordered[at : at + 2] = following, one
    return ordered


def _entries(event: events.Event) -> Iterator[Entry]:
    match event:
        case events.RoleStarted():
            yield Entry(EntryKind.ROLE, event.role.capitalize())
        case events.Replied() if event.text.strip():
            yield Entry(EntryKind.TEXT, "says", body=event.text)
        case events.ToolUsed():
            in_diff = () if event.failed else ("source", "old", "new")
            arguments = _fields({name: value for name, value in event.arguments.items() if name not in in_diff})
            body = f"{arguments}\n\n{event.output}" if len(arguments) > _LINE_CHARS else event.output
            title = event.tool + (" (refused)" if event.failed else "")
            yield Entry(EntryKind.TOOL, title, re.sub(r"\n(?=\w)", ", ", arguments), body)
        case events.ProgramChanged():
            yield Entry(EntryKind.DIFF, f"{PROGRAM} changes", body=event.diff)
        case events.RoleEnded(note=dict() as note):
            yield Entry(EntryKind.TEXT, "hands on", body=_fields(note))
        case events.Executed():
            name = f"{'Smoke run' if event.smoke else 'Execution'} {event.number}"
            yield Entry(EntryKind.RUN, "Judged execution" if event.number is None else name, f"{event.seconds:.1f} s")
            log = f"{event.output.rstrip()}\n{event.message}".lstrip("\n")
            yield Entry(EntryKind.TROUBLE if event.reason else EntryKind.TEXT, event.reason or "log", body=log)
        case events.Classified():
            yield Entry(EntryKind.TROUBLE, "classified as", f"{event.family}: {event.kind}", event.summary)
        case events.CallFailed():
            yield Entry(EntryKind.TROUBLE, "model call failed", body=event.error)
        case events.Advised():
            yield Entry(EntryKind.TEXT, "a person advises", body=event.text)
        case events.Notice() | events.Prompted():
            yield Entry(EntryKind.TEXT, "notice", body=event.text)


def _program(file: Path) -> list[Entry]:
    """A link is not followed: a stranger's trial could otherwise put a file of this machine on the page."""
    if file.is_symlink() or not file.is_file():
        return []
    with file.open(encoding="utf-8", errors="replace") as stream:
        source = stream.read(MAX_PROGRAM_BYTES)
    return [Entry(EntryKind.TOOL, PROGRAM, "as it stood at the end", source)] if source else []


def _fields(fields: Mapping[str, object]) -> str:
    given = {name: value for name, value in fields.items() if value not in ([], "", None)}
    return msgspec.yaml.encode(given).decode().rstrip() if given else ""


def _one_line(text: str) -> str:
    line = " ".join(text[: _LINE_CHARS * 2].split())
    return line if len(line) <= _LINE_CHARS else line[: _LINE_CHARS - 1] + "…"
