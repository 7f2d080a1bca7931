"""Carrying out a plan: draw each missing sample, grade it and store it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from itertools import chain, count, groupby, islice, takewhile
from typing import NamedTuple

from msgspec import structs

from assay.core.encoding import digest
from assay.core.errors import CallError, InputError
from assay.core.fingerprints import fingerprint
from assay.core.observer import Advance
from assay.evals.results.speed import note_footprint
from assay.evals.running.credit import uncredited
from assay.evals.running.grading import grade, grade_by_judge
from assay.evals.running.jobs import Job
from assay.evals.running.options import Selection
from assay.evals.running.plan import JobGroup, Plan, PlannedJob
from assay.evals.running.race import Race
from assay.evals.running.reuse import Reuse, regraded, runs_users_code
from assay.evals.running.sampling import Sampler, blank_sample
from assay.ledger.queries import case_at, samples_at
from assay.ledger.records import CaseRecord, SampleRecord, Source, Usage
from assay.ledger.writer import Writer
from assay.models.records import ModelInfo
from assay.runtime.scheduler import Scheduler, all_of, in_lanes, side_by_side
from assay.runtime.session import PROGRAMS, Session
from assay.runtime.tally import CaseTally

_WORKERS_WITHOUT_A_SERVER = 32  # No call limits them, and more share each commit.

DrawMore = Callable[[int], Awaitable[list[SampleRecord]]]


class _Draw(NamedTuple):
    job: Job
    tally: CaseTally
    repeat: int


class _Judgement(NamedTuple):
    job: Job
    tally: CaseTally
    sample: SampleRecord


class Execution:
    def __init__(
        self, session: Session, plan: Plan, selection: Selection, sampler: Sampler
    ) -> None:
        self._plan = plan
        self.run = session.record
        self._number = session.journal.run
        self._selection = selection
        self._sampler = sampler
        self.session = session
        self._writer = Writer(session.ledger)
        self._has_samples = False  # From before the first call.
        self._reused: set[int] = set()
        self._advance: Advance = lambda amount: None

    async def carry_out(self, *, resuming: bool, race: Race | None = None) -> None:
        self._has_samples = resuming or self._selection.changed
        try:
            if resuming:
                await self._for_each_case("Checking stored answers", self._regrade_own)
            if self._selection.changed:
                await self._reuse_passes()
            if race:
                await self._race(race)
            else:
                await self._answer_and_judge("Samples", self._turns_by_machine())
        finally:
            self._writer.flush()

    async def _answer_and_judge(
        self, title: str, machines: list[list[JobGroup]], *, keep_last: bool = False
    ) -> None:
        observer = self.session.observer
        with observer.progress(title, self._plan.samples) as self._advance:
            await all_of(self._take_turns(turns, keep_last) for turns in machines)
        self._writer.flush()
        self._withhold_credit()
        # Judges come last, so that a shared server does not swap models for each answer.
        for judge, samples in self._plan.judges.items():
            with observer.progress(f"Judging with {judge}", samples) as self._advance:
                await self._judge_all(judge)
        self._writer.flush()

    def _withhold_credit(self) -> None:
        if not any(suite.observed for suite in self._plan.suites):
            return
        turns = [turn for turn in self._plan.turns if turn.model and turn.target_concurrency]
        for placed, samples in uncredited(self.session, self._plan, turns):
            tally = self._replace(placed, samples, self._sampler.source_of(placed.job))
            for _ in range(placed.job.repeats - len(samples)):
                tally.forgo()
        self._writer.flush()

    async def _race(self, race: Race) -> None:
        """The model that ends a round stays loaded and begins the next, which saves a swap."""
        machines = self._turns_by_machine()
        for number in race.rounds(self.session.ledger, self.run):
            if number > 1:
                machines = [
                    [turns[-1], *(t for t in turns[-2::-1] if any(self._plan.jobs_of(t)))]
                    for turns in machines
                ]
            await self._answer_and_judge(
                f"Round {number}", machines, keep_last=not self._plan.judges
            )
        for turns in machines:
            await self._end_turn(turns[-1])

    def _turns_by_machine(self) -> list[list[JobGroup]]:
        """Models on one machine take turns, since they would share its memory and processors."""
        models = list(self._plan.users)

        def machine(turn: JobGroup) -> str:
            return self.session.models.get(turn.model).spec.machine if turn.model else "localhost"

        def order(turn: JobGroup) -> tuple[str, int]:
            return machine(turn), models.index(turn.model) if turn.model else -1

        return [list(turns) for _, turns in groupby(sorted(self._plan.turns, key=order), machine)]

    async def _take_turns(self, turns: list[JobGroup], keep_last: bool) -> None:
        for turn in turns:
            info, workers = self._capacity(turn)
            by_prefix = bool(info and info.cache_per_slot and info.slots > 1 and workers > 1)
            await Scheduler(in_lanes(self._draws(turn), by_prefix), self._draw).run(workers)
            if not (keep_last and turn == turns[-1]):
                await self._end_turn(turn)

    async def _end_turn(self, turn: JobGroup) -> None:
        if not turn.model:
            return
        if self._capacity(turn)[0]:  # Its memory can be told only while it is loaded.
            footprint = await self.session.models.footprint(turn.model)
            note_footprint(self.session.ledger, self.run, turn.model, footprint)
        if programs := self.session.once.known(PROGRAMS):
            await programs.release(turn.model)
        await self.session.models.get(turn.model).close()

    def _capacity(self, turn: JobGroup) -> tuple[ModelInfo | None, int]:
        info = self._sampler.capacity(turn.model) if turn.model and not turn.replayed else None
        usual = turn.target_concurrency or (info.slots if info else _WORKERS_WITHOUT_A_SERVER)
        if info:  # A program's time runs while it waits for a slot.
            usual = min(usual, info.slots)
        if pace := self._plan.paces.get(turn.model):
            usual = min(usual, pace.at_once or usual)
        return info, self.session.setup.concurrency or usual

    async def revisit(self, visit: Callable[[Job, CaseRecord, DrawMore], Awaitable[None]]) -> None:
        """Go over the finished cases, a model at a time, with a way to draw more of each."""
        cases = sum(suite.planned for suite in self._plan.suites)
        with self.session.observer.progress("Holding cases to baselines", cases) as advance:
            for turn in chain.from_iterable(self._turns_by_machine()):
                for placed in self._plan.jobs_of(turn):
                    case = case_at(self.session.ledger, self._number, placed.position)
                    await visit(placed.job, case, self._extra_draws(turn, placed.job, case))
                    advance(1)
                if turn.model:
                    await self.session.models.get(turn.model).close()

    def _extra_draws(self, turn: JobGroup, job: Job, case: CaseRecord) -> DrawMore:
        """Extra samples are stored and counted apart: they do not change the case's outcome."""
        repeats = count(job.repeats + 1)

        async def draw_more(wanted: int) -> list[SampleRecord]:
            samples: list[SampleRecord] = []

            async def draw_one(repeat: int) -> None:
                sample = await self._sample(job, case, repeat)
                if sample.outcome is None:
                    await grade_by_judge(job, sample, self.session)
                case.extra_passed += sample.outcome == "pass"
                case.extra_trials += sample.is_trial
                samples.append(sample)
                self._writer.add(case, sample)
                await self._writer.commit()

            def is_healthy(_: int) -> bool:
                """An outage ends the draw: its samples show nothing, and each can take minutes."""
                return len(samples) < 2 or samples[-1].is_trial or samples[-2].is_trial

            healthy = takewhile(is_healthy, islice(repeats, wanted))
            await side_by_side(healthy, draw_one, self._capacity(turn)[1])
            return samples

        return draw_more

    def _draws(self, turn: JobGroup) -> Iterator[tuple[str, _Draw]]:
        for placed in self._plan.jobs_of(turn):
            job, tally = placed.job, self._tally(placed)
            if placed.position in self._reused:
                self._advance(job.repeats)
                continue
            stored = self._restore(tally) if self._has_samples else {}
            if stored:
                self._advance(len(stored))
            for repeat in range(1, job.repeats + 1):
                if repeat not in stored:
                    yield placed.prompt_text, _Draw(job, tally, repeat)

    def _tally(self, placed: PlannedJob) -> CaseTally:
        job = placed.job
        model = self.run.models.get(job.model or "")
        judge = self.run.models[job.judge].identity if job.judge in self.run.models else None
        record = CaseRecord(
            run=self._number,
            position=placed.position,
            suite=job.suite,
            id=job.id,
            prompt=job.prompt,
            model=job.model,
            tier=job.tier,
            tags=job.tags,
            request_digest=job.request_digest,
            fingerprint=fingerprint(model.identity if model else "", job.request_digest),
            grading_digest=digest((job.grading_digest, judge)) if judge else job.grading_digest,
            repeats=job.repeats,
            needed=job.needed,
            content=job.content,
            greedy=job.is_greedy,
            predictions=job.predictions and structs.replace(job.predictions),
            source=self._sampler.source_of(job),
        )
        return CaseTally(record)

    def _restore(self, tally: CaseTally) -> dict[int, SampleRecord]:
        """Count the samples that this run has already stored, and return them by repeat."""
        samples = samples_at(self.session.ledger, self._number, tally.record.position)
        stored = {
            sample.repeat: sample for sample in samples if sample.repeat <= tally.record.repeats
        }
        if stored and self._selection.changed:
            ledger, record = self.session.ledger, tally.record
            record.source = case_at(ledger, self._number, record.position).source
        for sample in stored.values():
            if sample.outcome:
                tally.count(sample)
        return stored

    async def _for_each_case(
        self, title: str, visit: Callable[[PlannedJob], Awaitable[None]]
    ) -> None:
        async def visit_one(placed: PlannedJob) -> None:
            await visit(placed)
            await self._writer.commit()
            advance(placed.job.repeats)

        jobs = chain.from_iterable(map(self._plan.jobs_of, self._plan.turns))
        with self.session.observer.progress(title, self._plan.samples) as advance:
            await side_by_side(jobs, visit_one, _WORKERS_WITHOUT_A_SERVER)

    async def _regrade_own(self, placed: PlannedJob) -> None:
        """What a user's check reads may have changed since this run stopped."""
        job, tally = placed.job, self._tally(placed)
        if not runs_users_code((*job.checks, *job.judged_checks)):
            return
        stored = list(self._restore(tally).values())
        if any(sample.pruned for sample in stored):
            raise InputError(
                f"Cannot resume {self.run.name}: its answers were pruned, so your checks cannot "
                "grade them again. Run without --resume to start afresh."
            )
        samples = [await regraded(job, s, self.session, is_same_judge=True) for s in stored]
        if samples != stored:
            self._replace(placed, samples, tally.record.source)

    async def _reuse_passes(self) -> None:
        reuse, ledger = Reuse(self.session, self._plan), self.session.ledger

        async def reuse_one(placed: PlannedJob) -> None:
            job, position, record = placed.job, placed.position, self._tally(placed).record
            found = reuse.last_pass(job, record)
            if not found or list(samples_at(ledger, self._number, position)):
                return
            last, here = found[0], {"run": self._number, "position": position}
            stored = [structs.replace(sample, **here) for sample in found[1]]
            same = reuse.is_same_judge(job, last)
            samples = [await regraded(job, s, self.session, is_same_judge=same) for s in stored]
            if samples != stored:
                self._replace(placed, samples, "regraded")
                return
            reused = structs.replace(last, **here, tier=job.tier, tags=job.tags, source="reused")
            reused.id, reused.content = job.id, job.content  # Its row may have moved.
            reused.grading_digest = record.grading_digest
            reused.origin_run, reused.origin_position = last.run, last.position
            self._writer.add(reused)
            self._reused.add(position)

        await self._for_each_case("Checking earlier answers", reuse_one)
        for model in sorted(reuse.unverified):
            self.session.observer.notice(
                f"Nothing is reused for {model}: its server gives no digest of its weights."
            )

    def _replace(
        self, placed: PlannedJob, samples: list[SampleRecord], source: Source
    ) -> CaseTally:
        tally = self._tally(placed)
        tally.record.source = source
        for sample in samples:
            if sample.outcome:
                tally.count(sample)
            self._writer.add(tally.record, sample)
        return tally

    async def _draw(self, draw: _Draw) -> Usage | None:
        job, tally, repeat = draw
        if self._selection.stop_early and tally.is_settled(job.has_hard_checks):
            tally.forgo()
            await self._store(tally, None)
            return None
        sample = await self._sample(job, tally.record, repeat)
        await self._store(tally, sample)
        if (pace := self._plan.paces.get(job.model)) and tally.record.source == "live":
            await asyncio.sleep(pace.pause)
        return sample.usage

    async def _sample(self, job: Job, case: CaseRecord, repeat: int) -> SampleRecord:
        seed = job.seed(repeat, self._selection.draw)
        sample = blank_sample(self._number, case.position, repeat, seed)
        await self._sampler.draw(job, sample)
        await grade(job, sample, self.session)
        return sample

    async def _store(self, tally: CaseTally, sample: SampleRecord | None) -> None:
        if sample and sample.outcome:
            tally.count(sample)
        self._writer.add(tally.record, sample)
        await self._writer.commit()
        self._advance(1)

    async def _judge_all(self, judge: str) -> None:
        async def judge_one(task: _Judgement) -> None:
            await grade_by_judge(task.job, task.sample, self.session)
            await self._store(task.tally, task.sample)

        # No more than it has slots, or one work would push another out between its criteria.
        try:
            slots = (await self.session.identify(judge, self._plan.users[judge].name)).slots
        except CallError:  # Each sample will say so.
            slots = _WORKERS_WITHOUT_A_SERVER
        at_once = self.session.setup.concurrency or slots
        await side_by_side(self._judgements(judge), judge_one, at_once)
        await self.session.models.get(judge).close()

    def _judgements(self, judge: str) -> Iterator[_Judgement]:
        for placed in self._plan.jobs_judged_by(judge):
            if placed.position in self._reused:
                self._advance(placed.job.repeats)
                continue
            tally = self._tally(placed)
            stored = self._restore(tally)
            waiting = [sample for sample in stored.values() if sample.outcome is None]
            self._advance(placed.job.repeats - len(waiting))
            for _ in range(placed.job.repeats - len(stored)):
                tally.forgo()
            for sample in waiting:
                yield _Judgement(placed.job, tally, sample)
