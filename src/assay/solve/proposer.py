"""A model as a job uses it: for drafts and for proposals, at the effort that it can honour."""

import asyncio
import zlib
from collections.abc import Awaitable, Callable
from typing import Any

from msgspec import structs

from assay.core.encoding import digest
from assay.core.errors import MODEL_CAUSES, CallError, Cause
from assay.ledger.records import Usage
from assay.models.backends.base import always_thinks
from assay.models.budget import token_budget
from assay.models.effort import effort_control
from assay.models.model import Model
from assay.models.prompted.schema import with_schema_in_prompt
from assay.models.records import Fault, ModelInfo, Reply, Request, received
from assay.models.settings import Settings
from assay.runtime.loop import Accepted, Proposal, Question, Refused, Rejection, decide
from assay.runtime.session import Journaled, Session
from assay.solve import prompts
from assay.solve.checkpoint import StepRecord, Tally
from assay.solve.options import Options
from assay.solve.task import Evidence

CUT = (Cause.OUTPUT_TRUNCATED, Cause.REASONING_EXHAUSTED)
PLAIN_DRAFT_TOKENS = 64
THINKING_DRAFT_TOKENS = 4096
_LONGEST_DRAFT = 4000  # Characters, from its end, where the conclusion is.
_GROWTH = 4
_LOOP_BYTES, _LOOP_SHRINKS_TO = 2000, 200

Verifier = Callable[[Proposal], Awaitable[Any] | Any]


def reply_of(decision: Accepted[Any] | Refused) -> Reply:
    return (decision.proposal if isinstance(decision, Accepted) else decision.rejections[-1]).reply


class _Counted(Journaled):
    """For the effort probe, whose trials are in the job's counts too."""

    def __init__(self, session: Session, model: Model, count: Callable[[Tally], None]) -> None:
        super().__init__(session, model, "effort trial")
        self._count = count

    async def ask(self, request: Request) -> Reply | Fault:
        result = await super().ask(request)
        if not request.render_only:
            self._count(Tally.of_call(received(result)))
        return result


class Proposer:
    def __init__(
        self,
        session: Session,
        model: Model,
        info: ModelInfo,
        options: Options,
        count: Callable[[Tally], None],
    ) -> None:
        self.reference = model.spec.reference
        self.info = info
        self._session = session
        self._model = model
        self._options = options
        self._count = count
        self._counted = _Counted(session, model, count)
        self._thinks = info.has("thinking")
        self._has_levels: bool | None = None
        self._measuring = asyncio.Lock()

    async def draft(self, evidence: Evidence, record: StepRecord) -> str:
        """Notes for the finalizer. Whatever arrives will do, and so will nothing."""
        has_levels = await self._effort_levels_differ()
        usual = THINKING_DRAFT_TOKENS if self._thinks else PLAIN_DRAFT_TOKENS
        settings = structs.replace(
            self._settings(evidence, record),
            max_tokens=self._options.draft_tokens or usual,
            effort="high" if has_levels else None,
            truncated="grade",
        )
        request = prompts.request_for(evidence, settings, record, prompts.ASK_FOR_DRAFT)
        try:
            reply = reply_of(await self.ask(f"{record.step} draft", request, lambda _: None))
        except CallError as error:
            if error.cause is not Cause.TIMEOUT:
                raise
            self._count(Tally(drafts=1, cut_drafts=1))
            return ""
        self._count(Tally(drafts=1, cut_drafts=int(reply.finish == "length")))
        return (reply.text.strip() or reply.reasoning.strip())[-_LONGEST_DRAFT:]

    def final_request(
        self, evidence: Evidence, schema: dict[str, Any] | None, record: StepRecord, draft: str
    ) -> Request:
        own = self._settings(evidence, record)
        sets_effort = self._thinks and self._options.strategy != "direct"
        settings = structs.replace(
            own,
            schema=schema,
            effort=own.effort or ("medium" if sets_effort else None),
            max_tokens=record.max_tokens or own.max_tokens,
            truncated=None,
        )
        closing = prompts.quote_draft(draft) if draft else ""
        request = prompts.request_for(evidence, settings, record, closing)
        return with_schema_in_prompt(request) if record.broke_format else request

    def larger_budget(self, request: Request, cut: Reply, ceiling: int) -> int | None:
        """None where more would not help: at the ceiling or the window, or for JSON that loops."""
        budget, spent = token_budget(request.settings, self.info), cut.usage.output_tokens
        used = (cut.usage.prompt_tokens or 0) + (spent or 0)
        window = request.settings.context or self.info.window
        if budget >= ceiling or (window and used >= window - 1) or _is_looping(cut.text):
            return None
        return min(budget * _GROWTH, ceiling)

    async def ask(
        self, purpose: str, request: Request, verify: Verifier
    ) -> Accepted[Any] | Refused:
        """One call, counted. Raises CallError for a fault that is not the model's."""
        question = Question[Any](
            purpose=purpose, model=self._model, request=request, verify=verify, attempts=1
        )
        decision = await decide(self._session, question)
        if isinstance(decision, Accepted) or decision.rejections:
            self._count(Tally.of_call(reply_of(decision)))
            return decision
        assert decision.cause
        if decision.cause not in MODEL_CAUSES:
            raise CallError(decision.cause, decision.reason)
        self._count(Tally(calls=1))
        return Refused(decision.reason, decision.cause, (_unanswered(decision),))

    def _settings(self, evidence: Evidence, record: StepRecord) -> Settings:
        """Each try has its own seed: with the same one, a rejected answer would come again."""
        settings = evidence.settings.over(self._model.spec.settings)
        if evidence.needs_no_thought:
            own = self._model.spec.settings
            effort = own.effort or ("low" if always_thinks(self._model.spec.name) else "off")
            settings = structs.replace(settings, effort=effort)
            if not settings.forbids_thinking:
                settings = structs.replace(settings, max_tokens=own.max_tokens)
        if record.tries and evidence.retry_temperature is not None:
            settings = structs.replace(settings, temperature=evidence.retry_temperature)
        seed = int(digest((settings.seed, record.step, record.tries))[:7], 16)
        return structs.replace(settings, seed=seed)

    async def _effort_levels_differ(self) -> bool:
        async with self._measuring:
            if self._has_levels is None:
                is_unknown = self.info.capabilities is None
                control = await effort_control(self._counted, by_trial=is_unknown)
                # Levels that cannot be compared are taken on the server's word that it thinks.
                self._has_levels = not is_unknown if control.differs is None else control.differs
                self._thinks = self._thinks or bool(control.thinks)
                if not self._has_levels:
                    self._session.observer.notice(
                        f"{self.reference} shows no effort control, so drafts are plain and "
                        f"bounded. {control.detail}"
                    )
        return self._has_levels


def _is_looping(text: str) -> bool:
    """A small model can repeat itself inside a string, where no schema stops it."""
    end = text.encode(errors="replace")[-_LOOP_BYTES:]
    is_long_json = len(end) == _LOOP_BYTES and text.lstrip().startswith("{")
    return is_long_json and len(zlib.compress(end)) < _LOOP_SHRINKS_TO


def _unanswered(refused: Refused) -> Rejection:
    return Rejection(refused.reason, Reply(usage=Usage()), refused.cause)
