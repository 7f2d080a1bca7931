"""One sample as the page has it. Each of its long texts is a number in `Texts`."""

from collections.abc import Sequence
from typing import Any

from assay.core.files.scalars import as_text
from assay.core.views.text import one_line
from assay.evals.checks.passages import passages_in
from assay.ledger.records import CaseRecord, CheckResult, Event, SampleRecord
from assay.reports.findings import describe_check, telling_answer, turn_of
from assay.reports.html.blocks import without_blanks
from assay.reports.html.questions import questions_of
from assay.reports.html.texts import Texts
from assay.reports.html.transcripts import Shown, entries_of, inner_calls, prompt_and_steps


def shown_sample(
    case: CaseRecord, sample: SampleRecord, events: Sequence[Event], texts: Texts
) -> Shown:
    entries = entries_of(sample)
    prompt, steps = prompt_and_steps(entries, len(sample.earlier_turns) + 1, texts)
    asked = [entry for entry in entries if entry.role == "user"] or entries[:-1]
    return {"seconds": round(sample.usage.seconds, 3)} | without_blanks(
        repeat=sample.repeat,
        seed=sample.seed,
        outcome=sample.outcome,
        cause=sample.cause,
        detail=texts.add(sample.detail),
        prompt=prompt,
        steps=steps,
        preview=texts.add(telling_answer(sample)),
        checks=[_check(check, texts) for check in sample.checks],
        questions=questions_of(case, sample, events, asked[-1].text if asked else "", texts),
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


def _part(name: str, value: Any, texts: Texts) -> Shown:
    passages = passages_in(value) if isinstance(value, list) else []
    if not (passages and all(passage.text for passage in passages)):
        return {"name": one_line(name), "text": texts.add(as_text(value))}
    shown = [(texts.add(", ".join(p.names)), texts.add(p.text)) for p in passages]
    return {"name": one_line(name), "passages": shown}
