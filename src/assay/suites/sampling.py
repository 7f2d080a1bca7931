"""Where a sample's answer comes from: a live call, or an earlier run."""

import time
from typing import Protocol

from msgspec import structs

from assay.errors import CallError, Cause
from assay.ledger.queries import case_in_run, samples_of
from assay.ledger.records import ModelRecord, RunRecord, SampleRecord, Source, Usage
from assay.models.records import Fault, ModelInfo, Reply
from assay.suites.bench import Bench
from assay.suites.jobs import Job


class Sampler(Protocol):
    source: Source

    async def identify(self, reference: str) -> ModelRecord | None:
        """None if the model is not to be had, which each of its samples will then say."""

    def capacity(self, reference: str) -> ModelInfo | None:
        """What the identified model's server can serve, if there is one to call."""

    async def draw(self, job: Job, sample: SampleRecord) -> None:
        """Fill in the answer; or the outcome and cause, if it is not one to grade."""


def blank_sample(run: int, position: int, repeat: int, seed: int) -> SampleRecord:
    return SampleRecord(
        run=run, position=position, repeat=repeat, seed=seed, at=time.time(), usage=Usage()
    )


class LiveSampler:
    source: Source = "live"

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._present: dict[str, ModelInfo] = {}
        self._absent: dict[str, CallError] = {}

    async def identify(self, reference: str) -> ModelRecord | None:
        try:
            info = self._present[reference] = await self._bench.models.get(reference).probe()
        except CallError as error:
            self._absent[reference] = error
            return None
        return ModelRecord(
            identity=info.identity,
            verified=info.verified,
            server=info.server,
            server_version=info.server_version,
        )

    def capacity(self, reference: str) -> ModelInfo | None:
        return self._present.get(reference)

    async def draw(self, job: Job, sample: SampleRecord) -> None:
        bench, request = self._bench, job.request.seeded(sample.seed)
        never_reached = False
        if job.model in self._absent:
            error = self._absent[job.model]
            result: Reply | Fault = Fault(error.cause, error.detail, Reply(usage=Usage()))
            never_reached = True
        elif job.target:
            result = await job.target.ask(request, bench)
            never_reached = job.target.was_never_reached(bench)
        else:
            assert job.model
            result = await bench.models.get(job.model).ask(request)
        if isinstance(result, Fault):
            skips = never_reached and result.cause is Cause.UNREACHABLE
            sample.outcome = "skip" if skips else "error"
            sample.cause, sample.detail = result.cause, result.detail
            result = result.partial
        sample.output, sample.reasoning = result.text, result.reasoning
        sample.tool_calls, sample.finish = result.tool_calls, result.finish
        sample.usage, sample.request = result.usage, result.sent


class StoredSampler:
    """Gives the answers of an earlier run to cases that still ask the same thing."""

    source: Source = "regraded"

    def __init__(self, bench: Bench, original: RunRecord) -> None:
        self._ledger = bench.ledger
        self._original = original
        self._job: Job | None = None
        self._stored: dict[int, SampleRecord] = {}

    async def identify(self, reference: str) -> ModelRecord | None:
        return self._original.models.get(reference)

    def capacity(self, reference: str) -> ModelInfo | None:
        return None

    async def draw(self, job: Job, sample: SampleRecord) -> None:
        if job is not self._job:
            self._job, self._stored = job, self._samples_of(job)
        stored = self._stored.get(sample.repeat)
        if stored is None:
            sample.outcome, sample.cause = "error", Cause.NOT_STORED
            sample.detail = (
                f"The run {self._original.name} has no answer to this request: the case is new, "
                "or its prompt, settings or repeats have changed."
            )
            return
        for name, value in structs.asdict(stored).items():
            if name not in ("run", "position"):
                setattr(sample, name, value)
        # A call that was broken stays broken. Only a whole answer is graded again.
        if stored.checks or stored.outcome in ("pass", None):
            sample.outcome = None

    def _samples_of(self, job: Job) -> dict[int, SampleRecord]:
        case = case_in_run(self._ledger, self._original.number or 0, job.key)
        if case is None or case.request_digest != job.request_digest:
            return {}
        return {sample.repeat: sample for sample in samples_of(self._ledger, case)}
