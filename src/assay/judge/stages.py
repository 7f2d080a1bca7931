"""One criterion and one work, with tokens spent by doubt: a word, then a reason, then thinking."""

from msgspec import structs

from assay.core.encoding import shorten
from assay.core.errors import Cause
from assay.core.views.text import percent
from assay.judge import prompt, released
from assay.judge.opinion import (
    Opinion,
    Stage,
    ask_for_reason,
    read_choice,
    unsure,
    with_quotes_checked,
)
from assay.models.model import Model
from assay.models.records import Fault, Reply, Request
from assay.runtime.session import Session


async def meets(
    session: Session, judge: Model, asked: prompt.Inquiry, *, with_issues: bool = True
) -> Opinion:
    opinion = await _decide(session, judge, asked, with_issues)
    is_bare = opinion.verdict == "fail" and not opinion.issues and opinion.stage != "reason"
    if not (with_issues and is_bare):
        return opinion
    # The verdict stands whatever comes of this.
    result = await session.ask(judge, asked.for_an_issue(), "issue")
    if isinstance(result, Fault):
        return opinion
    choice = read_choice(result, "yes", "no")
    if choice and choice.word == "yes":
        return opinion
    return structs.replace(
        opinion, issues=_issues(choice.rest if choice else result.text, result, asked)
    )


async def _decide(
    session: Session, judge: Model, asked: prompt.Inquiry, with_issues: bool
) -> Opinion:
    result = await session.ask(judge, asked.for_a_word(with_issues), "word")
    word = _read(result, asked, "word")
    if released.is_not_on_tape(word):
        request = released.judge_request(asked.work, asked.criterion, asked.task)
        earlier = await ask_for_reason(session, judge, request, asked.work)
        return word if released.is_not_on_tape(earlier) else earlier
    # A model that cannot help thinking, or a server that cannot stop it, gives no word.
    if word.would_recur and word.cause is not Cause.UNSUPPORTED:
        return word
    if word.verdict and (word.confidence or 0) >= prompt.CLEAR[word.verdict]:
        return word
    reason = await ask_for_reason(
        session, judge, asked.for_a_reason(bool(word.verdict)), asked.work
    )
    if not reason.verdict or _is_borne_out(reason, word, await _can_think(judge)):
        return reason
    opinion = await _think(session, judge, asked)
    if opinion.cause is Cause.JUDGE_UNSURE:
        leanings = f"At once it said {_told(word)}, and after a reason {_told(reason)}."
        return unsure(" ".join([opinion.detail, leanings, *reason.issues]))
    if opinion.verdict == "fail" and not opinion.issues:
        return structs.replace(opinion, issues=reason.issues or word.issues)
    return opinion


def _told(opinion: Opinion) -> str:
    sure = f" ({percent(opinion.confidence)})" if opinion.confidence else ""
    return f"{opinion.verdict or 'neither'}{sure}"


def _is_borne_out(reason: Opinion, word: Opinion, can_think: bool) -> bool:
    """The word and the reason agree, as far as there was a word and the server tells how sure."""
    assert reason.verdict
    if reason.confidence is not None and reason.confidence < prompt.BORNE_OUT[reason.verdict]:
        return False
    if word.confidence is None:
        return word.verdict in (None, reason.verdict)
    chance = word.confidence if word.verdict == reason.verdict else 1 - word.confidence
    return chance >= (prompt.LEANING[reason.verdict] if can_think else prompt.SETTLED)


async def _can_think(judge: Model) -> bool:
    return not (judge.spec.settings.forbids_thinking or (await judge.probe()).lacks("thinking"))


async def _think(session: Session, judge: Model, asked: prompt.Inquiry) -> Opinion:
    result = await thought(session, judge, asked.for_thinking(judge.spec.settings))
    if isinstance(result, Opinion):
        return result
    opinion = _read(result, asked, "thinking")
    if not opinion.verdict or (opinion.confidence or 1) < prompt.SETTLED:
        return unsure("The judge is in doubt, even after thinking.")
    return opinion


async def thought(session: Session, judge: Model, request: Request) -> Reply | Opinion:
    """A reply that the judge really thought about, or else why there is no verdict."""
    if not await _can_think(judge):
        return unsure("The judge is in doubt, and cannot think it over.")
    result = await session.ask(judge, request, "thinking")
    if isinstance(result, Fault):
        fault = Opinion(None, cause=result.cause, detail=result.detail)
        if fault.would_recur and fault.cause is not Cause.UNSUPPORTED:
            return fault
        return unsure(f"The judge is in doubt, and could not think it through. {result.detail}")
    if not (result.reasoning or result.reasoning_tokens):  # That is only the first word again.
        return unsure("The judge is in doubt, and did not think when asked to.")
    return result


async def drawn(session: Session, judge: Model, asked: prompt.Inquiry, seed: int) -> Opinion:
    """One more opinion, from a reason that is drawn by chance."""
    request = asked.for_a_reason(True, seed)
    if (
        opinion := await ask_for_reason(session, judge, request, asked.work)
    ).cause is not Cause.UNSUPPORTED:
        return opinion
    return await ask_for_reason(session, judge, asked.for_a_reason(False, seed), asked.work)


def _read(result: Reply | Fault, asked: prompt.Inquiry, stage: Stage) -> Opinion:
    if isinstance(result, Fault):
        return Opinion(None, cause=result.cause, detail=result.detail)
    if not (choice := read_choice(result, "yes", "no")):
        return Opinion(None)
    if choice.word == "yes":
        return Opinion("pass", confidence=choice.confidence, stage=stage)
    issues = _issues(choice.rest, result, asked)
    return Opinion("fail", issues, confidence=choice.confidence, stage=stage)


def _issues(said: str, reply: Reply, asked: prompt.Inquiry) -> tuple[str, ...]:
    issue = shorten(said, 300) + ("…" if reply.finish == "length" else "")
    return (with_quotes_checked(issue, asked.work, str(asked)),) if said else ()
