"""Using a skill: the very prompt that was tested, and an answer that passed its checks."""

import random
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct, field

from assay.core.encoding import digest
from assay.core.errors import (
    MODEL_CAUSES,
    AssayError,
    CallError,
    Cause,
    ExitCode,
    InputError,
    ended_by,
    likely_meant,
)
from assay.evals.cases.case import Case
from assay.evals.formats.discovery import candidates
from assay.evals.formats.skills import Skill, is_skill, load_skill
from assay.evals.running.grading import grade, grade_by_judge
from assay.evals.running.job_maker import JobMaker
from assay.evals.running.jobs import Job
from assay.evals.running.options import Selection
from assay.evals.running.reuse import judge_fingerprint, runs_users_code
from assay.evals.running.sampling import blank_sample
from assay.ledger.facts import Facts
from assay.ledger.records import SampleRecord, Usage
from assay.models.records import Fault, Reply
from assay.reports.findings import describe_check
from assay.runtime.loop import Accepted, Proposal, Question, Rejected, decide
from assay.runtime.session import Session
from assay.watch.state import WATCHED


class NoVerifiedAnswer(AssayError):
    """`cause` is None if there were answers, but none passed the skill's checks."""

    def __init__(self, skill: str, reason: str, cause: Cause | None) -> None:
        super().__init__(
            f"{skill} gave no verified answer: {f'{cause}: ' if cause else ''}{reason}"
        )
        self.cause = cause
        self.exit_code = ended_by(cause, had_begun=False) if cause else ExitCode.FAILED


class SkillAnswer(Struct, frozen=True):
    """An answer that has passed its skill's checks."""

    text: str
    skill: str
    model: str | None
    attempts: int
    precooked: bool = False


class Precooked(Struct):
    text: str
    question: str  # The digest of the model's reference, the request and the checks.
    identity: str
    usage: Usage = field(default_factory=Usage)  # For checks on time and tokens.
    judge: str | None = None  # The fingerprint of the judge that passed it.
    others: list[tuple[str, Usage]] = []  # More answers, where they are sampled.

    @property
    def pool(self) -> list[tuple[str, Usage]]:
        return [(self.text, self.usage), *self.others]


PRECOOKED = Facts("precooked answer", Precooked)


def skill_files(root: Path) -> list[Path]:
    folders = [f for f in dict.fromkeys((Path.cwd() / "skills", root / "skills")) if f.is_dir()]
    return [path for folder in folders for path in candidates(folder) if is_skill(path)]


def find_skill(wanted: str | Path, root: Path) -> Skill:
    """A skill by its file, or by its name in `skills/` here or beside assay.toml."""
    if Path(wanted).is_file():
        return load_skill(Path(wanted), root)
    names, faults = [], []
    for path in sorted(skill_files(root), key=lambda path: path.stem != wanted):
        try:
            skill = load_skill(path, root)
        except InputError as fault:
            if path.stem == wanted:
                raise
            faults.append(fault)  # It matters only if it may be the one that is wanted.
            continue
        if wanted in (skill.name, path.stem):
            return skill
        names.append(skill.name)
    if faults:
        raise faults[0]
    advice = likely_meant(str(wanted), names) if names else "Give the path of its file."
    raise InputError(f"There is no skill {str(wanted)!r} in skills/. {advice}")


