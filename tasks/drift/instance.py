"""From a task's own instance to a drift instance: the sealed run, the examples, the statement and the answer key."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from blindrepro.exec import cache
from blindrepro.exec.sandbox import Progress
from blindrepro.tasks import soundness
from blindrepro.tasks.assets.laying_out import for_sandbox
from blindrepro.tasks.drift import changes
from blindrepro.tasks.drift.fairness import Fairness
from blindrepro.tasks.drift.fits import fitted
from blindrepro.tasks.drift.halves import PUBLISHED, Halves, split
from blindrepro.tasks.drift.precision import rounding_of, tightened
from blindrepro.tasks.drift.runs import Runs
from blindrepro.tasks.drift.search import CarriesNone, file_digest, search
from blindrepro.tasks.errors import PreparationError
from blindrepro.tasks.format.recipe import DIFF, GENERATOR, RECIPE, Change, Recipe
from blindrepro.tasks.inputs import INPUTS, Draw
from blindrepro.tasks.instance import Examples, Instance
from blindrepro.tasks.suite import load_suite, suite_names
from blindrepro.tasks.task import Task
from blindrepro.verify.key import AnswerKey
from blindrepro.verify.predictions import Predictions
from blindrepro.verify.rules import AgreementRule
from blindrepro.verify.verdict import Drift
from blindrepro.verify.wording import count

STATEMENT = """\
Reproduce the authors' own run, which did not use exactly the code that they released.

assets/release/evaluate.py is the release. It works as program.py as it is, but the authors' run differed from it in \
at most {places}. They lie in that file, or in the Python and configuration that it uses in assets/{packages}. \
{kinds} The data and the weights on disk are the same.

assets/published/examples.jsonl has {examples:,} other inputs, each with the `prediction` of the authors' run. Find \
the differences from them, and write a program that does what the authors' run did. It is judged on inputs that are \
not among the examples, so a fit or a lookup will not do. Labels must be equal, and numbers within {atol:g} + \
{rtol:g} * |the authors' number|, on all but {share:.3g}% of the inputs.

The release is described as follows. Where the examples show otherwise, follow the examples.

{statement}"""
KINDS = """\
A third of them or more edit what is there: a number or a setting, an option of a library's call, a schedule for a \
rate, a condition, the rows or passes that are used, a function for its sibling, or a dropped call. No edit is meant \
to alter a random seed or the size of a layer. The others each insert one step on a value that the code computes: a \
factor, on all of it or on its negative part; an offset; a clip; adding or taking away the value clipped to a small \
band; multiplying or dividing by 1 + |value| / c; a power, or an added square; or a mix with the entry before it along \
an axis, with the mean along an axis, or with another variable. On text, a step lowercases, truncates or filters. \
Most steps on an array have a weight w, so that v becomes v + w * (step(v) - v). It is one of: 1 on a part of an axis \
and 0 elsewhere (about a half, a third or a quarter, at either end or evenly spaced); i / n, or 1 - i / n, in the i-th \
of the n places along an axis, counted from 1; |x| / (|x| + c), or 1 minus that, where x is v, the entry before it \
along an axis, its mean along an axis, or another variable of its shape. The entry before the first is itself. Any \
step may also hold for only some passes of a loop. Constants are round, and each change moves most of the \
predictions."""
FIRST_KINDS = """\
Each is a small edit with round constants, and may hold for only some values, some positions, or some passes \
of a loop."""
"""Of the first generator's stored changes."""
SEALED_RUN = "the changed reference"
NEARLY_FITTED = 0.2
"""Where our fits leave only this share of the samples that the release misses, one made for the task may pass."""


