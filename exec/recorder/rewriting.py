"""Puts hooks around the operands of comparisons and errors, and around what is printed. Every position is kept."""

import ast
import gc
import re

from . import MYPY, arrays, comparisons, events, flows, idioms, places, printing, syntax
from .syntax import called, is_constant, kind

if MYPY:
    from typing import Any

PAIRED = dict.fromkeys(("eq", "ne", "equal", "not_equal"), "equal")
PAIRED.update(mse_loss="difference", l1_loss="difference", crosstab="confusion")
PRINTERS = ("print", "pprint", "format", "info", "debug", "warning", "write", "log", "display")
COMPREHENSIONS = ("ListComp", "GeneratorExp")
# These read a function's bytecode, and would fail on a hook.
COMPILERS = r"jit|vectorize|compile|script|kernel"
# These run in the hottest loops, and score nothing.
DISTANCES = r"(?i)distance|(^|_)dist$|euclid|manhattan|minkowski|similarity|^__eq__$|^__ne__$"


def compiled(source, path):
    # type: (bytes, str) -> Any
    was_collecting = gc.isenabled()
    gc.disable()  # it would walk the growing tree again and again
    try:
        return compile(rewritten(ast.parse(source, path), places.own(path)), path, "exec", 0, True)
    finally:
        if was_collecting:
            gc.enable()


def rewritten(tree, file):
    # type: (Any, str) -> Any
    parts = syntax.walk(tree)
    flow = flows.Flows(file)
    flow.block(tree.body)
    idioms.mark(parts)
    rewriter = _Rewriter(flow)
    names = [getattr(part, "module", None) or getattr(part, "name", None) for part in parts]
    if not any("numba" in str(name) for name in names if name):
        tree = rewriter.visit(tree)
    events.write("flows", **flow.fields())
    return tree


def _through(hook, node):
    # type: (str, Any) -> Any
    call = syntax.expression("%s[%r](0)" % (comparisons.KEEP, hook), node)
    call.args = [node]
    return call


