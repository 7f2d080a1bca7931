"""Working a job: rounds in which every pending step gets one try."""

import time
from functools import partial
from itertools import takewhile
from typing import Any

from assay.core.encoding import count_of
from assay.core.errors import CallError, Cause
from assay.core.observer import Advance, Observer
from assay.runtime.loop import Accepted, Proposal, Refused, Rejected
from assay.runtime.scheduler import side_by_side
from assay.solve import prompts
from assay.solve.checkpoint import Checkpoint, Feedback, StepRecord, Tally
from assay.solve.options import Options
from assay.solve.probabilities import key_probabilities
from assay.solve.proposer import CUT, Proposer, reply_of
from assay.solve.steps import Steps, checked_schema
from assay.solve.task import Task, as_evidence

# These may be the trouble of one step alone, so the others go on, unless they fare the same.
_PASSING_FAULTS = (Cause.TIMEOUT, Cause.SERVER_ERROR, Cause.BAD_REPLY)
_FAULTS_THAT_HALT = 3


class Rounds:
    def __init__(
        self,
        task: Task,
        steps: Steps,
        checkpoint: Checkpoint,
        options: Options,
        proposers: list[Proposer],  # The job's model, then the bigger one if there is one.
    ) -> None:
        self.pause = ""  # Why work was left, if a budget is the reason.
        self.fault: CallError | None = None
        self._task = task
        self._steps = steps
        self._checkpoint = checkpoint
        self._options = options
        self._proposers = proposers
        self._started = time.monotonic()
        self._set_aside: set[str] = set()
        self._faults_in_a_row = 0
        self._halted = False

    async def work(self, observer: Observer) -> None:
        width = self._options.concurrency or max(p.info.slots for p in self._proposers)
        while not (self._halted or self.pause) and (due := self._due()):
            if self._checkpoint.this_run.rounds == self._options.max_rounds:
                self.pause = (
                    f"It reached its limit of {count_of(self._options.max_rounds, 'round')}."
                )
            if self._must_stop():
                return
            self._checkpoint.commit(spent=Tally(rounds=1))
            label = f"{self._options.label}, round {self._checkpoint.job.tally.rounds}"
            with observer.progress(label, len(due)) as advance:
                wanted = takewhile(lambda _: not self._must_stop(), due)
                await side_by_side(wanted, partial(self._serve, advance), width)

    def _due(self) -> list[str]:
        return list(filter(self._may_try, self._steps.pending()))

    def _may_try(self, step: str) -> bool:
        is_stuck = self._steps.record_of(step).strikes >= self._options.max_tries
        return not is_stuck and step not in self._set_aside

    def _must_stop(self) -> bool:
        """Asked before each try, so a try that has begun is finished and kept."""
        tokens, seconds = self._options.token_budget, self._options.time_budget
        if tokens is not None and self._checkpoint.this_run.generated_tokens >= tokens:
            self.pause = f"It spent its budget of {count_of(tokens, 'token')}."
        elif seconds is not None and time.monotonic() - self._started >= seconds:
            self.pause = f"It spent its budget of {seconds:g} s."
        return self._halted or bool(self.pause)

    async def _serve(self, advance: Advance, step: str) -> None:
        await self._follow(step)
        advance(1)

    async def _follow(self, step: str) -> None:
        try:
            await self._try(self._steps.record_of(step))
        except CallError as error:
            self.fault = error
            self._set_aside.add(step)
            self._faults_in_a_row += 1
            self._halted |= (
                error.cause not in _PASSING_FAULTS or self._faults_in_a_row >= _FAULTS_THAT_HALT
            )
        else:
            self._faults_in_a_row = 0
        for following in filter(self._may_try, self._steps.after(step)):
            if not self._must_stop():
                await self._follow(following)

    async def _try(self, record: StepRecord) -> None:
        step, options = record.step, self._options
        evidence = as_evidence(self._task.evidence(step, self._steps.state))
        is_hard = evidence.is_hard or record.strikes >= options.escalate_after
        proposer = self._proposers[-1 if is_hard else 0]
        schema = checked_schema(self._task, step)
        draft = await proposer.draft(evidence, record) if self._wants_draft(record) else ""
        kind = "wrong"

        async def verify(proposal: Proposal) -> Any:
            nonlocal kind
            said = proposal.reply.text if schema is None else proposal.data
            sure = key_probabilities(proposal.reply) if evidence.probabilities else None
            try:
                value = await self._steps.verify(step, said, sure)
            except Rejected as rejected:
                kind = getattr(rejected, "kind", kind)
                raise
            record.proposal, record.probabilities, record.model = said, sure, proposer.reference
            self._steps.accept(record, value)

        while True:
            request = proposer.final_request(evidence, schema, record, draft)
            decision = await proposer.ask(step, request, verify)
            if isinstance(decision, Accepted):
                return
            if decision.cause not in CUT:
                break
            budget = proposer.larger_budget(request, reply_of(decision), evidence.token_ceiling)
            record.max_tokens = budget or record.max_tokens
            self._checkpoint.commit(record, spent=Tally(cut_replies=1))
            if budget is None:
                break
            if self._must_stop():
                return
        said = reply_of(decision).text.strip() if evidence.echo_rejected else ""
        self._reject(record, decision, said, kind, is_last_model=proposer is self._proposers[-1])

    def _wants_draft(self, record: StepRecord) -> bool:
        strategy = self._options.strategy
        # A draft that led to a rejection may be what misleads, so the next try goes without one.
        return strategy == "draft-first" or (strategy == "escalate" and record.strikes % 2 == 1)

    def _reject(
        self, record: StepRecord, refused: Refused, said: str, kind: str, is_last_model: bool
    ) -> None:
        cause = refused.cause
        record.tries += 1
        record.strikes += 1
        if cause is Cause.CONTEXT_OVERFLOW:
            kind = str(cause)
            if not record.feedback:  # The evidence alone is too long: trying again is idle.
                limit = self._options.max_tries if is_last_model else self._options.escalate_after
                record.strikes = max(record.strikes, limit)
            record.feedback = []
        elif cause:
            kind, said = ("exhausted", "") if cause in CUT else ("format", said)
            record.broke_format |= kind == "format"
        record.reason, record.cause = refused.reason, cause
        if cause is not Cause.CONTEXT_OVERFLOW:
            record.feedback = prompts.remember(record.feedback, Feedback(said, refused.reason))
        self._checkpoint.commit(record, spent=Tally(rejected=1, rejected_as={kind: 1}))
