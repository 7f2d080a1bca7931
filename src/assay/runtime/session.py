"""The one session: the models, ledger, tapes, privacy and progress of one piece of work."""

import copy
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec

from assay.core.config import Config, load_config
from assay.core.encoding import shorten
from assay.core.errors import AssayError, CallError, ExitCode, InputError
from assay.core.fingerprints import Origin, fingerprint
from assay.core.observer import Observer
from assay.core.threads import Once, once_in_background
from assay.ledger.database import Ledger
from assay.ledger.journal import Journal
from assay.ledger.moves import follow_project, origin_of
from assay.ledger.queries import CaseKey
from assay.ledger.records import ModelRecord, RunRecord, SampleRecord, Usage
from assay.ledger.runs import finish_run, new_run, working_on
from assay.models.model import Model, WrappedModel, with_defaults
from assay.models.pool import BackendOpener, ModelPool, open_backend
from assay.models.records import Fault, ModelInfo, Reply, Request, received
from assay.models.tapes.files import FOLDER, Label, TapeMode
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.privacy.register import Input, Register
from assay.runtime.sandbox.opening import SandboxOnDemand
from assay.runtime.services import Services
from assay.runtime.workers.pool import Workers

if TYPE_CHECKING:
    from assay.models.embeddings import Embedder
    from assay.models.tapes.recording import OpenTape

PROGRAM = "program"  # The purpose of a call that an observed program made.
PROGRAMS = "programs"  # Under `once`: the endpoint for such programs, if any has needed it.
_SHORTEST_KEY = 12  # Shorter ones are placeholders, and often common words.


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What a session is opened with."""

    observer: Observer = field(default_factory=Observer)
    config: Config = field(default_factory=load_config)
    yes: bool = False
    concurrency: int | None = None
    tape_mode: TapeMode | None = None  # For `open_session`. A suite has a tape of its own.
    tape: Path | None = None  # By default, tapes/COMMAND.jsonl.
    inputs: tuple[Path, ...] = ()  # Files that the work reads. It is as private as they are.
    knowledge: Path | None = None  # The folder of pages, if it is not the usual one.
    opener: BackendOpener = open_backend


class Session:
    """Nothing is contacted, started or written until it is first used."""

    journal: Journal  # These two are there within `running`.
    record: RunRecord

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.observer = setup.observer
        self.models = ModelPool(
            setup.config,
            setup.observer,
            yes=setup.yes,
            concurrency=setup.concurrency,
            opener=setup.opener,
        )
        self.tapes: dict[str, OpenTape] = {}  # By suite.
        self.private = Register(setup.config, setup.knowledge)
        self._confinement = self.private.of(setup.inputs)
        self.check_workers = Workers(min(4, os.cpu_count() or 1))
        self.target_workers = Workers(setup.concurrency or 1, threads=(setup.concurrency or 1) > 1)
        self.services = Services(setup.observer)
        self.sandbox = SandboxOnDemand(setup.config, setup.observer)
        self.embedder = once_in_background(self._load_embedder)
        self.once = Once()  # For what all the branches share, such as trust in a judge.
        self.exit_code = ExitCode.PASSED  # Set it before `open_session` ends.
        self.spent = Usage()  # `attempts` counts calls.
        self._stack = AsyncExitStack()
        self._ledger = cache(lambda: self._stack.enter_context(Ledger(setup.config.state_dir)))

    async def __aenter__(self) -> Self:
        await self._stack.enter_async_context(self.models)
        for each in (self.check_workers, self.target_workers, self.services):
            self._stack.push_async_callback(each.close)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def on_close(self, close: Callable[[], Awaitable[None]]) -> None:
        self._stack.push_async_callback(close)

    @property
    def config(self) -> Config:
        return self.models.config

    @property
    def ledger(self) -> Ledger:
        return self._ledger()

    @cached_property
    def origin(self) -> Origin:
        """For the digest of whatever holds a path."""
        return origin_of(self.config)

    @property
    def name(self) -> str:
        """The run's."""
        return self.record.name

    @contextmanager
    def running(self, record: RunRecord) -> Iterator[None]:
        """Store `record` as unfinished, and write to it from here on."""
        follow_project(self.ledger, self.config.root)
        with working_on(self.ledger, record) as number:
            self.record, self.journal = record, Journal(self.ledger, number)
            yield

    def branch(self, models: ModelPool, journal: Journal) -> Self:
        """The same session, with its calls counted apart and sent another way."""
        branch = copy.copy(self)
        branch.models, branch.journal, branch.spent = models, journal, Usage()
        return branch

    def reading(self, inputs: Iterable[Input]) -> Self:
        """The same session, with every call as private as `inputs` are."""
        return self.confined(self.private.of(inputs))

    def confined(self, confinement: Confinement) -> Self:
        confined = copy.copy(self)
        confined._confinement |= confinement
        return confined

    def for_sample(self, case: CaseKey, sample: SampleRecord) -> Self:
        """For a check or target that calls models: its calls join the sample's trace and tape."""
        # Position 0 is an answer outside any suite, whose calls belong to the run itself.
        within = (sample.position, sample.repeat) if sample.position else ()
        journal = Journal(self.ledger, sample.run, *within)
        return self.branch(self.models_for(case, sample.repeat), journal)

    def models_for(self, case: CaseKey, repeat: int) -> ModelPool:
        """The models, on the tape of the case's suite if it has one."""
        suite, case_id, model, prompt = case
        if suite not in self.tapes:
            return self.models
        from assay.models.tapes.recording import Taping

        label = Label(case_id, prompt or "", model or "", repeat)
        return self.models.with_taping(Taping(self.tapes[suite], label))

    def replays(self, suite: str) -> bool:
        return suite in self.tapes and self.tapes[suite].replays

    def model(self, reference: str | None, role: str = "default") -> Model:
        return self.models.get(reference_for(self.config, reference, role))

    async def identify(self, reference: str, suite: str) -> ModelInfo:
        """What the model's server says of it, or else the suite's tape. Raises CallError."""
        model, tape = self.models.get(reference), self.tapes.get(suite)
        return await (tape.identify(model) if tape else model.probe())

    async def ask(self, model: Model, request: Request, purpose: str) -> Reply | Fault:
        """One call, in the ledger. For a decision, use `loop.decide`."""
        request = self.private.marked(self._confinement.applied_to(request))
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
            source="tape" if self.models.taping and self.models.taping.replays else "live",
            request=msgspec.Raw(reply.sent or "null"),
            output=reply.text,
            reasoning=reply.reasoning,
            tool_calls=reply.tool_calls,
            finish=reply.finish,
            cause=fault and fault.cause,
            detail=fault and fault.detail,
            usage=reply.usage,
        )
        return result

    def without_keys(self, text: str) -> str:
        """A user's program inherits the models' keys, and may print one."""
        for key in self._keys():
            text = text.replace(key, "[redacted]")
        return text

    def with_keys(self, text: str) -> str:
        """The reverse, so that a ban on keys can fail. Never store or send the result."""
        keys = "[redacted]" in text and " ".join(self._keys())
        return text.replace("[redacted]", keys) if keys else text

    def _keys(self) -> list[str]:
        keys = (os.environ.get(name, "").strip() for name in self._key_names())
        return [key for key in keys if len(key) >= _SHORTEST_KEY]

    def _key_names(self) -> set[str]:
        names = {alias.key_env for alias in self.config.aliases.values() if alias.key_env}
        return names | {"OPENAI_API_KEY", "OLLAMA_API_KEY"}

    def key_variables(self) -> list[str]:
        """Those of the environment that hold a model's key, under whatever name."""
        names, keys = self._key_names(), self._keys()
        held = os.environ.items()
        return [name for name, value in held if name in names or any(key in value for key in keys)]

    def _load_embedder(self) -> "Embedder":
        from assay.models.embeddings import open_embedder

        return open_embedder(self.observer, yes=self.setup.yes)