def _with_globals(names, loop):
    # type: (list[str], Any) -> Any
    """Declared names are found far faster. They stay in one statement with the loop, as IPython compiles each alone."""
    declaration = ast.copy_location(ast.Global(names), loop)
    return ast.copy_location(ast.If(syntax.expression("1", loop), [declaration, loop], []), loop)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, flow):
        # type: (flows.Flows) -> None
        self.flow = flow
        self.inside = "<module>"
        self.lambdas = 0
        self.loops = []  # type: list[list[str]]
        self.compared = {}  # type: dict[str, str]
        self.builtins = []  # type: list[str]

    def visit(self, node):
        # type: (Any) -> Any
        if kind(node) in syntax.FUNCTIONS:
            return self.function(node)
        if kind(node) == "For":
            return self.loop(node)
        if kind(node) in COMPREHENSIONS:
            return self.comprehension(node)
        return ast.NodeTransformer.visit(self, node) if not is_constant(node) else node

    def function(self, node):
        # type: (Any) -> Any
        if any(idioms.is_named(part, COMPILERS) for part in node.decorator_list):
            return node
        if re.search(DISTANCES, node.name):
            return node
        outer = self.loops, self.compared, self.inside
        self.loops, self.compared, self.inside = [], {}, node.name
        self.generic_visit(node)
        self.loops, self.compared, self.inside = outer
        return node

    def visit_Lambda(self, node):
        # type: (Any) -> Any
        self.lambdas += 1
        self.generic_visit(node)
        self.lambdas -= 1
        return node

    def loop(self, node):
        # type: (Any) -> Any
        """After a loop, the samples that were compared in it make a call."""
        self.loops.append([])
        earlier = len(self.builtins)
        self.generic_visit(node)
        sites = self.loops.pop()
        if self.loops:
            self.loops[-1] += sites
        elif self.builtins[earlier:]:
            node = _with_globals(self.builtins[earlier:], node)
        calls = ["%s[%r](None)" % (comparisons.KEEP, self.ending(site)) for site in sites]
        # Before Python 3.6, a step back to an earlier line puts every later line 256 too far.
        last = max(syntax.walk(node), key=lambda part: getattr(part, "lineno", 0)) if calls else node
        return [node] + [ast.copy_location(ast.Expr(syntax.expression(call, last)), last) for call in calls]

    def comprehension(self, node):
        # type: (Any) -> Any
        self.loops.append([])
        self.generic_visit(node)
        node.sites = self.loops.pop()
        if self.loops:
            self.loops[-1] += node.sites
        return self.after_comprehension(node, node) if kind(node) == "ListComp" else node

    def after_comprehension(self, node, comprehension):
        # type: (Any, Any) -> Any
        for site in comprehension.sites:
            node = _through(self.ending(site), node)
        return node

    def ending(self, site):
        # type: (str) -> str
        return site + ("paused" if self.loops else "ended")

    def site(self, node, how, first, second):
        # type: (Any, str, Any, Any) -> str
        place = "%s:%d" % (self.flow.file, node.lineno)
        name = "%d %d %r" % (node.col_offset, len(comparisons.keep), place)
        make = comparisons.Membership if how == "member" else comparisons.Site
        make(name, place, self.inside, how, idioms.goldness(first) > idioms.goldness(second))
        if self.loops:
            self.loops[-1].append(name)
        return name

    def watched(self, node, how, first, second):
        # type: (Any, str, Any, Any) -> Any
        """The two operands in their hooks, and the node in its hook."""
        site = self.site(node, how, first, second)
        whole = _through(site + "result", node)
        whole.site = site if how == "equal" else None
        return _through(site + "first", first), _through(site + "second", second), whole

    def visit_Compare(self, node):
        # type: (Any) -> Any
        self.generic_visit(node)
        first, second = node.left, node.comparators[0]
        how = {"Eq": "equal", "NotEq": "equal", "In": "member", "NotIn": "member"}.get(kind(node.ops[0]))
        decides = getattr(node, "decides", "")
        if not how or len(node.ops) > 1 or is_constant(first) or is_constant(second) or decides == "only":
            return node
        if (decides or how == "member") and not self.loops:
            return node
        if how == "equal" and decides:
            return self.counted(node, first, second)
        node.left, node.comparators[0], whole = self.watched(node, how, first, second)
        return whole

    def counted(self, node, first, second):
        # type: (Any, Any, Any) -> Any
        """A test of one sample in a loop. Plain variables are kept with no call of Python code, which is far faster."""
        site = self.site(node, "equal", first, second)
        if not (syntax.name(first) and syntax.name(second)):
            node.left, node.comparators[0] = _through(site + "sample", first), _through(site + "sample", second)
            return node
        push = "%s[%r]" % (comparisons.PUSH, site)
        if self.inside == "<module>" and not self.lambdas:
            push = comparisons.as_builtin(site)
            self.builtins.append(push)
        either = syntax.expression("{0}(0) or {0}(0) or 0".format(push), node)
        either.values[0].args, either.values[1].args, either.values[2] = [first], [second], node
        return either

    def visit_If(self, node):
        # type: (Any) -> Any
        """Counting true positives. The second sample may never be looked at, so a hook looks, and may fail."""
        is_counting = self.loops and node.test.decides == "counts" and not hasattr(node, "is_alternative")
        samples = idioms.classes_tested(node.test) if is_counting else []
        self.generic_visit(node)
        if samples:
            site = self.site(node, "confusion", *samples)
            both = ", ".join("[%s]" % ", ".join(map(syntax.name, syntax.indexing(sample))) for sample in samples)
            look = "%s[%r](lambda: (%s)) and 0" % (comparisons.KEEP, site + "look", both)
            test, node.test = node.test, syntax.expression(look, node.test)
            node.test.values[1] = test
        return node

    def visit_BinOp(self, node):
        # type: (Any) -> Any
        self.generic_visit(node)
        operator = kind(node.op)
        if (
            operator == "Sub"
            and getattr(node, "is_error", False)
            and not is_constant(node.left)
            and not is_constant(node.right)
        ):
            node.left, node.right, whole = self.watched(node, "difference", node.left, node.right)
            return whole
        if operator == "Mod" and isinstance(syntax.constant(node.left), arrays.TEXTS):
            node.right = self.shown(node.right)
        elif operator == "BitAnd" and all(map(idioms.tests_a_class, (node.left, node.right))):
            node.left.left, node.right.left, whole = self.watched(node, "confusion", node.left.left, node.right.left)
            return whole
        elif operator in ("Mult", "BitAnd"):
            node.left, node.right = self.mask(node.right, node.left), self.mask(node.left, node.right)
        return node

    def visit_AugAssign(self, node):
        # type: (Any) -> Any
        self.generic_visit(node)
        if kind(node.op) in ("Mult", "BitAnd"):
            node.value = self.mask(node.target, node.value)
        elif self.loops and syntax.constant(node.value) == 1 and kind(node.target) == "Subscript":
            self.tallied(node.target)
        return node

    def tallied(self, cell):
        # type: (Any) -> None
        """`confusion[a][b] += 1`, or `confusion[a, b] += 1`."""
        table, index = syntax.indexing(cell)
        indices = list(index.elts) if kind(index) == "Tuple" else syntax.indexing(table)[1:] + [index]
        if len(indices) != 2 or "Slice" in map(kind, indices) or not idioms.is_named(table, idioms.TABLES):
            return
        site = self.site(cell, "confusion", *indices)
        hooked = [_through(site + "sample", part) for part in indices]
        if kind(index) == "Tuple":
            index.elts = hooked
        else:
            for owner, part in zip((table, cell), hooked):
                syntax.set_index(owner, part)

    def visit_Assign(self, node):
        # type: (Any) -> Any
        self.generic_visit(node)
        site = self.comparison_in(node.value)
        if site and syntax.name(node.targets[0]):
            self.compared[node.targets[0].id] = site
        return node

    def visit_Subscript(self, node):
        # type: (Any) -> Any
        self.generic_visit(node)
        index = syntax.indexing(node)[1]
        if kind(index) not in ("Slice", "ExtSlice", "Tuple", "Ellipsis"):
            syntax.set_index(node, self.mask(node.value, index))
        return node

    def comparison_in(self, node):
        # type: (Any) -> Any
        """The site whose result this is, as it is or converted."""
        if getattr(node, "site", None) or kind(node) != "Call":
            return getattr(node, "site", None) or self.compared.get(syntax.name(node))
        if called(node) in ("sum", "mean", "item", "len"):
            return None
        return self.comparison_in(getattr(node.func, "value", None)) or (node.args and self.comparison_in(node.args[0]))

    def mask(self, compared, mask):
        # type: (Any, Any) -> Any
        site = self.comparison_in(compared)
        return _through(site + "mask", mask) if site and not is_constant(mask) and kind(mask) != "Starred" else mask

    def visit_Call(self, node):
        # type: (Any) -> Any
        self.generic_visit(node)
        name, args = called(node), node.args
        if name == "format":
            for keyword in node.keywords:
                keyword.value = self.shown(keyword.value)
        if not args or any(kind(arg) == "Starred" for arg in args):
            return node
        if name in PRINTERS or name in ("str", "round"):
            if name != "log" or syntax.name(getattr(node.func, "value", None)) not in ("np", "math", "torch", "tf"):
                node.args = [self.shown(arg) for arg in args]
        elif name == "append" and kind(node.func) == "Attribute" and idioms.is_named(node.func, idioms.RESULTS):
            args[0] = self.shown(args[0], printing.keeper)
        elif name in PAIRED and not any(map(is_constant, args)):
            how = PAIRED[name]
            if len(args) == 2:
                args[0], args[1], node = self.watched(node, how, args[0], args[1])
            elif len(args) == 1 and kind(node.func) == "Attribute":
                method = node.func
                method.value, args[0], node = self.watched(node, how, method.value, args[0])
        elif name == "masked_select" and kind(node.func) == "Attribute":
            args[-1] = self.mask(args[0] if len(args) == 2 else node.func.value, args[-1])
        elif kind(args[0]) == "GeneratorExp":
            return self.after_comprehension(node, args[0])
        return node

    def visit_Print(self, node):
        # type: (Any) -> Any
        self.generic_visit(node)
        node.values = [self.shown(value) for value in node.values]
        return node

    def visit_FormattedValue(self, node):
        # type: (Any) -> Any
        node.value = self.shown(self.visit(node.value))
        return node

    def visit_Expr(self, node):
        # type: (Any) -> Any
        self.generic_visit(node)
        if getattr(node, "is_displayed", False):
            node.value = self.shown(node.value)
        return node

    def shown(self, node, make=printing.shower):
        # type: (Any, Any) -> Any
        """Keep the value before it is rounded for printing, with the name of its flow."""
        if kind(node) == "Tuple":
            node.elts = [self.shown(part, make) for part in node.elts]
            return node
        if kind(node) == "Starred" or is_constant(node) or idioms.is_formatted(node):
            return node
        name = self.flow.shown(node)
        hook = repr(name)
        comparisons.keep[hook] = make(name)
        return _through(hook, node)
