"""A `python` or `command` target whose calls to a model go through Assay."""

import copy
from typing import ClassVar

from msgspec import structs

from assay.core.errors import Cause
from assay.evals.rendered import RenderedCase
from assay.evals.targets.base import DEFAULT_SECONDS, OutsideTarget, Target
from assay.ledger.records import SampleRecord
from assay.models.records import Fault, Reply, received
from assay.runtime.endpoint.evidence import CALLS
from assay.runtime.endpoint.recovery import unrecovered
from assay.runtime.session import Session


def never_called(program: str, model: str | None) -> str:
    return f"{program} made no call to {model}, so its answers say nothing of that model."


class ObservedTarget(Target, frozen=True, tag="observed"):
    uses_model: ClassVar[bool] = True

    program: OutsideTarget
    name: str  # The same for each case that runs it.

    @property
    def concurrency(self) -> int:  # type: ignore[override]
        return self.program.concurrency

    async def ask(self, job: RenderedCase, sample: SampleRecord, session: Session) -> Reply | Fault:
        from assay.runtime.endpoint.programs import Programs

        assert job.model
        traced = session.for_sample(job.key, sample)
        if sample.position and list(traced.journal.events()):
            traced.journal.note("resumed", summary="The program starts again.")
        # The schema and the time limit are for the program's own answer.
        own = job.request.settings
        settings = structs.replace(own, schema=None, schema_options=None, timeout=None, seed=None)
        programs = await Programs.of(session)
        async with programs.observing(traced, job.model, settings, sample.seed) as (seen, workers):
            running = copy.copy(session)  # The program always runs: the tape is for its calls.
            running.tapes, running.models = {}, session.models.with_taping(None)
            running.target_workers = workers
            result = await self.program.ask(job, sample, running)
            if not (isinstance(result, Fault) and result.cause is Cause.TIMEOUT):
                await seen.end(own.timeout or DEFAULT_SECONDS)
        reply = received(result)
        reply.usage = structs.replace(traced.spent, seconds=reply.usage.seconds)
        chats = [received(call.result) for call in seen.calls if call.is_chat]
        reply.tool_calls = tuple(call for chat in chats for call in chat.tool_calls)
        sample.evidence = (sample.evidence or {}) | {CALLS: len(chats)}
        if broken := unrecovered(seen.calls, reply.text):
            number, fault = broken
            detail = f"In the program's call {number} of {len(seen.calls)}: {fault.detail}"
            return Fault(fault.cause, detail, reply)
        if isinstance(result, Reply) and not (chats or sample.position):  # No run will count them.
            return Fault(Cause.MODEL_NOT_CALLED, never_called(self.name, job.model), reply)
        return result