def reference_for(config: Config, named: str | None, role: str) -> str:
    """The model that the user named, or else the one in `role`."""
    if chosen := named or config.role(role):
        return chosen
    raise InputError(
        f"No model is named. Pass --model, or set `{role}` under [roles] in assay.toml."
    )


def model_record(info: ModelInfo) -> ModelRecord:
    """What a run keeps of a model."""
    return msgspec.convert(info, ModelRecord, from_attributes=True)


class Journaled(WrappedModel):
    """A model for code that knows of no session, such as a probe. Its calls reach the ledger."""

    def __init__(self, session: Session, model: Model, purpose: str) -> None:
        super().__init__(model)
        self._session, self._purpose = session, purpose

    async def ask(self, request: Request) -> Reply | Fault:
        if request.render_only:  # The server fills in its template, and the model does nothing.
            return await self._model.ask(request)
        return await self._session.ask(self._model, request, self._purpose)


@asynccontextmanager
async def open_session(command: str, setup: Setup, subject: str = "") -> AsyncIterator[Session]:
    """A session with its run begun, for work that has no cases.

    A recording takes the place of the tape's calls on the same `subject`, and keeps the others.
    """
    from assay.models.tapes.recording import Recorder, Taping, open_tape

    path = setup.tape or setup.config.root / FOLDER / f"{command.replace(' ', '-')}.jsonl"
    tape = open_tape(path, setup.tape_mode) if setup.tape_mode else None

    def finish(code: ExitCode) -> None:
        finish_run(session.ledger, session.record, code)
        # Bad input or an outage must not replace a good recording.
        if not isinstance(tape, Recorder) or code is ExitCode.BAD_INPUT or tape.met_an_outage:
            return
        if tape.save(session.name, passed=not code, keep=lambda _: True):
            setup.observer.notice(f"Recorded {path}.")

    async with Session(setup) as session:
        with session.running(new_run(command)):
            setup.observer.began(session.name)
            session.models = session.models.with_taping(
                Taping(tape, Label(subject)) if tape else None
            )
            try:
                yield session
            except AssayError as error:
                finish(error.exit_code)
                raise
            finish(session.exit_code)
