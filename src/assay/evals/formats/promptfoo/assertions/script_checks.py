"""The `python` and `javascript` assertions, with promptfoo's arguments and results."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct, field

from assay.core.encoding import shorten, to_json_text
from assay.evals.checks.base import Answer, Check
from assay.evals.formats.promptfoo.assertions.outputs import output_of, response_of
from assay.evals.formats.promptfoo.code.scripts import Script
from assay.ledger.records import CheckResult
from assay.models.schemas import parse_json
from assay.runtime.workers.functions import Returned
from assay.runtime.workers.source import Function

_LEADING_NUMBER = re.compile(r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")


class _Grade(Struct, rename="camel"):
    passed: bool = field(name="pass")
    score: float
    reason: str
    named_scores: dict[str, float | bool | None] | None = None


class ScriptAssertion(Check, frozen=True):
    function: Function
    code: str
    threshold: float | None
    negated: bool
    context: dict[str, Any]
    prompts: dict[str, str]  # Each as rendered, by its name.

    @property
    def script(self) -> Script:
        return Script(self.function, self.code)

    def expected(self) -> str:
        return f"{self.script} to {'reject' if self.negated else 'accept'} it"

    async def call(self, answer: Answer) -> Returned:
        output = output_of(answer)
        workers = answer.session.check_workers
        return await self.script.call(
            workers, output, self._context(answer, output), style="assertion"
        )

    async def grade(self, answer: Answer) -> CheckResult:
        returned, without_keys = await self.call(answer), answer.session.without_keys
        if returned.crash:
            return self.undecided(f"The assertion gave no verdict: {without_keys(returned.crash)}.")
        # Configs rely on this: `json.loads(output)["a"] == 1` fails an answer that is not JSON.
        if returned.assertion:
            return self.verdict(False, f"it raised {without_keys(returned.assertion)}", 0)
        return self._read(_decoded(returned.value) if self.kind == "python" else returned.value)

    def _context(self, answer: Answer, output: Any) -> dict[str, Any]:
        usage, model = answer.sample.usage, answer.job.model
        read, written = usage.prompt_tokens or 0, usage.output_tokens or 0
        tokens = {"prompt": read, "completion": written, "total": read + written}
        response = {"finishReason": answer.sample.finish, "tokenUsage": tokens}
        response |= response_of(answer) | {"output": output}
        spec = answer.session.models.get(model).spec if model else None
        return self.context | {
            "prompt": self.prompts[answer.job.prompt or ""],
            "provider": {"id": spec and f"{spec.provider}:{spec.name}", "label": model}
            | self.context.get("provider", {}),
            "providerResponse": response,
            **({"metadata": response["metadata"]} if "metadata" in response else {}),
        }

    def _read(self, value: Any) -> CheckResult:
        if isinstance(value, bool):
            return self.verdict(value != self.negated)
        if isinstance(value, int | float):
            enough = value > 0 if self.threshold is None else value >= self.threshold
            return self.verdict(enough != self.negated, f"it scored {value:g}", value)
        try:
            grade = msgspec.convert(value, _Grade)
        except msgspec.ValidationError as error:
            shown = shorten(to_json_text(value), 60)
            wanted = "a boolean, a number, or all of `pass`, `score` and `reason`"
            return self.verdict(False, f"it returned {shown}, which is not {wanted}: {error}", 0)
        # promptfoo holds only Python's grades to the threshold.
        is_low = (
            self.kind == "python" and self.threshold is not None and grade.score < self.threshold
        )
        return self.verdict(
            (grade.passed and not is_low) != self.negated, grade.reason, grade.score
        )


class PythonAssertion(ScriptAssertion, frozen=True, tag="python"):
    pass


class JavaScriptAssertion(ScriptAssertion, frozen=True, tag="javascript"):
    pass


def _decoded(value: Any) -> Any:
    """Text stands for what it spells, and `pass_` for `pass`."""
    if isinstance(value, dict):
        return {key.rstrip("_"): item for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if value.startswith("{"):
        with suppress(ValueError):
            return _decoded(parse_json(value))
    number = _LEADING_NUMBER.match(value)
    return float(number[0]) if number else value
