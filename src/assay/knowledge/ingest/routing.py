"""Which model does a step, given whose text it will read."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeVar

from msgspec import structs

from assay.core.config import Route
from assay.core.errors import MODEL_CAUSES, AssayError, CallError, Cause, ExitCode, InputError
from assay.core.pages.record import Extractor
from assay.knowledge.ingest.checking import StatementChecker
from assay.knowledge.ingest.extraction.prompt import SETTINGS
from assay.knowledge.ingest.vetting import signature
from assay.knowledge.store.base import KnowledgeBase
from assay.models.model import Model
from assay.models.records import Message, ModelInfo, Request, as_turns
from assay.runtime.loop import Accepted, Question, Refused, decide
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.privacy.projects import Privacy
from assay.runtime.session import Session

T = TypeVar("T")

_ATTEMPTS = 3

Step = Literal["extract", "synthesize", "dossier", "ask"]


class Unreachable(AssayError):
    exit_code = ExitCode.NOTHING_RAN


@dataclass(frozen=True, kw_only=True)
class ModelsByRole:
    """The models that flags name. `model` does the work in whichever role no other flag fills."""

    model: str | None = None
    ops: str | None = None
    compiler: str | None = None
    local: str | None = None


@dataclass(frozen=True)
class RoutedModel:
    """A model that has been reached, and may read the text in question."""

    session: Session
    model: Model
    info: ModelInfo
    confinement: Confinement

    @classmethod
    async def reach(cls, session: Session, model: Model, confinement: Confinement) -> Self:
        """Private text needs a model on this machine. No other is ever tried in its place."""
        try:
            info = await model.probe()
        except CallError as error:
            if error.cause is Cause.UNREACHABLE:
                raise Unreachable(error.detail) from None
            raise
        if confinement.local_only and not info.on_this_machine:
            raise InputError(
                f"The text of the project {', '.join(sorted(confinement.projects))} must stay on "
                f"this machine, and {model.spec.reference} may not be on it. Nothing was sent. "
                "Name a model on this machine, as `local` under [roles] or by a flag, or vouch for "
                "an openai: server with `local = true` in its [models] table."
            )
        return cls(session, model, info, confinement)

    @property
    def checker(self) -> StatementChecker:
        return StatementChecker(self.session, self.confinement)

    async def decide(
        self,
        purpose: str,
        prompt: tuple[str, str],
        schema: dict[str, Any],
        verify: Callable[[Any], Awaitable[T]],
        examples: Sequence[tuple[str, str]] = (),
    ) -> Accepted[T] | Refused:
        """`prompt` is the instructions and the text. Raises CallError if the server fails."""
        request = Request(
            (Message("system", prompt[0]), *as_turns(examples), Message("user", prompt[1])),
            structs.replace(SETTINGS, schema=schema),
        )
        question = Question[T](
            purpose=purpose,
            model=self.model,
            request=self.confinement.applied_to(request),
            verify=lambda proposal: verify(proposal.data),
            attempts=_ATTEMPTS,
        )
        decision = await decide(self.session, question)
        if isinstance(decision, Refused) and decision.cause and decision.cause not in MODEL_CAUSES:
            raise CallError(decision.cause, decision.reason)
        return decision

    def signature(self, version: str, prompt: object) -> Extractor:
        return signature(self.model.spec, self.info, version, prompt)


class Router:
    def __init__(self, session: Session, base: KnowledgeBase, choice: ModelsByRole) -> None:
        self.session = session
        self.privacy = Privacy(base.config, base.folder)
        self._choice = choice

    async def route(
        self, step: Step, projects: Iterable[str | None], confinement: Confinement
    ) -> RoutedModel:
        """Private text goes to the `local` role."""
        role = self._role(step, projects, confinement)
        model = self.session.model(self._named(role), role)
        return await RoutedModel.reach(self.session, model, confinement)

    def has_model(
        self, step: Step, projects: Iterable[str | None], confinement: Confinement
    ) -> bool:
        return self._named(self._role(step, projects, confinement)) is not None

    def _named(self, role: Route) -> str | None:
        return getattr(self._choice, role) or self._choice.model or self.session.config.role(role)

    def _role(self, step: Step, projects: Iterable[str | None], confinement: Confinement) -> Route:
        if confinement.local_only:
            return "local"
        if step == "ask":
            return "ops"
        routes = {getattr(self.privacy.project(name), step) for name in projects}
        return "ops" if routes == {"ops"} else "compiler"
