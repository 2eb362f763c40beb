"""The Reader: the claims and their commands, from the README, the notebooks and a paper, before anything has run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from blindrepro.agent.arguments import Refusal
from blindrepro.agent.audit_notes import READER, ReadClaim, ReadCommand, Reading
from blindrepro.agent.events import Notice
from blindrepro.agent.settings import BadSettings
from blindrepro.agent.text import clip, render
from blindrepro.agent.workspace import Workspace
from blindrepro.evals.audit.model.quoting import Footing, footing_of, quoted_claim
from blindrepro.evals.audit.model.team import LOOKING, MOST_LISTED, REPO, Team
from blindrepro.evals.audit.model.texts import NOTEBOOK, texts_of
from blindrepro.evals.audit.records import ModelPlan
from blindrepro.evals.trial.transcript import one_line
from blindrepro.exec import cache
from blindrepro.exec.recording import is_notebook
from blindrepro.exec.sandbox import EnvironmentSpec, Job, Progress, Sandbox
from blindrepro.notebooks import cells_of, joined
from blindrepro.surrogates import without_surrogates
from blindrepro.tasks.assets.laying_out import files_in

MOST_COMMANDS = 3
MOST_DOCUMENT_CHARS = 40_000
MOST_NOTEBOOKS, MOST_STORED_LINES = 30, 4
PAPER = "assets/paper/paper.txt"
_README = re.compile(r"readme|model.?card", re.IGNORECASE)
_SCORE_WORD = re.compile(r"acc|score|error|f1|auc|precision|recall|mse|mae|mape|r2|result", re.IGNORECASE)


@dataclass(frozen=True)
class Claimed:
    typed: str
    """As --claim takes it."""
    quotation: str
    is_stated: bool
    """The repository gives the command, and says that it yields this number."""


@dataclass(frozen=True)
class Command:
    run: str
    claims: tuple[Claimed, ...] = ()


@dataclass
class _Checked:
    commands: list[Command] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)


def paper_text(file: Path) -> str:
    import pypdf

    try:
        if file.suffix.lower() == ".pdf":
            text = "\n".join(page.extract_text() for page in pypdf.PdfReader(file).pages)
        else:
            text = file.read_text("utf-8-sig")
    except (OSError, ValueError, pypdf.errors.PyPdfError, pypdf.errors.DependencyError) as error:
        raise BadSettings(f"--paper: {file} cannot be read as a PDF or as UTF-8 text: {error}") from error
    if not text.strip() or "\0" in text[:2]:
        raise BadSettings(f"--paper: {file} holds no text. If it is a scan, give its text in a file")
    return without_surrogates(text.replace("\0", ""))


def read(
    plan: ModelPlan, root: Path, team: Team, sandbox: Sandbox, did: list[str], progress: Progress
) -> list[Command]:
    """Adds to `did` what was kept and what was dropped."""
    files = files_in(root)
    texts = texts_of(files)
    sources = {f"{REPO}/{name}": text for name, text in texts.items()} | ({PAPER: plan.paper} if plan.paper else {})
    warned: list[Reading] = []

    def send_back_once(reading: Reading) -> None:
        if not warned and (dropped := _checked(reading, sources, files).dropped):
            warned.append(reading)
            raise Refusal("\n".join([*dropped, "Finish again with the whole list. What still fails is dropped."]))

    with cache.scratch_directory() as scratch:
        for name in ("paper", "work"):
            (scratch / name).mkdir()
        (scratch / "paper" / "paper.txt").write_text(plan.paper or "", "utf-8")
        assets = {"repo": root} | ({"paper": scratch / "paper"} if plan.paper else {})
        job = Job((), scratch / "work", sandbox.environment(EnvironmentSpec(), progress), assets)
        workspace = Workspace(sandbox, job, team.emit)
        prompt = _prompt(plan, texts, workspace.tree.listing(REPO, MOST_LISTED))
        reading = team.turn(READER, prompt, workspace, LOOKING, Reading, send_back_once)
    reading = reading or (warned[0] if warned else Reading(commands=[], left_out=""))
    checked = _checked(reading, sources, files)
    did += [*checked.kept, *checked.dropped]
    for line in checked.dropped:
        team.emit(Notice(text=line, warning=True))
    if reading.left_out:
        did.append(f"The Reader says of the rest: {one_line(reading.left_out, 700)}")
    return checked.commands


def _prompt(plan: ModelPlan, texts: Mapping[str, str], listing: str) -> str:
    readmes = [name for name in texts if _README.match(PurePosixPath(name).name)]
    depth = min((name.count("/") for name in readmes), default=0)
    shown = [name for name in readmes if name.count("/") == depth][:2]
    documents = {f"{REPO}/{name}": texts[name] for name in shown} | ({PAPER: plan.paper} if plan.paper else {})
    prints = [
        f"{name}:{number} {one_line(line, 160)}"
        for name, text in texts.items()
        if name.endswith(".py")
        for number, line in enumerate(text.split("\n"), 1)
        if re.search(r"print|\.info\(", line) and _SCORE_WORD.search(line)
    ]
    notebooks = [name for name in texts if name.endswith(NOTEBOOK) and ".ipynb_checkpoints" not in name]
    return without_surrogates(
        render(
            READER,
            most=MOST_COMMANDS,
            network=plan.given.network,
            gpus=plan.given.gpus,
            listing=listing,
            documents={name: clip(text, MOST_DOCUMENT_CHARS) for name, text in documents.items()},
            notebooks={name: _stored_scores(texts[name]) for name in notebooks[:MOST_NOTEBOOKS]},
            prints=prints,
        )
    )


def _stored_scores(notebook: str) -> list[str]:
    outputs = [one for cell in cells_of(notebook) for one in cell.get("outputs") or () if isinstance(one, dict)]
    lines = [line for output in outputs for line in joined(output.get("text")).splitlines()]
    scores = [one_line(line, 120) for line in lines if _SCORE_WORD.search(line) and re.search(r"\d\.\d", line)]
    return [f"({len(outputs)} stored outputs)", *scores[-MOST_STORED_LINES:]]


def _checked(reading: Reading, sources: Mapping[str, str], files: Mapping[str, Path]) -> _Checked:
    checked = _Checked()
    for given in reading.commands:
        try:
            if len(checked.commands) == MOST_COMMANDS:
                raise Refusal(f"an audit takes at most {MOST_COMMANDS} commands")
            checked.commands.append(_command(given, sources, files, checked))
        except Refusal as why:
            checked.dropped.append(f"The command `{one_line(given.run, 200)}` was dropped: {why}.")
    return checked


def _command(given: ReadCommand, sources: Mapping[str, str], files: Mapping[str, Path], checked: _Checked) -> Command:
    run = given.run.strip().removeprefix(f"{REPO}/")
    if not is_notebook(run):
        footing = footing_of(run, (text for name, text in sources.items() if name != PAPER), files)
    elif run not in files:
        raise Refusal("the repository has no such notebook")
    elif given.claims:
        footing = Footing.GUESSED
    else:
        checked.kept.append(f"The Reader chose the notebook {run}, whose stored outputs are the claims.")
        return Command(run)
    claims: dict[str, Claimed] = {}
    for claim in given.claims:
        try:
            typed, has_clear_scale = quoted_claim(claim, _source_of(claim, sources))
        except Refusal as why:
            checked.dropped.append(f"The claim {one_line(f'{claim.metric}={claim.value}', 80)} was dropped: {why}.")
            continue
        claims[typed] = Claimed(typed, claim.quotation, claim.stated and has_clear_scale and footing is Footing.QUOTED)
        place = "the paper" if claim.source == PAPER else claim.source.removeprefix(f"{REPO}/")
        checked.kept.append(f'The Reader took {typed} for `{run}` from {place}: "{one_line(claim.quotation, 300)}"')
    if not claims:
        raise Refusal("it has no claim that holds up")
    return Command(run, tuple(claims.values()))


def _source_of(claim: ReadClaim, sources: Mapping[str, str]) -> str:
    text = sources.get(claim.source, sources.get(f"{REPO}/{claim.source}"))
    if text is None:
        raise Refusal(f"there is no text file {claim.source}")
    if claim.source.endswith(NOTEBOOK):  # it may be quoted as it is read, or as it is stored
        return "\n".join([*(joined(cell.get("source")) for cell in cells_of(text)), text])
    return text
