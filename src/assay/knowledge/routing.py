"""Which model does a step, given whose text it will read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from msgspec import structs

from assay.encoding import digest
from assay.errors import MODEL_CAUSES, AssayError, CallError, Cause, ExitCode, InputError
from assay.knowledge.base import KnowledgeBase
from assay.knowledge.pages import Extractor
from assay.knowledge.privacy import Privacy, Route, Secrecy
from assay.models.model import Model
from assay.models.records import Message, ModelInfo, Request, fingerprint
from assay.models.settings import Settings
from assay.verify.loop import Accepted, Question, Refused, decide
from assay.verify.session import Session

T = TypeVar("T")

# Close to the likeliest wording, so that the same text gives much the same knowledge.
SETTINGS = Settings(temperature=0.1, top_k=10)
_ATTEMPTS = 3

Step = Literal["extract", "synthesize", "dossier", "ask"]


class Unreachable(AssayError):
    exit_code = ExitCode.NOTHING_RAN


@dataclass(frozen=True, kw_only=True)
class Choice:
    """The models that flags name. `model` does the work in whichever role no other flag fills."""

    model: str | None = None
    ops: str | None = None
    compiler: str | None = None
    local: str | None = None


@dataclass(frozen=True)
class Worker:
    """A model that has been reached, and may read the text in question."""

    session: Session
    model: Model
    info: ModelInfo
    secrecy: Secrecy

    async def decide(
        self,
        purpose: str,
        prompt: tuple[str, str],
        schema: dict[str, Any],
        verify: Callable[[Any], T],
    ) -> Accepted[T] | Refused:
        """`prompt` is the instructions and the text. Raises CallError if the server fails."""
        request = Request(
            (Message("system", prompt[0]), Message("user", prompt[1])),
            structs.replace(SETTINGS, schema=schema),
            local_only=self.secrecy.local_only,
            may_be_taped=self.secrecy.may_be_taped,
        )
        question = Question[T](
            purpose=purpose,
            model=self.model,
            request=request,
            verify=lambda proposal: verify(proposal.data),
            attempts=_ATTEMPTS,
        )
        decision = await decide(self.session, question)
        if isinstance(decision, Refused) and decision.cause and decision.cause not in MODEL_CAUSES:
            raise CallError(decision.cause, decision.reason)
        return decision

    @property
    def settings(self) -> Settings:
        """What shapes a reply, with the alias's and profile's part. `extra` may hold a secret."""
        merged = SETTINGS.over(self.model.spec.settings)
        return structs.replace(merged, timeout=None, keep_alive=None, extra=None)

    def signature(self, version: str, prompt: object) -> Extractor:
        """The prompt's text is in the fingerprint too, in case its version was left unchanged."""
        extra = self.model.spec.settings.extra
        asked = digest((version, prompt, self.settings, extra))
        return Extractor(
            model=self.model.spec.reference,
            digest=self.info.identity if self.info.verified else None,
            prompt=version,
            fingerprint=fingerprint(self.info.identity, asked),
        )


class Router:
    def __init__(self, session: Session, base: KnowledgeBase, choice: Choice) -> None:
        self.session = session
        self.privacy = Privacy(base.config, base.folder)
        self._choice = choice

    async def worker(self, step: Step, projects: Iterable[str | None], secrecy: Secrecy) -> Worker:
        """Private text goes to the `local` role, which must be on this machine. Nothing else is
        ever tried in its place.
        """
        role: Route = "local" if secrecy.local_only else self._role(step, projects)
        model = self.session.model(getattr(self._choice, role) or self._choice.model, role)
        try:
            info = await model.probe()
        except CallError as error:
            if error.cause is Cause.UNREACHABLE:
                raise Unreachable(error.detail) from None
            raise
        if secrecy.local_only and not info.on_this_machine:
            raise InputError(
                f"The text of the project {', '.join(sorted(secrecy.projects))} must stay on this "
                f"machine, and {model.spec.reference} may not be on it. Nothing was sent. Name a "
                "local model with --local-model or as `local` under [roles], or vouch for an "
                "openai: server with `local = true` in its [models] table."
            )
        return Worker(self.session, model, info, secrecy)

    def _role(self, step: Step, projects: Iterable[str | None]) -> Route:
        if step == "ask":
            return "ops"
        routes = {getattr(self.privacy.project(name), step) for name in projects}
        return "ops" if routes == {"ops"} else "compiler"
