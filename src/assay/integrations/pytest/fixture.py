"""The `assay` fixture: a model in an ordinary test."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Unpack

import pytest

from assay.api.model import CallSettings, PromptLike, request_of
from assay.core.encoding import digest, shorten
from assay.core.errors import Cause, ExitCode
from assay.core.files.place import Place
from assay.core.threads import BackgroundLoop
from assay.core.views.remedies import REMEDIES
from assay.integrations.pytest.options import in_pytests_words, read_flags, without_traceback
from assay.models.pool import ModelPool
from assay.models.records import Fault, Reply, Request, Tool
from assay.models.references import resolve
from assay.models.tapes.files import FOLDER, Label
from assay.models.tapes.recording import OpenTape, Recorder, Taping, open_tape
from assay.runtime.session import Session, open_session


class Runtime:
    """What a session's tests share: loaded models, a run in the ledger, and a loop for both."""

    def __init__(self, config: pytest.Config, loop: BackgroundLoop) -> None:
        self.setup, self.selection = read_flags(config)
        self.outcomes: dict[str, str] = {}  # Of each test whose body has ended.
        self.reached: set[tuple[str, str]] = set()
        self.loop = loop
        self._pools: dict[str, ModelPool] = {}
        opening = open_session("pytest", self.setup)
        self.session = loop.wait_for(loop.held.enter_async_context(opening))
        loop.held.callback(self._settle)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self.outcomes[report.nodeid] = (
                "failed" if hasattr(report, "wasxfail") else report.outcome
            )

    async def ask(
        self, reference: str, url: str, request: Request, taping: Taping | None, test: str
    ) -> Reply | Fault:
        # A test may point a reference at a server of its own, so each address has its own pool.
        if url not in self._pools:
            fresh = await self.loop.held.enter_async_context(Session(self.setup))
            self._pools[url] = fresh.models
        session = self.session.branch(self._pools[url].with_taping(taping), self.session.journal)
        return await session.ask(session.model(reference), request, test)

    def _settle(self) -> None:
        if not (self.reached or self.session.exit_code):
            self.session.exit_code = ExitCode.NOTHING_RAN


@contextmanager
def open_runtime(config: pytest.Config) -> Iterator[Runtime]:
    loop = BackgroundLoop()  # So that a test that has a running loop of its own can ask too.
    loop.held.push_async_callback(lambda: asyncio.get_running_loop().shutdown_default_executor())
    try:
        with without_traceback():
            runtime = Runtime(config, loop)
        config.pluginmanager.register(runtime)
        yield runtime
        config.pluginmanager.unregister(runtime)
    finally:
        loop.close()


class Assay:
    """The fixture. `@pytest.mark.assay(model=..., temperature=...)` gives it defaults."""

    def __init__(self, request: pytest.FixtureRequest, runtime: Runtime) -> None:
        self._test: pytest.Item = request.node
        self._runtime = runtime
        self._defaults: dict[str, Any] = {}
        for marker in reversed(list(self._test.iter_markers("assay"))):
            self._defaults |= dict(zip(["model"], marker.args, strict=False)) | {**marker.kwargs}
        self._marked: str | None = self._defaults.pop("model", None)
        self._chosen = getattr(request, "param", next(iter(runtime.selection.models), None))
        self._tape: OpenTape | None = None
        self._asked: set[str] = set()

    @property
    def model(self) -> str:
        """From --assay-model, else the marker, else the role `default`."""
        if model := self._chosen or self._marked or self._runtime.setup.config.role("default"):
            return model
        pytest.fail(
            "No model is named. Pass --assay-model, add @pytest.mark.assay(model=...), or set "
            "`default` under [roles] in assay.toml.",
            pytrace=False,
        )

    def ask(
        self,
        prompt: PromptLike,
        *,
        system: str | None = None,
        model: str | None = None,
        tools: Sequence[Tool] = (),
        **settings: Unpack[CallSettings],
    ) -> Reply:
        """A reply that is proven whole. A broken call fails the test; with no server, it skips."""
        __tracebackhide__ = True
        runtime, reference = self._runtime, model or self.model
        self._asked.add(reference)
        with without_traceback():
            place = Place(self._test.path, (), (self._test.location[1] or 0) + 1)
            request = request_of(prompt, system, tools, self._defaults | {**settings}, place)
            url = resolve(reference, runtime.setup.config).url
            taping = self._taping(reference)
            result = runtime.loop.wait_for(
                runtime.ask(reference, url, request, taping, self._test.nodeid)
            )
        if isinstance(result, Reply):
            runtime.reached.add((reference, url))
            return result
        problem = f"{result.cause}: {result.detail}"
        is_absent = result.cause is Cause.UNREACHABLE and (reference, url) not in runtime.reached
        may_skip = not (self._test.config.getoption("assay_require_server") or self._replays)
        if is_absent and may_skip:
            pytest.skip(in_pytests_words(problem))
        got = [f"got: {shorten(result.partial.text, 300)}"] if result.partial.text else []
        pytest.fail(
            in_pytests_words("\n".join([problem, *got, f"to do: {REMEDIES[result.cause]}"]))
        )

    @property
    def _replays(self) -> bool:
        return self._runtime.selection.tape == "replay"

    def _taping(self, reference: str) -> Taping | None:
        if not (mode := self._runtime.selection.tape):
            return None
        self._tape = self._tape or open_tape(self._tape_path(), mode)
        return Taping(self._tape, Label(model=reference))

    def _tape_path(self) -> Path:
        """A tape for each test, so that no two of xdist's workers write the same file."""
        name = f"{self._test.path.stem}.{self._test.nodeid.partition('::')[2].replace('::', '.')}"
        name = re.sub(r"@[^\[\]]*$", "", name)  # The group that `--dist loadgroup` appends.
        if not re.fullmatch(r"[A-Za-z0-9_.]{1,120}", name):
            name = f"{re.sub(r'[^A-Za-z0-9_.]+', '-', name)[:100].strip('-')}-{digest(name)[:8]}"
        return self._test.path.parent / FOLDER / f"{name}.jsonl"

    def save_tape(self) -> None:
        """A test that was skipped or interrupted part of the way leaves its tape as it was."""
        outcome = self._runtime.outcomes.get(self._test.nodeid)
        if outcome == "failed":
            self._runtime.session.exit_code = ExitCode.FAILED
        if isinstance(self._tape, Recorder) and outcome in ("passed", "failed"):
            with without_traceback():
                self._tape.save(
                    self._runtime.session.name,
                    passed=outcome == "passed",
                    keep=lambda label: label.model not in self._asked,
                )
