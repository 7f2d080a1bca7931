"""Where a sample's answer comes from: a live call, or an earlier run."""

import time
from collections.abc import Iterable
from typing import Protocol

from msgspec import structs

from assay.core.errors import CallError, Cause
from assay.evals.cases.conversation import play
from assay.evals.comparison.pairing import earlier_results, same_request
from assay.evals.running.grading import reopen
from assay.evals.running.jobs import Job
from assay.ledger.queries import samples_of
from assay.ledger.records import ModelRecord, RunRecord, SampleRecord, Source, Usage
from assay.models.records import Fault, ModelInfo, Reply
from assay.runtime.session import Session, model_record


class Sampler(Protocol):
    def source_of(self, job: Job) -> Source: ...

    async def identify(self, reference: str, suite: str) -> ModelRecord | None:
        """None if the model is not to be had, which each of its samples will then say."""

    def capacity(self, reference: str) -> ModelInfo | None:
        """What the identified model's server can serve, if there is one to call."""

    async def draw(self, job: Job, sample: SampleRecord) -> None:
        """Fill in the answer; or the outcome and cause, if it is not one to grade."""


def blank_sample(run: int, position: int, repeat: int, seed: int) -> SampleRecord:
    return SampleRecord(
        run=run, position=position, repeat=repeat, seed=seed, at=time.time(), usage=Usage()
    )


def store_reply(sample: SampleRecord, reply: Reply) -> None:
    sample.output, sample.reasoning = reply.text, reply.reasoning
    sample.confidence = reply.confidence
    sample.tool_calls, sample.finish = reply.tool_calls, reply.finish
    sample.usage, sample.request, sample.answered_by = reply.usage, reply.sent, reply.model
    if reply.parts:
        sample.evidence = (sample.evidence or {}) | {"parts": reply.parts}


class LiveSampler:
    """Calls models and targets, or their tapes."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._present: dict[str, ModelInfo] = {}
        self._absent: dict[str, CallError] = {}

    def source_of(self, job: Job) -> Source:
        return "tape" if self._session.replays(job.suite) else "live"

    async def identify(self, reference: str, suite: str) -> ModelRecord | None:
        try:
            info = self._present[reference] = await self._session.identify(reference, suite)
        except CallError as error:
            self._absent[reference] = error
            return None
        return model_record(info)

    def capacity(self, reference: str) -> ModelInfo | None:
        return self._present.get(reference)

    async def draw(self, job: Job, sample: SampleRecord) -> None:
        if job.skip:
            sample.outcome, sample.cause = "skip", job.skip
            sample.detail = "There is nothing to test this case with."
            return
        result = await self._ask(job, sample)
        if isinstance(result, Fault):
            skips = result.cause is Cause.UNREACHABLE and self._never_reached(job)
            sample.outcome = "skip" if skips else "error"
            sample.cause, sample.detail = result.cause, result.detail
            result = result.partial
        store_reply(sample, result)

    async def _ask(self, job: Job, sample: SampleRecord) -> Reply | Fault:
        if job.model in self._absent and not self._session.replays(job.suite):
            error = self._absent[job.model]
            return Fault(error.cause, error.detail)
        if job.target:
            return await job.target.ask(job, sample, self._session)
        assert job.model
        model = self._session.models_for(job.key, sample.repeat).get(job.model)
        request = job.request.seeded(sample.seed)
        return await (
            play(model, request, job.dialogue, sample) if job.dialogue else model.ask(request)
        )

    def _never_reached(self, job: Job) -> bool:
        if self._session.replays(job.suite):
            return False
        return job.model in self._absent or bool(
            job.target and job.target.was_never_reached(self._session)
        )


class StoredSampler:
    """Gives the answers of an earlier run to cases that still ask the same thing."""

    def __init__(self, session: Session, original: RunRecord, jobs: Iterable[Job]) -> None:
        self._cases = earlier_results(session.ledger, jobs, [original.number or 0])
        self._ledger = session.ledger
        self._original = original
        self._job: Job | None = None
        self._stored: dict[int, SampleRecord] = {}

    def source_of(self, job: Job) -> Source:
        return "regraded"

    async def identify(self, reference: str, suite: str) -> ModelRecord | None:
        return self._original.models.get(reference)

    def capacity(self, reference: str) -> ModelInfo | None:
        return None

    async def draw(self, job: Job, sample: SampleRecord) -> None:
        if job is not self._job:
            self._job, self._stored = job, self._samples_of(job)
        stored = self._stored.get(sample.repeat)
        if stored is None or stored.pruned:
            sample.outcome, sample.cause = "error", Cause.NOT_STORED
            sample.detail = (
                f"The run {self._original.name} has no answer to this request: the case is new, "
                "its prompt, settings or repeats have changed, or the answer was pruned."
            )
            return
        for name, value in structs.asdict(stored).items():
            if name not in ("run", "position"):
                setattr(sample, name, value)
        reopen(sample)

    def _samples_of(self, job: Job) -> dict[int, SampleRecord]:
        case = self._cases.get(job.key)
        if case is None or not same_request(case, job):
            return {}
        return {sample.repeat: sample for sample in samples_of(self._ledger, case)}
