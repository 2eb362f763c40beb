"""What rewritten code calls. Each hook gives back what it got, and the operation stays in the program's own frame."""

import collections
import sys

from . import MYPY, arrays, calls, events, places, wrapping

if MYPY:
    from typing import Any

KEEP, PUSH = "__blindrepro_keep__", "__blindrepro_push__"
MOST_WAITING = 2**22
FEWEST_IN_A_CALL = 16
MOST_CALLS_BETWEEN_LINES = {"difference": 1000}
MOST_CALLS_OTHERWISE = 20000
LARGEST_SET = 10000
SEQUENCES = ("list", "tuple", "ndarray", "Series", "Tensor")
SCALARS = frozenset((bool, int, float))


def _same(value):
    # type: (Any) -> Any
    return value


def _nothing(value):
    # type: (Any) -> None
    return None


# Hooks by name. A function that was pickled into another process finds no hook there, and still runs.
keep = collections.defaultdict(lambda: _same)  # type: dict[str, Any]
push = collections.defaultdict(lambda: _nothing)  # type: dict[str, Any]
_sites = []  # type: list[Site]
_builtins = vars(sys.modules.get("builtins") or sys.modules["__builtin__"])


def install():
    # type: () -> None
    _builtins.update({KEEP: keep, PUSH: push})


def as_builtin(site):
    # type: (str) -> str
    """A name for the site's `push`, which costs half as much. Only for code that cannot be pickled."""
    name = "__blindrepro_push_%d__" % id(push[site])
    _builtins[name] = push[site]
    return name


def drain_all():
    # type: () -> None
    """Before a line is recorded, so that the samples counted so far come before it."""
    for site in _sites:
        if site.waiting:
            wrapping.quietly(site.drain)


def _called_from(frame):
    # type: (Any) -> int
    """Tells a function's callers apart at almost no cost, so that training does not mute its use in a test."""
    return int(frame.f_back.f_lasti) if frame.f_back else 0


