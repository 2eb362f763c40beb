"""What one MCP server holds: its tasks, its trials and its roots. Each call becomes work in one of their lanes."""

import difflib
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from agent.arguments import Arguments, Refusal
from agent.clipping import clip
from agent.settings import BadSettings
from agent.tools import Tool
from evals.servers.history import History
from evals.servers.mcp_replies import Evaluated, Listed, Started, Submitted, TaskList, ToolReply
from evals.servers.mcp_tools import Address
from evals.servers.roots import TOOLBELT, Roots
from evals.servers.session import Answer, Session, TrialOptions
from evals.servers.tools import ListTasks, StartTrial, Submit
from evals.servers.work import Lane, Turn
from evals.spec import Client
from exec.sandbox import Progress, SandboxError
from tasks.errors import InvalidTask, PreparationError
from tasks.task import Task, catalog_names, load_task
from verify.verdict import BrokenTask

SECONDS_TO_STOP = 1.5
"""How long an exit waits for preparation. A client sends its first signal after about two."""


@dataclass(frozen=True)
class Order:
    """A call that has found its place."""

    lane: Lane
    job: Callable[[Turn], ToolReply]
    trial: str | None = None


@dataclass(frozen=True)
class Setup:
    options: TrialOptions
    tasks: Sequence[str] = ()
    roots: Sequence[Path] = ()
    packages: Sequence[str] = ()
    label: str | None = None
    scripted: bool = False


class Desk:
    def __init__(self, setup: Setup, log: Progress) -> None:
        """`log` reaches the person who runs the server, and not the client."""
        if setup.packages and not setup.roots:
            raise BadSettings("--package is for the environment of --root folders; name one, or drop it")
        own = [load_task(task) for task in setup.tasks]
        self._addresses = {name: name for name in catalog_names()}
        for task in own:
            if self._addresses.setdefault(task.name, task.address) != task.address:
                raise BadSettings(f"two tasks are called {task.name}; change `name` in {task.folder / 'task.yaml'}")
        self.roots = Roots(setup.roots, setup.packages, own, setup.options)
        setup.options.output.mkdir(parents=True, exist_ok=True)
        self.told: set[str | None] = set()
        """The trials whose verdict the client has had."""
        self._setup, self._log = setup, log
        self._listing = Lane()
        self._starting = defaultdict[str, Lane](Lane)
        self._sessions: dict[str, Session] = {}

    def order(self, kind: type[Arguments], sent: dict[str, Any], client: str | None) -> Order:
        """Returns at once. Raises Refusal."""
        if kind is ListTasks:
            ListTasks.read(sent)
            return Order(self._listing, lambda turn: self._list())
        if kind is StartTrial:
            name = self._known(StartTrial.read(sent).task)
            return Order(self._starting[name], partial(self._start, name, client))
        address = Address.read({name: sent.get(name) for name in Address.model_fields})
        own = {name: value for name, value in sent.items() if name not in Address.model_fields}
        if self._is_for_roots(kind, address):
            assert issubclass(kind, Tool)
            return Order(self.roots.lane, lambda turn: _reply(self.roots.call(kind, own, turn), None))
        session = self._session(address.trial, or_ended=kind is Submit)
        job = partial(_submit, session, own) if kind is Submit else partial(_call, session, kind, own)
        return Order(session.lane, job, session.id)

    def close(self) -> None:
        """Stop every command, and give every trial its result."""
        lanes = [*self._starting.values(), self.roots.lane]
        for lane in (*lanes, *(session.lane for session in self._all)):
            lane.cancel()
        endings = [session.lane.start(partial(_abandon, session)) for session in self._all]
        deadline = time.monotonic() + SECONDS_TO_STOP
        for lane in lanes:
            lane.drain(deadline)
        endings += [session.lane.start(partial(_abandon, session)) for session in self._all]  # one may just have begun
        self.roots.close()
        for ending in endings:
            ending.result()

    @property
    def _all(self) -> list[Session]:
        """A copy, since trials are added from other threads."""
        return list(self._sessions.values())

    def _open_trial(self, name: str) -> Session | None:
        address = self._addresses[name]
        return next((session for session in self._all if session.is_open and session.trial.spec.task == address), None)

    def _known(self, name: str) -> str:
        if name.strip() not in self._addresses:
            guess = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name, self._addresses, 1))
            raise Refusal(
                f"There is no task {name!r} in list_tasks.{guess} A folder is served with --task at start-up."
            )
        return name.strip()

    def _is_for_roots(self, kind: type[Arguments], address: Address) -> bool:
        possible = bool(self.roots.assets) and kind in TOOLBELT and not address.trial
        if address.roots and not possible:
            tools = ", ".join(tool.tool_name for tool in TOOLBELT)
            raise Refusal(f"`roots` is for {tools}, without `trial`, on a server that was started with --root.")
        return address.roots or (possible and not any(session.is_open for session in self._all))

    def _session(self, trial: str, *, or_ended: bool) -> Session:
        """A repeated `submit` finds the trial that it ended, and must never end another by mistake."""
        if trial in self._sessions:
            return self._sessions[trial]
        candidates = [session for session in self._all if session.is_open]
        if or_ended:
            candidates += [session for session in self._all if session.submitted and session.id not in self.told]
            candidates = candidates or self._all
        if len(candidates) == 1 and not trial:
            return candidates[0]
        unknown = f"There is no trial {trial[:120]!r} on this server. " if trial else ""
        choice = f"Set `trial` to one of: {', '.join(session.id for session in candidates)}."
        raise Refusal(unknown + (choice if candidates else "No trial is open; call start_trial."))

    def _list(self) -> TaskList:
        tasks = []
        for name in sorted(self._addresses):
            try:
                about = load_task(self._addresses[name]).manifest.about
            except InvalidTask as error:
                self._log(f"{name} is left out of the list: {error}")
                continue
            domain, difficulty = (about.domain, str(about.difficulty)) if about else (None, None)
            trial = session.id if (session := self._open_trial(name)) else None
            tasks.append(Listed(name=name, domain=domain, difficulty=difficulty, open_trial=trial))
        lines = (task.name + (f" ({task.domain}, {task.difficulty})" if task.domain else "") for task in tasks)
        return TaskList(text="\n".join(lines), tasks=tuple(tasks))

    def _start(self, name: str, client: str | None, turn: Turn) -> Started:
        session = self._open_trial(name) or self._new_session(name, client, turn)
        text = f"Trial {session.id}\n\n{session.brief}"
        return Started(text=text, trial=session.id, earlier_trials=_earlier(session))

    def _new_session(self, name: str, client: str | None, turn: Turn) -> Session:
        try:
            task = load_task(self._addresses[name])
            session = Session(task, self._setup.options, self._player(task, client), turn)
        except SandboxError as error:
            raise Refusal(clip(str(error), 4000)) from error
        except (InvalidTask, BrokenTask, PreparationError, OSError) as error:
            self._log(f"{name} could not be prepared: {error}")
            raise Refusal(
                f"{name} could not be prepared. The cause may quote the answer, so it is only in the server's log."
            ) from error
        self._sessions[session.id] = session
        self._log(f"trial started in {session.trial.folder}")
        return session

    def _player(self, task: Task, client: str | None) -> Callable[[], Client]:
        setup, history = self._setup, History(self._setup.options.output, task)
        name = setup.label or client
        return lambda: Client(door="mcp", name=name, earlier_trials=history.count(), scripted=setup.scripted)


