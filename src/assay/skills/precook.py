"""Storing answers ahead of time, for skills whose history proves them stable."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from assay.core.errors import CallError, InputError
from assay.core.fingerprints import fingerprint
from assay.evals.formats.discovery import suite_files
from assay.evals.formats.skills import Skill, is_skill, load_skill
from assay.evals.running.jobs import Job
from assay.ledger.queries import latest_live_result, samples_of
from assay.ledger.records import SampleRecord
from assay.runtime.session import Setup, open_session
from assay.skills.asking import NoVerifiedAnswer, SkillAnswerer
from assay.watch.trend import Trend, trends

_RUNS_READ = 20


class PrecookResult(Struct):
    skill: str
    stored: int = 0  # Inputs.
    answers: int = 0
    reason: str | None = None  # Why an answer, or all of them, was not stored.


async def precook_all(
    paths: Sequence[Path],
    inputs: Sequence[str],
    model: str | None,
    pool: int,
    setup: Setup,
) -> list[PrecookResult]:
    files = [file for file in suite_files(paths) if is_skill(file)]
    if not files:
        raise InputError(f"There is no skill in {', '.join(map(str, paths))}.")
    skills = [load_skill(file, setup.config.root) for file in files]
    async with open_session("precook", setup) as session:
        answerer = SkillAnswerer(session, model)
        return [await _precook(answerer, skill, inputs, pool) for skill in skills]


async def _precook(
    answerer: SkillAnswerer, skill: Skill, inputs: Sequence[str], pool: int
) -> PrecookResult:
    """The test inputs' answers come from the ledger; each of `inputs` is asked now."""
    jobs = [answerer.job(skill, test) for test in skill.tests]
    if (job := jobs[0]).skip:
        return PrecookResult(skill.name, reason="it has no test_input, so it has no history")
    if job.target or not job.model:
        return PrecookResult(
            skill.name, reason="it runs a program, whose answer may change at any time"
        )
    try:
        info = await answerer.session.models.get(job.model).probe()
    except CallError as error:
        return PrecookResult(skill.name, reason=f"{error.cause}: {error.detail}")
    if not info.verified:
        return PrecookResult(
            skill.name, reason="its server gives no digest, so new weights would not show"
        )
    identity = info.identity
    if answerer.has_regressed(skill, job):
        return PrecookResult(skill.name, reason="it has an open regression")
    history = {t.id: t for t in trends(answerer.session.ledger, job.suite) if t.model == job.model}
    for test in jobs:
        if objection := _objection(history.get(test.id), test, identity):
            which = f"in {test.id}, " if len(jobs) > 1 else ""
            return PrecookResult(skill.name, reason=which + objection)
    tested: dict[str, list[SampleRecord]] = {text.strip(): [] for text in inputs}
    for case, test in zip(skill.tests, jobs, strict=True):
        tested[case.variables["input"].strip()] = _last_passes(answerer, test, identity)
    batch = PrecookResult(skill.name)
    for text, samples in tested.items():
        try:
            batch.answers += await answerer.keep(skill, text, identity, samples, pool)
            batch.stored += 1
        except NoVerifiedAnswer as error:
            batch.reason = str(error)
    return batch


def _objection(trend: Trend | None, job: Job, identity: str) -> str | None:
    if trend is None or trend.fingerprint != fingerprint(identity, job.request_digest):
        return "it has no history with this prompt and model"
    if not job.judge and trend.grading_digest != job.grading_digest:
        return "it has no history with these checks"
    if trend.verdict != "stable":
        return f"its history says: {trend.verdict} ({trend.passed} of {trend.trials} passed)"
    return None


def _last_passes(answerer: SkillAnswerer, job: Job, identity: str) -> list[SampleRecord]:
    """Newest first, from several runs, since a steady case gets one sample in a cycle."""
    ledger, before = answerer.session.ledger, answerer.session.journal.run
    passes: list[SampleRecord] = []
    for _ in range(_RUNS_READ):
        last = latest_live_result(ledger, job.key, before)
        if last is None or last.fingerprint != fingerprint(identity, job.request_digest):
            break
        passes += [s for s in samples_of(ledger, last) if s.outcome == "pass" and not s.pruned]
        before = last.run
    return passes
