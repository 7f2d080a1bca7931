"""One sample as the page has it. Each of its long texts is a number in `Texts`."""

from collections.abc import Iterator, Sequence
from typing import Any

from assay.core.files.scalars import as_text
from assay.core.views.text import one_line
from assay.evals.checks.passages import passages_in
from assay.ledger.records import CheckResult, Event, SampleRecord
from assay.reports.findings import describe_check, telling_answer, turn_of
from assay.reports.html.blocks import without_blanks
from assay.reports.html.texts import Texts
from assay.reports.html.transcripts import Shown, inner_calls, transcript_of


def shown_sample(sample: SampleRecord, events: Sequence[Event], texts: Texts) -> Shown:
    prompt, steps = transcript_of(sample, texts)
    # A call that broke left no answer to judge. A check that gave no verdict did.
    is_whole = not sample.cause or any(check.outcome == "error" for check in sample.checks)
    return {"seconds": round(sample.usage.seconds, 3)} | without_blanks(
        repeat=sample.repeat,
        seed=sample.seed,
        outcome=sample.outcome,
        cause=sample.cause,
        detail=texts.add(sample.detail),
        prompt=prompt,
        steps=steps,
        preview=texts.add(telling_answer(sample)),
        work=is_whole and sample.output.strip() and texts.add(sample.output),
        checks=[_check(check, texts) for check in sample.checks],
        judged=list(_judged(events, texts)),
        calls=list(inner_calls(events, texts)),
        parts=[_part(name, value, texts) for name, value in sample.parts.items()],
        label=next((one_line(check.label) for check in sample.checks if check.label), None),
        confidence=sample.confidence,
        score=None if sample.score is None else f"{sample.score:.3g}",
        tokensIn=sample.usage.prompt_tokens,
        tokensOut=sample.usage.output_tokens,
        pruned=sample.pruned,
    )


def _check(check: CheckResult, texts: Texts) -> Shown:
    return without_blanks(
        outcome=check.outcome,
        name=texts.add(check.check),
        expected=texts.add(describe_check(check)),
        turn=turn_of(check),
        confidence=check.confidence,
    )


def _judged(events: Sequence[Event], texts: Texts) -> Iterator[Shown]:
    """Each question that a judge was put, or would have been had it qualified."""
    for asked in (e.data for e in events if e.kind == "critique" and "work" in e.data):
        findings = {finding["criterion"]: finding for finding in asked["findings"]}
        for criterion in dict.fromkeys(asked["criteria"]):
            said = findings.get(criterion) or {"cause": asked["cause"], "detail": asked["detail"]}
            yield without_blanks(
                criterion=texts.add(criterion),
                work=texts.add(asked["work"]),
                task=texts.add(asked["task"] or ""),
                verdict=said.get("opinion"),
                confidence=said.get("confidence"),
                cause=said["cause"],
                why=texts.add(" ".join(said.get("issues", ())) or said["detail"]),
            )


def _part(name: str, value: Any, texts: Texts) -> Shown:
    passages = passages_in(value) if isinstance(value, list) else []
    if not (passages and all(passage.text for passage in passages)):
        return {"name": one_line(name), "text": texts.add(as_text(value))}
    shown = [(texts.add(", ".join(p.names)), texts.add(p.text)) for p in passages]
    return {"name": one_line(name), "passages": shown}
