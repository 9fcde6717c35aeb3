"""One open page: what has been done in it, and the sections of data that each command sends back."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import Any

from csnc.analysis.families import Families, cluster
from csnc.api.problem import Problem, Result
from csnc.base.diagnostics import Diagnostic, ProblemError, listing
from csnc.explore.answers import Answer
from csnc.explore.edits import Edits, checked_pin, free_params, label_of
from csnc.explore.experiment import Experiment, Setup
from csnc.explore.searches import Job, Searches, Sections
from csnc.explore.watched import Compiled, WatchedFile
from csnc.solve.methods import SETTLING
from csnc.solve.outcome import Solution
from csnc.views.figures.levels import sketch
from csnc.views.web.entries import MOST_LIVE, Entries
from csnc.views.web.graph_data import GraphView
from csnc.views.web.problem_data import error_data, problem_data, source_data
from csnc.views.web.state_data import States
from csnc.views.web.surroundings import surroundings

LOOK_SECONDS = 0.2  # Between looks at the file.
MOST_UNDONE = 50  # Each holds a compiled problem.
COMMANDS = ("pin", "param", "undo", "solve", "stop", "cluster", "gather", "focus", "settle", "step", "touch", "release")


@dataclass
class Version:
    """The file's problem as `loaded`, then `unpinned` with the params of the `edits`, and then with their pins too.

    `before` is the last valid answer of an earlier version.
    """

    loaded: Problem
    edits: Edits
    unpinned: Problem
    problem: Problem
    before: Solution | None = None
    answer: Answer | None = None

    @property
    def last_valid(self) -> Solution | None:
        return self.answer.result.best if self.answer and self.answer.result.best.valid else self.before


class Session:
    """Commands run in order on one thread, and a search on another, which hands what it finds to the first."""

    def __init__(self, file: WatchedFile, seed: int, send: Callable[[Sections], None]) -> None:
        self._file, self._seed, self._send = file, seed, send
        self._jobs: SimpleQueue[Job] = SimpleQueue()
        self._is_closed = False
        self._searches = Searches(self._jobs.put)
        self._earlier: list[Version] = []
        self._focus: str | None = None
        self._vigilance: float | None = None
        self._families: Families | None = None
        self._experiment: Experiment | None = None
        self._thread = Thread(target=self._work, name="csnc session", daemon=True)
        self._thread.start()

    def submit(self, number: int, command: str, details: dict[str, Any]) -> None:
        self._jobs.put(lambda: _guarded(partial(self._obey, command, details)) | {"done": number})

    def close(self) -> None:
        self._is_closed = True
        self._searches.stop()

    def wait(self, seconds: float) -> None:
        """For its threads to end, once it is closed."""
        deadline = monotonic() + seconds
        for thread in (self._thread, *self._searches.threads):
            thread.join(max(0, deadline - monotonic()))

    def _work(self) -> None:
        self._send(_guarded(self._open))
        looked = monotonic()
        while not self._is_closed:
            with suppress(Empty):
                self._send(_guarded(self._jobs.get(timeout=LOOK_SECONDS)))
            if monotonic() > looked + LOOK_SECONDS:
                self._send(_guarded(self._follow_file))
                looked = monotonic()
        self._searches.cancel()

    def _obey(self, command: str, details: dict[str, Any]) -> Sections:
        try:
            action: Callable[..., Sections] = {name: getattr(self, name) for name in COMMANDS}[command]
            signature(action).bind(**details)
        except (KeyError, TypeError):
            raise ProblemError(f"the command {command!r} is not understood") from None
        return action(**details)

    # The file, and changes by hand

    def _open(self) -> Sections:
        self._compiled: Compiled = self._file.latest()
        problem = self._compiled.problem
        self._version = Version(problem, Edits(), problem, problem)
        opens = "settling" if problem.method.name in SETTLING else "solutions"
        return self._enter(self._version, is_redrawn=True) | self._error(self._compiled.error) | {"opens": opens}

    def _follow_file(self) -> Sections:
        if (latest := self._file.latest()) is self._compiled:
            return {}
        self._compiled = latest
        if latest.error:
            return self._error(latest.error)
        try:
            return self._edit(latest.problem, self._version.edits) | self._error(None)
        except ProblemError as error:
            return self._error(error.diagnostic)

    def _error(self, error: Diagnostic | None) -> Sections:
        return {"error": error and error_data(error)}

    def _edit(self, loaded: Problem, edits: Edits) -> Sections:
        """Nothing changes unless the problem compiles."""
        old = self._version
        is_redrawn = loaded is not old.loaded or edits.params != old.edits.params
        unpinned = edits.with_params(loaded) if is_redrawn else old.unpinned
        gone = [name for name in edits.pins if not unpinned.network.has_label(name)]
        edits = replace(edits, pins={name: value for name, value in edits.pins.items() if name not in gone})
        version = Version(loaded, edits, unpinned, edits.with_pins(unpinned), old.last_valid)
        notice = {"notice": f"No longer in the problem, and so unpinned: {listing(gone)}"} if gone else {}
        return self._enter(version, is_redrawn=is_redrawn) | notice

    def _edit_by_hand(self, edits: Edits) -> Sections:
        old = self._version
        sections = self._edit(self._compiled.problem, edits)
        self._earlier = [*self._earlier[1 - MOST_UNDONE :], old]
        return sections | self._edits() | self._error(self._compiled.error)

    def _enter(self, version: Version, *, is_redrawn: bool) -> Sections:
        self._searches.cancel()
        self._version, self._families = version, None
        sections: Sections = {"source": source_data(version.problem.network), "families": None, "search": None}
        if is_redrawn:
            sections |= self._draw(self._focus)
            sections |= {"problem": problem_data(version.unpinned.network, self._states.entries), "answer": None}
        if version.answer:
            sections["answer"] = version.answer.data(self._states)
        else:
            sections |= self._search(version.before)
        try:
            self._experiment = self._experiment and self._experiment.on(version.problem)
        except ProblemError as error:
            self._experiment, sections["notice"] = None, _message(error)
        return sections | self._edits() | self._run(whole=True)

    def _edits(self) -> Sections:
        return {"edits": self._version.edits.data(self._version.unpinned.network) | {"canUndo": bool(self._earlier)}}

    def pin(self, pins: list[tuple[str, float | None]]) -> Sections:
        """A value of None unpins."""
        edits, network = self._version.edits, self._version.unpinned.network
        given = {name: None if value is None else checked_pin(network, name, value) for name, value in pins}
        kept = {name: value for name, value in {**edits.pins, **given}.items() if value is not None}
        return self._edit_by_hand(replace(edits, pins=kept))

    def param(self, name: str, value: str | None) -> Sections:
        """A value of None goes back to the file's."""
        edits = self._version.edits
        if name not in free_params(self._compiled.problem.network):
            raise ProblemError(f"there is no param {name!r} that the page may set")
        kept = {key: str(own) for key, own in {**edits.params, name: value}.items() if own is not None}
        return self._edit_by_hand(replace(edits, params=kept))

    def undo(self) -> Sections:
        if not self._earlier:
            return {}
        version = self._earlier.pop()
        if version.loaded is not self._compiled.problem:
            return self._edit(self._compiled.problem, version.edits) | self._error(self._compiled.error)
        return self._enter(version, is_redrawn=version.unpinned is not self._version.unpinned)

    # The graph

    def _draw(self, focus: str | None) -> Sections:
        """Pins are left out of it, so that they move nothing."""
        network = self._version.unpinned.network
        focus = focus if focus is not None and network.has_label(focus) else None
        drawn = sketch(network) if focus is None else surroundings(network, label_of(network, focus))
        entries = Entries.of(network, MOST_LIVE)
        self._states, self._focus = States(GraphView(network, drawn, entries), entries), focus
        return {"graph": self._states.graph.data() | {"focus": focus}}

    def focus(self, name: str | None) -> Sections:
        if name is not None:
            label_of(self._version.unpinned.network, name)
        return self._draw(name) | self._answer() | self._run(whole=True)

    # Solving

    def _search(self, start: Solution | None, **options: Any) -> Sections:
        version = self._version

        def ended(found: Result | Exception) -> Sections:
            if isinstance(found, Exception):
                return {"search": None, "notice": _message(found)} | self._answer()
            version.answer, self._families = Answer(found, start if start is version.before else None), None
            return {"search": None} | self._answer()

        return self._searches.begin(version.problem, start, ended, seed=self._seed, **options)

    def _answer(self) -> Sections:
        answer = self._version.answer
        return {"answer": answer and answer.data(self._states)} | self._sorted()

    def solve(self, seconds: float) -> Sections:
        self._seed += 1  # The same seed would go over the same ground.
        return self._search(self._version.last_valid, time=seconds)

    def gather(self) -> Sections:
        return self._search(self._version.last_valid, cluster=True)

    def stop(self) -> Sections:
        self._searches.stop()
        return {}

    def cluster(self, vigilance: float | None = None) -> Sections:
        if answer := self._version.answer:
            vigilance = self._vigilance if vigilance is None else vigilance
            self._families = cluster(answer.result.network, answer.result.solutions, vigilance, None)
            self._vigilance = vigilance
        return self._sorted()

    def _sorted(self) -> Sections:
        if self._families is None or self._version.answer is None:
            return {"families": None}
        return {"families": self._states.families(self._families, self._version.answer.result.runs)}

    # Settling

    def _run(self, *, whole: bool = False) -> Sections:
        return {"run": self._experiment and self._experiment.data(self._states, whole=whole)}

    def _running(self) -> Experiment:
        self._experiment = self._experiment or Experiment(self._version.problem, Setup(self._seed), [])
        return self._experiment

    def settle(
        self, rule: str | None = None, options: dict[str, Any] | None = None, seed: int | None = None
    ) -> Sections:
        """Starts the run again."""
        old = self._running()
        self._experiment = old.restarted(old.setup.changed(rule, options or {}, seed))
        return self._run()

    def step(self) -> Sections:
        self._running().step()
        return self._run()

    def touch(self, name: str, how: str, amount: float = 1) -> Sections:
        self._running().touch(name, how, amount)
        return self._run()

    def release(self, name: str | None = None) -> Sections:
        self._running().release(name)
        return self._run()


def _message(error: Exception) -> str:
    if isinstance(error, ProblemError):
        return "\n".join([error.diagnostic.message, *error.diagnostic.notes])
    logging.getLogger("csnc").error("the explorer failed", exc_info=error)
    return f"That failed: {error!r}"


def _guarded(job: Job) -> Sections:
    """One failure must not end the page's session."""
    try:
        return job()
    except Exception as error:
        return {"notice": _message(error)}