def drifted(base: Instance, task: Task, drift: Drift, progress: Progress) -> Instance:
    """The drift instance of a task. Given a recipe, nothing is searched for."""
    halves = split(base)
    with Runs(halves, progress) as runs:
        recipe = task.recipe or _drawn(runs, task, drift)
        if moved := [name for name, digest in recipe.files.items() if file_digest(halves, name) != digest]:
            raise PreparationError(f"{moved[0]} is not the file that the changes of {task.name} were drawn for")
        release, whole = runs.release.predictions, runs.in_clean_room(recipe.changes, SEALED_RUN).predictions
        shorter = runs.without_each(recipe.changes) if recipe.generator > 1 else []
    witness, size = changes.witness(recipe.changes), len(halves.examples.lines)
    rest = slice(size, None)
    shown, reference = whole.part(slice(size)), whole.part(rest)
    fit = fitted(halves, release, whole)
    is_nearly_fitted = fit.fewest_differing <= NEARLY_FITTED * release.part(rest).differing(reference, halves.rule)
    if not task.played and (is_nearly_fitted or halves.rule.allows(fit.fewest_differing, fit.samples)):
        raise PreparationError(f"{task.name} is refused: a fit to its examples is verified, or nearly so")

    rule = tightened(halves.rule, recipe.tolerance)
    assets = {**halves.room.assets, **for_sandbox({PUBLISHED: _published(halves, shown)}, halves.room.sandbox)}
    room = replace(halves.room, assets=assets, inputs=halves.judged)
    if task.recipe is None:
        again = soundness.kept_run(room, witness, soundness.SECOND_SHUFFLE, "the witness", progress)
        if not again.predictions.agrees_with(reference, rule):
            raise PreparationError(f"{task.name} is not sound: its witness is not verified. Try another seed")

    claim, gold = base.sealed.key.claim, base.sealed.key.gold.part(halves.judged_rows)
    key = AnswerKey(task.name, ((claim, gold),), room.shape, rule, reference, drift)
    without_each = tuple(run.part(rest) for run in shorter if run) if all(shorter) else ()
    key = replace(key, release=release.part(rest), unfitted=fit.unfitted, without_each=without_each)
    value = key.measure(reference)
    if value is None:
        raise PreparationError(f"{task.name}: {claim.metric} has no value on the judged half of the samples")
    claim = msgspec.structs.replace(claim, value=value, source="")
    key = soundness.refuse_idle(task, replace(key, claims=((claim, gold),)), room.inputs, room.key)
    examples = Examples(replace(room, inputs=halves.examples), shown, rule)
    public = replace(base.public, statement=_statement(base, halves, recipe, rule), room=room, examples=examples)
    records = {
        RECIPE: msgspec.json.format(msgspec.json.encode(recipe)) + b"\n",
        DIFF: changes.diff(recipe.changes, halves.read).encode(),
    }
    sealed = replace(base.sealed, key=key, reference=witness, room=room, records=records)
    return replace(base, task=replace(task, recipe=recipe), public=public, sealed=sealed, base=base)


def capacity(base: Instance, progress: Progress) -> int:
    """The most changes, of 2, 4, 8, 16 and 32, that one of the seeds 1 to 3 finds."""
    carried = 0
    with Runs(split(base), progress) as runs, suppress(CarriesNone):
        for wanted in (2, 4, 8, 16, 32):
            if all(len(find_recipe(runs, Drift(wanted, seed)).changes) < wanted for seed in (1, 2, 3)):
                break
            carried = wanted
    return carried


def find_recipe(runs: Runs, drift: Drift) -> Recipe:
    halves = runs.halves
    public = _public_changes(halves, drift.seed)

    def build(folder: Path) -> None:
        (folder / "recipe.json").write_bytes(msgspec.json.encode(search(runs, drift, public)))

    asked = msgspec.to_builtins([halves.rule, halves.room.shape, drift, public])
    key = cache.key_of("changes", GENERATOR, halves.room.key, asked)
    return msgspec.json.decode((cache.entry("sealed", key, build) / "recipe.json").read_bytes(), type=Recipe)


