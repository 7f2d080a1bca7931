"""Starting and stopping `assay serve`."""

import asyncio
import os
import re
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from assay.api.arguments import Concurrency, errors_explained, public, setup_of
from assay.api.results import RunResult
from assay.core.errors import CallError, Cause, InputError, LedgerError
from assay.core.observer import Observer
from assay.core.threads import BackgroundLoop
from assay.evals.formats.skills import load_skill
from assay.evals.results.run import StoredRun
from assay.integrations.serving.traffic import Traffic
from assay.ledger.runs import SERVE, finish_run, new_run
from assay.models.model import Model
from assay.models.references import is_loopback, require_url
from assay.runtime.endpoint.server import RecordingEndpoint, url_of, variables_for
from assay.runtime.session import Session, Setup
from assay.skills.asking import skill_files

KEY_VARIABLE = "ASSAY_SERVE_KEY"
DEFAULT_PORT = 8484

_KEY = re.compile(r"[A-Za-z0-9._~+=-]{12,}")  # It must be able to stand in a URL.
# The application has set its own pace, and the model's server has a queue of its own.
_CALLS_AT_ONCE = 256


class Server:
    """What `assay.serve` gives. It answers in the background until it is closed."""

    url: str
    run: str  # The name of the run that holds its traffic.
    skills: list[str]

    def __init__(self, setup: Setup, model: str | None, host: str, port: int, key: str) -> None:
        self._key = key
        self._loop: BackgroundLoop | None = BackgroundLoop()
        self._stack = self._loop.held
        self._failure: Future[None] = Future()
        self._session = Session(setup)
        try:
            self._loop.wait_for(self._start(model, host, port))
        except BaseException:
            self.close()
            raise

    @property
    def environment(self) -> dict[str, str]:
        """The variables that lead a program here."""
        return variables_for(self.url, self._key)

    @property
    def result(self) -> RunResult:
        """The traffic so far."""
        return RunResult(self._session.config.state_dir, self._session.record)

    def wait(self, seconds: float | None = None) -> None:
        """Or until Ctrl-C. Raises what keeps the server from recording, such as a full disk."""
        if wait([self._failure], seconds).done:
            with errors_explained(()):
                self._failure.result()

    def close(self) -> None:
        loop, self._loop = self._loop, None
        if loop:
            with errors_explained(()):
                loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _start(self, reference: str | None, host: str, port: int) -> None:
        session = await self._stack.enter_async_context(self._session)
        skills = _skills(session)
        reference = reference or session.config.role("default")
        model = session.model(reference) if reference or not skills else None
        endpoint = RecordingEndpoint(self._fail)
        self._stack.push_async_callback(endpoint.close)
        if model:
            await _require_model(model, session, port)
        try:
            await endpoint.listen(host, port)
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            advice = "Choose another with --host or --port."
            raise InputError(f"Cannot listen at {url_of(host, port)}: {reason}. {advice}") from None
        self._stack.enter_context(session.running(new_run(SERVE)))
        traffic = Traffic(session, model, skills, is_local=is_loopback(endpoint.url))
        self._stack.push_async_callback(self._finish, endpoint, traffic)
        endpoint.admit(self._key, traffic)
        self.url, self.run, self.skills = endpoint.url, session.name, list(skills)

    def _fail(self, error: Exception) -> None:
        """Only what keeps every call from being recorded ends the server."""
        if not isinstance(error, LedgerError):
            self._session.observer.notice(f"A call failed in Assay: {error!r}")
        elif not self._failure.done():
            self._failure.set_exception(error)

    async def _finish(self, endpoint: RecordingEndpoint, traffic: Traffic) -> None:
        await endpoint.close()
        await asyncio.sleep(0)  # The calls that this cancelled are stored.
        await traffic.close()
        if not self._failure.done():
            session = self._session
            summary = StoredRun(session.config.state_dir, session.record).summary
            finish_run(session.ledger, session.record, summary.exit_code())


async def _require_model(model: Model, session: Session, port: int) -> None:
    """A server that is down may yet come up. Anything else is a mistake to be told of now."""
    spec = model.spec
    if spec.provider in ("openai", "ollama"):
        url = require_url(spec)
        if is_loopback(url) and urlsplit(url).port == port:
            raise InputError(
                f"{spec.reference} is at port {port}, where this server would listen. Set "
                "OPENAI_BASE_URL or OLLAMA_HOST to the model's own server here, or use --port."
            )
    try:
        await model.probe()
    except CallError as error:
        if error.cause is not Cause.UNREACHABLE:
            raise
        session.observer.notice(f"{error.detail} Calls will fail until it is up.")


def _skills(session: Session) -> dict[str, Path]:
    skills: dict[str, Path] = {}
    for path in skill_files(session.config.root):
        try:
            skills.setdefault(load_skill(path, session.config.root).name, path.absolute())
        except InputError as error:
            session.observer.notice(f"A skill is left out. {error}")
    return skills


@public
def serve(
    model: str | None = None,
    *,
    host: str = "127.0.0.1",
    port: Annotated[int, range(65536)] = DEFAULT_PORT,
    key: str | None = None,
    concurrency: Concurrency | None = None,
    yes: bool = False,
    observer: Observer | None = None,
) -> Server:
    """Answer programs with `model` and the skills in skills/, and record each call.

    Port 0 is any that is free. Clients must send `key`, by default that in ASSAY_SERVE_KEY.
    """
    key = (os.environ.get(KEY_VARIABLE, "") if key is None else key).strip()
    if key and not _KEY.fullmatch(key):
        raise InputError(
            "The key needs at least 12 letters, digits, dots or dashes, and no others."
        )
    if not (key or is_loopback(url_of(host.strip("[]"), port))):
        raise InputError(
            f"Other machines could call {host!r}, so the server needs a key. Set {KEY_VARIABLE} "
            "to a long random one, and give it to your clients."
        )
    setup = setup_of({"observer": observer, "yes": yes})
    setup = replace(setup, concurrency=concurrency or _CALLS_AT_ONCE)
    return Server(setup, model, host.strip("[]"), port, key)
