"""Models, and the ledger that hears of every call to them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from assay.core.config import Config, load_config
from assay.core.encoding import shorten
from assay.core.errors import AssayError, CallError, ExitCode, InputError
from assay.core.observer import Observer
from assay.ledger.database import Ledger
from assay.ledger.journal import Journal
from assay.ledger.records import Usage
from assay.ledger.runs import finish_run, new_run, working_on
from assay.models.model import Model, with_defaults
from assay.models.pool import ModelPool
from assay.models.records import Fault, ModelInfo, Reply, Request, fingerprint, received
from assay.models.tapes.files import FOLDER, Label, TapeMode


def reference_for(config: Config, named: str | None, role: str) -> str:
    """The model that the user named, or else the one in `role`."""
    if chosen := named or config.role(role):
        return chosen
    raise InputError(
        f"No model is named. Pass --model, or set `{role}` under [roles] in assay.toml."
    )


@dataclass(slots=True)
class Session:
    models: ModelPool
    journal: Journal
    name: str = ""  # The run's.
    exit_code: ExitCode = ExitCode.PASSED  # Set it before the session ends.
    spent: Usage = field(default_factory=Usage)  # `attempts` counts calls.

    @property
    def config(self) -> Config:
        return self.models.config

    @property
    def observer(self) -> Observer:
        return self.models.observer

    def model(self, reference: str | None, role: str = "default") -> Model:
        return self.models.get(reference_for(self.config, reference, role))

    async def ask(self, model: Model, request: Request, purpose: str) -> Reply | Fault:
        """One call, in the ledger. For a decision, use `verify.loop.decide`."""
        try:
            identity = (await model.probe()).identity
        except CallError as error:
            identity = ""
            result: Reply | Fault = Fault(error.cause, error.detail)
        else:
            result = await model.ask(request)
        fault = result if isinstance(result, Fault) else None
        reply = received(result)
        self.spent.add(reply.usage)
        answer = reply.text or " ".join(map(str, reply.tool_calls))
        said = f"{fault.cause}: {fault.detail}" if fault else answer
        self.journal.note(
            "call",
            summary=f"{purpose} on {model.spec.reference}: {shorten(said, 300)}",
            purpose=purpose,
            model=model.spec.reference,
            identity=identity,
            fingerprint=fingerprint(identity, with_defaults(request, model.spec).digest()),
            source="tape" if self.models.track and self.models.track.replays else "live",
            request=msgspec.Raw(reply.sent or "null"),
            output=reply.text,
            reasoning=reply.reasoning,
            tool_calls=reply.tool_calls,
            cause=fault and fault.cause,
            usage=reply.usage,
        )
        return result


class Journaled:
    """A model for code that knows of no session, such as a probe. Its calls reach the ledger."""

    def __init__(self, session: Session, model: Model, purpose: str) -> None:
        self.spec = model.spec
        self._session, self._model, self._purpose = session, model, purpose

    async def probe(self) -> ModelInfo:
        return await self._model.probe()

    async def ask(self, request: Request) -> Reply | Fault:
        if request.render_only:  # The server fills in its template, and the model does nothing.
            return await self._model.ask(request)
        return await self._session.ask(self._model, request, self._purpose)

    async def close(self) -> None:
        await self._model.close()


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What every command that calls a model is told: the flags of `cli.flags.session`."""

    observer: Observer = field(default_factory=Observer)
    config: Config = field(default_factory=load_config)
    yes: bool = False
    concurrency: int | None = None
    tape_mode: TapeMode | None = None
    tape: Path | None = None  # By default, tapes/COMMAND.jsonl.


@asynccontextmanager
async def open_session(command: str, setup: Setup, subject: str = "") -> AsyncIterator[Session]:
    """A run in the ledger for a command that is not a suite.

    A recording takes the place of the tape's calls on the same `subject`, and keeps the others.
    """
    from assay.models.tapes.recording import Recorder, Track, open_deck

    config, record = setup.config, new_run(command)
    path = setup.tape or config.root / FOLDER / f"{command.replace(' ', '-')}.jsonl"
    deck = open_deck(path, setup.tape_mode) if setup.tape_mode else None
    pool = ModelPool(config, setup.observer, yes=setup.yes, concurrency=setup.concurrency)
    with Ledger(config.state_dir) as ledger, working_on(ledger, record) as number:
        setup.observer.began(record.name)
        session = Session(
            pool.on_track(Track(deck, Label(subject)) if deck else None),
            Journal(ledger, number),
            record.name,
        )

        def finish(code: ExitCode) -> None:
            finish_run(ledger, record, code)
            # Bad input or an outage must not replace a good recording.
            if not isinstance(deck, Recorder) or code is ExitCode.BAD_INPUT or deck.met_an_outage:
                return
            if deck.save(record.name, passed=not code, keep=lambda _: True):
                setup.observer.notice(f"Recorded {path}.")

        try:
            async with pool:
                yield session
        except AssayError as error:
            finish(error.exit_code)
            raise
        finish(session.exit_code)