def _call(session: Session, kind: type[Arguments], sent: dict[str, Any], turn: Turn) -> ToolReply:
    given = session.call(kind, sent, turn)
    if (feedback := given.feedback) is None:
        return _reply(given, session.id)
    left = session.trial.spec.budget.executions - feedback.number
    return Evaluated(
        text=given.text, trial=session.id, passed=feedback.passed, reason=feedback.reason, executions_left=left
    )


def _submit(session: Session, sent: dict[str, Any], turn: Turn) -> ToolReply:
    if session.is_open and (given := session.call(Submit, sent, turn)).refused:
        return _reply(given, session.id)
    verdict, folder, earlier = session.judge(turn).verdict, str(session.trial.folder), _earlier(session)
    outcome = f"{verdict.status} ({verdict.reason})" if verdict.reason else verdict.status
    text = f"{outcome}: {verdict.message}\nblind: false; earlier trials of this task: {earlier}\nRecord: {folder}"
    return Submitted(text=text, trial=session.id, verdict=verdict, earlier_trials=earlier, folder=folder)


def _abandon(session: Session, turn: Turn) -> None:
    session.abandon()


def _reply(given: Answer, trial: str | None) -> ToolReply:
    return ToolReply(state="refused" if given.refused else "done", text=given.text, trial=trial)


def _earlier(session: Session) -> int:
    player = session.trial.spec.player
    assert isinstance(player, Client)
    return player.earlier_trials