@dataclass(frozen=True)
class SkillAnswerer:
    """Answers for skills, fresh or precooked."""

    session: Session
    model: str | None = None

    def job(self, skill: Skill, asked: str | Case) -> Job:
        """The job for an input, or for one of the skill's tests."""
        case = skill.given(asked) if isinstance(asked, str) else asked
        selection = Selection(models=(self.model,) if self.model else ())
        maker = JobMaker(skill.as_suite(case), selection, self.session)
        return next(maker.jobs(case))

    def has_regressed(self, skill: Skill, job: Job) -> bool:
        keys = ((job.suite, test.id, job.model, job.prompt) for test in skill.tests)
        watched = (WATCHED.get(self.session.ledger, key) for key in keys)
        return any(case and case.standing.regressed for case in watched)

    async def serve(self, skill: Skill, text: str) -> SkillAnswer | None:
        """A precooked answer, if nothing that it rests on has changed. If so, it is dropped."""
        ledger = self.session.ledger
        if not PRECOOKED.get(ledger, _key(skill, text)):  # 0.1.0 kept white space in its keys.
            text = text.strip()
        if self.session.models.taping or not (kept := PRECOOKED.get(ledger, _key(skill, text))):
            return None
        job, answer = self.job(skill, text), random.choice(kept.pool)
        is_sound = kept.question == _question(job) and not self.has_regressed(skill, job)
        is_sound = is_sound and await self._has_same_weights(job.model or "", kept)
        if not (is_sound and await self._passes(job, *answer, kept.judge)):
            if self.model is None:
                PRECOOKED.forget(ledger, _key(skill, text))
            return None
        self.session.journal.note("precooked", summary=f"{skill.name}: served a precooked answer")
        return SkillAnswer(answer[0], skill.name, job.model, attempts=0, precooked=True)

    async def _has_same_weights(self, reference: str, kept: Precooked) -> bool:
        try:
            info = await self.session.models.get(reference).probe()
        except CallError as error:
            if error.cause is Cause.UNREACHABLE:
                self.session.observer.notice(f"{reference} is down, so its digest was not checked.")
            return error.cause is Cause.UNREACHABLE
        return info.verified and info.identity == kept.identity

    async def _passes(self, job: Job, text: str, usage: Usage, judge: str | None = None) -> bool:
        """A check may read what no fingerprint covers, so each use of an answer is checked."""
        await self._prepare(job)
        sample = self._sample()
        sample.output, sample.usage = text, usage
        await grade(job, sample, self.session)
        if sample.outcome is None:
            try:
                is_same_judge = judge is not None and judge == await self._judge_of(job)
            except CallError as error:  # As for the model: an outage is what the answer is for.
                is_same_judge = error.cause is Cause.UNREACHABLE
            if is_same_judge and not runs_users_code(job.judged_checks):
                return True
            await grade_by_judge(job, sample, self.session)
        return sample.outcome == "pass"

    async def _judge_of(self, job: Job) -> str | None:
        if job.judge and (info := await self.session.models.get(job.judge).probe()).verified:
            return judge_fingerprint(self.session, job.judge, info.identity)
        return None

    async def keep(
        self, skill: Skill, text: str, identity: str, tested: Iterable[SampleRecord], pool: int
    ) -> int:
        """Store the answers of `tested` that pass the present checks, or else new ones."""
        job = self.job(skill, text)
        wanted = 1 if job.is_greedy or job.request.settings.seed is not None else pool
        answers: dict[str, Usage] = {}
        for sample in tested:
            is_needed = len(answers) < wanted and sample.output not in answers
            if is_needed and await self._passes(job, sample.output, sample.usage):
                answers[sample.output] = sample.usage
        answers = answers or await self._new_answers(skill, text, wanted)
        (first, usage), *others = answers.items()
        kept = Precooked(first, _question(job), identity, usage, others=others)
        with suppress(CallError):
            kept.judge = await self._judge_of(job)
        PRECOOKED.put(self.session.ledger, _key(skill, text), kept)
        return len(answers)

    async def _new_answers(self, skill: Skill, text: str, wanted: int) -> dict[str, Usage]:
        """It stops at an answer that it has had, or a failure: more would be dear to find."""
        answers = {(await self.ask(skill, text)).text: Usage()}
        with suppress(NoVerifiedAnswer):
            for seed in range(1, wanted):
                if (answer := (await self.ask(skill, text, seed)).text) in answers:
                    break
                answers[answer] = Usage()
        return answers

    async def _prepare(self, job: Job) -> None:
        for part in (part for check in job.checks for part in check.with_parts()):
            await part.prepare(self.session)

    async def ask(self, skill: Skill, text: str, seed: int | None = None) -> SkillAnswer:
        """Ask, and once more with the reason if the answer fails the skill's checks."""
        job = self.job(skill, text)
        if job.request.tools:
            raise InputError(f"{skill.name} has tools, which only a test or `assay agent` serves.")
        skill.require_input_slot()
        await self._prepare(job)
        if job.target:
            return await self._ask_target(job)

        async def verify(proposal: Proposal) -> str:
            return await self._verify(job, proposal.reply, self._sample())

        model = self.session.model(job.model)
        request = job.request if seed is None else job.request.seeded(seed)
        question = Question[str](
            purpose=skill.name, model=model, request=request, verify=verify, repair=False
        )
        decision = await decide(self.session, question)
        if not isinstance(decision, Accepted):
            raise NoVerifiedAnswer(skill.name, decision.reason, decision.cause)
        return SkillAnswer(decision.value, skill.name, job.model, len(decision.rejections) + 1)

    async def _ask_target(self, job: Job) -> SkillAnswer:
        """A program cannot be told a reason, so it is not asked again."""
        assert job.target
        sample = self._sample()
        result = await job.target.ask(job, sample, self.session)
        if isinstance(result, Fault):
            raise NoVerifiedAnswer(job.id, result.detail, result.cause)
        self.session.journal.note(
            "call", summary=result.text, request=result.sent, output=result.text
        )
        try:
            return SkillAnswer(await self._verify(job, result, sample), job.id, job.model, 1)
        except Rejected as rejected:
            raise NoVerifiedAnswer(job.id, str(rejected), None) from None

    def _sample(self) -> SampleRecord:
        return blank_sample(self.session.journal.run, position=0, repeat=1, seed=1)

    async def _verify(self, job: Job, reply: Reply, sample: SampleRecord) -> str:
        sample.output, sample.tool_calls, sample.usage = reply.text, reply.tool_calls, reply.usage
        await grade(job, sample, self.session)
        if sample.outcome is None:
            await grade_by_judge(job, sample, self.session)
        if sample.cause and sample.cause not in MODEL_CAUSES:
            raise NoVerifiedAnswer(job.id, sample.detail, sample.cause)
        if failed := [describe_check(check) for check in sample.checks if check.outcome != "pass"]:
            raise Rejected(f"The answer was expected {'; and '.join(failed)}.")
        return reply.text


def _key(skill: Skill, text: str) -> tuple[str, str]:
    return skill.name, digest(text)


def _question(job: Job) -> str:
    return digest((job.model, job.request_digest, job.grading_digest))