def _public_changes(halves: Halves, seed: int) -> list[Change]:
    """Those that a suite has made in these very files, under another seed."""
    members = (member for name in suite_names() for member in load_suite(name).tasks)
    recipes = [member.recipe for member in members if member.recipe and not member.task.endswith(f":{seed}")]
    digests = {name: file_digest(halves, name) for name in {name for recipe in recipes for name in recipe.files}}
    return [one for recipe in recipes for one in recipe.changes if recipe.files[one.file] == digests[one.file]]


def _drawn(runs: Runs, task: Task, drift: Drift) -> Recipe:
    """The first K changes of the seed, if together they make a fair instance."""
    halves, name = runs.halves, task.manifest.name
    try:
        recipe = find_recipe(runs, drift)
    except CarriesNone as why:
        raise PreparationError(f"{name} can carry no change: {why}") from why
    if len(recipe.changes) < drift.changes:
        found = f"the search found {len(recipe.changes)} in {recipe.executions} executions"
        asked, advice = count(drift.changes, "change"), "Ask for fewer, or try another seed"
        raise PreparationError(f"{name} cannot carry {asked}: {found}. {advice}")
    # The search shares a process and a sandbox between executions, which a clean room does not.
    for what, tried in (("the release", ()), (SEALED_RUN, recipe.changes)):
        in_search = runs.of(tried)
        if not (in_search and runs.in_clean_room(tried, what).predictions.agrees_with(in_search, halves.rule)):
            raise PreparationError(f"{what} gives other predictions in a clean room than it did in the search")
    release, whole = runs.release.predictions, runs.in_clean_room(recipe.changes, SEALED_RUN).predictions
    fairness = Fairness(release, len(halves.examples.lines), halves.rule)
    if not all(run is None or fairness.shows(whole, run) for run in runs.without_each(recipe.changes)):
        raise PreparationError(f"{task.name} is refused: one of its changes hides another. Try another seed")
    if fitted(halves, release, whole).comes_near:
        near = "a fit to its examples agrees on half of the judged samples"
        raise PreparationError(f"{task.name} is refused: {near}. Ask for more changes, or try another seed")
    rounding = rounding_of(runs, recipe.changes)
    # If the release is unsteady too, other rounding may only break its ties.
    if not rounding.is_steady and rounding_of(runs, ()).is_steady:
        raise PreparationError(f"{task.name} is refused: its changes make the run hang on rounding. Try another seed")
    return msgspec.structs.replace(recipe, tolerance=rounding.finest_tolerance())


def _published(halves: Halves, shown: Predictions) -> Path:
    """Named by its contents, since a program under Landlock can see the name. An example's id is its line."""
    inputs, values = halves.examples, shown.values()
    width = len(str(len(values)))

    def write(folder: Path) -> None:
        inputs.write(Draw(range(len(values)), [f"e{line:0{width}}" for line in range(1, len(values) + 1)]), folder)
        with (folder / "examples.jsonl").open("wb") as examples:
            for line, value in zip((folder / INPUTS).read_bytes().splitlines(), values, strict=True):
                row = msgspec.json.decode(line)
                row |= {column: f"assets/{PUBLISHED}/{row[column]}" for column in inputs.file_columns}
                examples.write(msgspec.json.encode(row | {"prediction": value}) + b"\n")
        (folder / INPUTS).unlink()

    return cache.entry("assets", cache.key_of(PUBLISHED, cache.sha256_of(inputs.folder / INPUTS), values), write)


def _statement(base: Instance, halves: Halves, recipe: Recipe, rule: AgreementRule) -> str:
    return STATEMENT.format(
        places=count(len(recipe.changes), "place"),
        kinds=KINDS if recipe.generator > 1 else FIRST_KINDS,
        packages=f" and in the installed {', '.join(halves.packages)}" if halves.packages else "",
        examples=len(halves.examples.lines),
        atol=rule.atol,
        rtol=rule.rtol,
        share=100 * rule.max_differing,
        statement=base.public.statement,
    )
