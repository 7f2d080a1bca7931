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
from assay.watch.state import WATCHED
from assay.watch.trend import trends


class PrecookResult(Struct):
    skill: str
    stored: int = 0
    reason: str | None = None  # Why an answer, or all of them, was not stored.


async def precook_all(
    paths: Sequence[Path],
    inputs: Sequence[str],
    model: str | None,
    setup: Setup,
) -> list[PrecookResult]:
    files = [file for file in suite_files(paths) if is_skill(file)]
    if not files:
        raise InputError(f"There is no skill in {', '.join(map(str, paths))}.")
    skills = [load_skill(file, setup.config.root) for file in files]
    async with open_session("precook", setup) as session:
        answerer = SkillAnswerer(session, model)
        return [await _precook(answerer, skill, inputs) for skill in skills]


async def _precook(answerer: SkillAnswerer, skill: Skill, inputs: Sequence[str]) -> PrecookResult:
    """The test input's answer comes from the ledger; each of `inputs` is asked now."""
    job = answerer.job(skill, None)
    if skill.test_input is None:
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
    if objection := _objection(answerer, job, identity):
        return PrecookResult(skill.name, reason=objection)
    batch = PrecookResult(skill.name)
    for text in dict.fromkeys([skill.test_input, *inputs]):
        try:
            tested = _last_pass(answerer, job, identity) if text == skill.test_input else None
            await answerer.keep(skill, text, identity, tested)
            batch.stored += 1
        except NoVerifiedAnswer as error:
            batch.reason = str(error)
    return batch


def _objection(answerer: SkillAnswerer, job: Job, identity: str) -> str | None:
    ledger = answerer.session.ledger
    watched = WATCHED.get(ledger, job.key)
    if watched and watched.standing.regressed:
        return "it has an open regression"
    trend = next((t for t in list(trends(ledger, job.suite)) if t.model == job.model), None)
    if trend is None or trend.fingerprint != fingerprint(identity, job.request_digest):
        return "it has no history with this prompt and model"
    if not job.judge and trend.grading_digest != job.grading_digest:
        return "it has no history with these checks"
    if trend.verdict != "stable":
        return f"its history says: {trend.verdict} ({trend.passed} of {trend.trials} passed)"
    return None


def _last_pass(answerer: SkillAnswerer, job: Job, identity: str) -> SampleRecord | None:
    ledger = answerer.session.ledger
    last = latest_live_result(ledger, job.key, answerer.session.journal.run)
    if last is None or last.fingerprint != fingerprint(identity, job.request_digest):
        return None
    passing = [s for s in samples_of(ledger, last) if s.outcome == "pass" and not s.pruned]
    return passing[0] if passing else None
