"""What every target is."""

import time
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
from msgspec import Struct

from assay.core.encoding import digest
from assay.core.errors import CallError
from assay.core.files.place import Place
from assay.core.templates.rendering import Variables
from assay.evals.folder import Folder
from assay.evals.rendered import RenderedCase
from assay.evals.targets.shape import AnswerShape
from assay.ledger.records import CheckResult, SampleRecord, Usage
from assay.models.proof.replies import prove
from assay.models.records import Fault, Reply, Request
from assay.runtime.session import Session

DEFAULT_SECONDS = 240.0


class Target(Struct, frozen=True):
    """Subclass it with `tag="name"`, the key that selects it under `target:`."""

    concurrency: ClassVar[int] = 4
    uses_model: ClassVar[bool] = False  # If so, each of the case's models gets a job.

    @classmethod
    def read(cls, written: dict[str, Any], inputs: Variables, place: Place, folder: Folder) -> Self:
        """Build the target for one case. `inputs` are its variables, and its `prompt` if any."""
        raise NotImplementedError

    def require_ready(self, place: Place) -> None:
        """Refuse now what a live call would lack. A replay needs none of it."""

    async def ask(self, job: RenderedCase, sample: SampleRecord, session: Session) -> Reply | Fault:
        """The answer. It may also leave in `sample.evidence` what its own checks will read."""
        raise NotImplementedError

    @property
    def needs_judge(self) -> bool:
        """If so, `job.judge` names one."""
        return False

    @property
    def workspace(self) -> Path | None:
        """A folder whose files the target may show to the model."""
        return None

    @property
    def is_local(self) -> bool:
        """Whether it is a callable of this process, which no fingerprint covers."""
        return False

    def credentials(self) -> list[str]:
        """Secrets that it sends. A variable that went into one is not stored."""
        return []

    def secrets(self) -> list[str]:
        """Those that it redacts from its answers, in case they come back."""
        return []

    def objection(self, sample: SampleRecord) -> CheckResult | None:
        """A failure, if the target itself found its answer wanting."""
        return None

    def was_never_reached(self, session: Session) -> bool:
        return False

    @property
    def version_source(self) -> str | None:
        """Where the target tells which build of it is running."""
        return None

    async def compare_version(self, session: Session) -> str | None:
        """A warning, if the build that is running is not the one that is checked out."""
        return None

    def running_version(self, session: Session) -> str | None:
        return session.services.versions.get(self.version_source or "")


class OutsideTarget(Target, frozen=True, kw_only=True, omit_defaults=True):
    """A program of the user's, which gives text. A tape holds that text in its place."""

    shape: AnswerShape | None = None

    def shown(self) -> str:
        """What is sent, as JSON for the ledger and tapes. It holds no credential."""
        raise NotImplementedError

    def code_digest(self, session: Session) -> str:
        """A tape stands only for the code that it recorded. Empty if the code cannot be read."""
        return ""

    async def produce(self, seconds: float, session: Session, usage: Usage) -> str:
        """The answer's text. Raises CallError."""
        raise NotImplementedError

    async def ask(self, job: RenderedCase, sample: SampleRecord, session: Session) -> Reply | Fault:
        request = job.request.seeded(sample.seed)
        if taping := session.models_for(job.key, sample.repeat).taping:
            about = msgspec.Raw(self.shown())
            return await taping.answer(
                "target",
                request,
                lambda: self._call(request, session),
                about,
                self.code_digest(session) + (digest(self.shape) if self.shape else ""),
            )
        return await self._call(request, session)

    async def _call(self, request: Request, session: Session) -> Reply | Fault:
        reply = Reply(usage=Usage(attempts=1), sent=self.shown())
        started = time.perf_counter()
        try:
            seconds = request.settings.timeout or DEFAULT_SECONDS
            reply.text = session.without_keys(await self.produce(seconds, session, reply.usage))
            if self.shape:
                reply.text, reply.parts = self.shape.split(reply.text)
        except CallError as error:
            return Fault(error.cause, session.without_keys(error.detail), reply)
        finally:
            reply.usage.seconds = time.perf_counter() - started
        reply.finish = "stop"
        printed, proven = reply.text, prove(request, reply)
        if reply.text != printed:  # Kept with its tags, for bans: the program's user sees it all.
            reply.reasoning = printed[: printed.rfind(reply.text)]
        return proven
