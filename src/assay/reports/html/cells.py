"""The grid: a row for each case, and in it a cell for each model and prompt."""

from collections import Counter
from typing import Any

import msgspec
from msgspec import structs

from assay.core.encoding import to_json_text
from assay.core.errors import Cause
from assay.core.files.scalars import as_text
from assay.core.views.text import one_line
from assay.evals.results.comparison import Change
from assay.evals.results.summary import Column
from assay.ledger.database import Ledger
from assay.ledger.queries import samples_of
from assay.ledger.records import CaseRecord, SampleRecord
from assay.reports.comparison import result_words
from assay.reports.findings import answer_of, describe_check, repeats_note
from assay.reports.html.texts import Texts

MOST_SAMPLES = 50_000
_TARGET_INPUTS = ("vars", "command", "stdin", "body")
_ALWAYS = ("column", "passed", "samples", "seconds")


class Grid:
    def __init__(self, ledger: Ledger, cases: int, changes: list[Change]) -> None:
        self.texts = Texts()
        self.columns: dict[Column, int] = {}
        self.rows: dict[tuple[str, str], dict[str, Any]] = {}
        self.causes: Counter[Cause] = Counter()  # Of samples, since a case can pass despite some.
        self.samples_left_out = 0
        self._ledger = ledger
        self._samples_of_a_case = max(1, MOST_SAMPLES // max(1, cases))
        self._flips = {(c.suite, c.id, c.b.model, c.b.prompt): c for c in changes if c.flipped}

    def add(self, case: CaseRecord) -> None:
        row = self.rows.setdefault(
            (case.suite, case.id),
            {
                "suite": one_line(case.suite),
                "id": one_line(case.id),
                "tier": case.tier,
                "tags": [one_line(tag) for tag in case.tags],
                "cells": [],
            },
        )
        # Any beyond the repeats were drawn by `watch` to test a baseline, and decide nothing.
        samples = [s for s in samples_of(self._ledger, case) if s.repeat <= case.repeats]
        causes = [sample.cause for sample in samples if sample.cause]
        self.causes.update(causes)
        # The first is the one that the grid shows: it went the way the case did.
        samples.sort(key=lambda s: (s.outcome, s.cause) != (case.outcome, case.cause))
        kept = samples[:1] + sorted(samples[1:], key=lambda s: s.outcome == "pass")
        del kept[self._samples_of_a_case :]
        self.samples_left_out += len(samples) - len(kept)
        flip = self._flips.get((case.suite, case.id, case.model, case.prompt))
        cell = {
            "column": self.columns.setdefault((case.model, case.prompt), len(self.columns)),
            "outcome": case.outcome,
            "passed": case.passed,
            "repeats": case.repeats,
            "note": repeats_note(case),
            "causes": sorted(set(causes)),
            "source": case.source != "live" and case.source,
            "was": flip and result_words(flip.a),
            "samples": [self._sample(sample) for sample in kept],
        }
        row["cells"].append(_without_blanks(cell))

    def _sample(self, sample: SampleRecord) -> dict[str, Any]:
        add = self.texts.add
        calls = structs.replace(sample, output="")
        shown = {
            "repeat": sample.repeat,
            "seed": sample.seed,
            "outcome": sample.outcome,
            "cause": sample.cause,
            "detail": add(sample.detail),
            "messages": [(add(role), add(text)) for role, text in _messages(sample.request)],
            "output": add(sample.output),
            "calls": add(answer_of(calls)),
            "reasoning": add(sample.reasoning),
            "checks": [(c.outcome, add(c.check), add(describe_check(c))) for c in sample.checks],
            "score": None if sample.score is None else f"{sample.score:.3g}",
            "seconds": round(sample.usage.seconds, 3),
            "tokensIn": sample.usage.prompt_tokens,
            "tokensOut": sample.usage.output_tokens,
            "pruned": sample.pruned,
        }
        return _without_blanks(shown)


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value or name in _ALWAYS}


def _messages(request: str) -> list[tuple[str, str]]:
    """Only what was said: settings can hold a credential, and images would swell the page."""
    body = msgspec.json.decode(request) if request else {}
    messages = body.get("messages")
    if not isinstance(messages, list):
        return [(name, as_text(body[name])) for name in _TARGET_INPUTS if body.get(name)]
    return [(str(m.get("role", "")), _content(m)) for m in messages if isinstance(m, dict)]


def _content(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    if isinstance(content, list):
        parts = [p.get("text", "[image]") if isinstance(p, dict) else p for p in content]
    else:
        parts = [content, *("[image]" for _ in message.get("images") or ())]
    if calls := message.get("tool_calls"):
        parts.append(to_json_text(calls))
    return "\n".join(filter(None, map(str, parts)))