class Site(object):
    """One comparison or subtraction in the source. Arrays make a call at once; single samples wait for their loop."""

    def __init__(self, name, place, function, kind, gold_first):
        # type: (str, str, str, str, bool) -> None
        self.place, self.function, self.kind, self.gold_first = place, function, kind, gold_first
        self.which = name.partition(" ")[0]
        self.waiting = collections.deque(maxlen=MOST_WAITING)  # type: Any
        self.first = self.second = self.latest = None  # type: Any
        self.lines = 0
        self.counts = collections.defaultdict(int)  # type: dict[int, int]
        self.muted = set()  # type: set[int]
        self.most = MOST_CALLS_BETWEEN_LINES.get(kind, MOST_CALLS_OTHERWISE)
        append = push[name] = self.waiting.append

        def sample(value):
            # type: (Any) -> Any
            append(value)
            return value

        hooks = {"first": self.keep_first, "second": self.keep_second, "result": self.keep_result, "sample": sample}
        hooks.update(look=self.look, mask=self.keep_mask, paused=self.paused, ended=self.ended)
        keep.update((name + role, hook) for role, hook in hooks.items())
        _sites.append(self)

    def keep_first(self, value):
        # type: (Any) -> Any
        self.first = value
        return value

    def keep_second(self, value):
        # type: (Any) -> Any
        self.second = value
        return value

    def keep_result(self, result):
        # type: (Any) -> Any
        first, second = self.first, self.second
        self.first = self.second = self.latest = None
        if type(result) in SCALARS:
            self.waiting.extend((first, second))
        elif not (self.muted and self.lines == calls.Progress.lines and _called_from(sys._getframe(1)) in self.muted):
            wrapping.quietly(self.observe, first, second, result)
        return result

    def keep_mask(self, mask):
        # type: (Any) -> Any
        if self.latest:
            wrapping.quietly(self.observe_mask, mask)
        return mask

    def look(self, samples):
        # type: (Any) -> bool
        """Each sample is [value] or [sequence, position]. Only sequences that looking cannot change are indexed."""
        try:
            found = samples()
            if all(len(part) == 1 or type(part[0]).__name__ in SEQUENCES for part in found):
                self.waiting.extend([part[0] if len(part) == 1 else part[0][part[1]] for part in found])
        except Exception:  # noqa: BLE001
            pass
        return True

    def paused(self, value):
        # type: (Any) -> Any
        """An inner loop has ended. A few samples wait for more."""
        return self.ended(value) if len(self.waiting) >= 2 * FEWEST_IN_A_CALL else value

    def ended(self, value):
        # type: (Any) -> Any
        if self.waiting:
            wrapping.quietly(self.drain)
        return value

    def observe(self, first, second, result):
        # type: (Any, Any, Any) -> None
        shape = getattr(result, "shape", None)
        if shape is None or (hasattr(result, "op") and not hasattr(result, "numpy")):
            return
        if self.kind == "difference" and len(shape) > 2 and getattr(result, "requires_grad", False):
            return
        if all(length == 1 for length in shape):
            self.waiting.extend((arrays.plain(first), arrays.plain(second)))
        elif hasattr(first, "__len__") and hasattr(second, "__len__") and self.allowed():
            self.latest = self.record(first, second, places.stack())

    def observe_mask(self, mask):
        # type: (Any) -> None
        stored = arrays.store(mask) if hasattr(mask, "__len__") else None
        if stored:
            events.write("call", **dict(self.latest, mask=stored, stack=places.stack(), which="masked " + self.which))

    def allowed(self):
        # type: () -> bool
        """What runs very often with nothing printed is a distance or a loss, and recording it would cost too much."""
        if self.lines != calls.Progress.lines:
            self.lines = calls.Progress.lines
            self.counts.clear()
            self.muted.clear()
        caller = _called_from(places.caller())
        self.counts[caller] += 1
        if self.counts[caller] == self.most:
            self.muted.add(caller)
            calls.skipped([self.place])
        return caller not in self.muted

    def take(self):
        # type: () -> Any
        """What was waiting, and the stack to which it belongs."""
        try:
            is_number = isinstance(self.waiting[0], int)
            values = bytearray(self.waiting) if is_number else list(self.waiting)  # type: Any
        except (TypeError, ValueError):  # they are not all small labels
            values = list(self.waiting)
        self.waiting.clear()
        if len(values) == MOST_WAITING:
            calls.skipped([self.place])
            return [], ()
        # Its own function may have called the one that prints, or may have returned.
        functions = [frame.f_code.co_name for frame in places.frames()]
        inner = functions.index(self.function) + 1 if self.function in functions else 0
        return values, (self.place,) + places.stack()[inner:]

    def drain(self):
        # type: () -> None
        if not self.allowed():
            self.waiting.clear()
            return
        values, stack = self.take()
        if values and len(values) % 2 == 0:
            first, second = values[::2], values[1::2]
            if isinstance(first[0], (list, tuple)):
                first, second = list(map(repr, first)), list(map(repr, second))
            self.record(first, second, stack)

    def record(self, first, second, stack):
        # type: (Any, Any, Any) -> Any
        gold, predicted = (first, second) if self.gold_first else (second, first)
        return calls.record(self.kind, gold, predicted, stack, which=self.which)


class Membership(Site):
    """`item in collection`. Each item waits with a copy of its collection, which the next items share."""

    collection = copy = None  # type: Any
    copied = 0

    def keep_result(self, result):
        # type: (Any) -> Any
        item, collection = self.first, self.second
        self.first = self.second = None
        if self.copied < MOST_WAITING // 2:
            wrapping.quietly(self.observe, item, collection, result)
        return result

    def observe(self, first, second, result):
        # type: (Any, Any, Any) -> None
        if not isinstance(second, (list, tuple, set, frozenset, dict)) and not hasattr(second, "argsort"):
            return
        if not isinstance(first, arrays.TEXTS) and not hasattr(first, "__float__"):
            return
        if second is not self.collection or len(second) != len(self.copy):
            if len(second) > LARGEST_SET:
                return
            self.collection, self.copy = second, list(map(arrays.plain, second))
            self.copied += len(self.copy)
        self.waiting.extend((arrays.plain(first), self.copy))

    def paused(self, value):
        # type: (Any) -> Any
        self.collection = None
        return Site.paused(self, value)

    def drain(self):
        # type: () -> None
        import json

        values, stack = self.take()
        self.collection = None
        groups = []  # type: list[Any]
        for item, collection in zip(values[::2], values[1::2]):
            if not groups or groups[-1][0] is not collection:
                groups.append((collection, []))
            groups[-1][1].append(item)
        if groups and self.allowed():
            sets, items = [[json.dumps(group[side]) for group in groups] for side in (0, 1)]
            self.record(items, sets, stack)
