"""An answer as promptfoo's assertions see it: as data where it is data, and after any transform."""

from typing import Any

from msgspec import structs

from assay.evals.checks.base import Answer, Check
from assay.evals.formats.promptfoo.code.scripts import Script
from assay.evals.formats.promptfoo.config.javascript import stringify
from assay.ledger.records import CheckResult, ToolCall
from assay.models.schemas import parsed_if_json


class TransformedAnswer(Answer, gc=False):
    value: Any
    before: Any  # What it was before the test's own transform.


def output_of(answer: Answer) -> Any:
    if isinstance(answer, TransformedAnswer):
        return answer.value
    job = answer.job
    if (response := response_of(answer)) and not isinstance(response.get("output", ""), str):
        return response["output"]
    if answer.tool_calls:
        calls = [_as_json(call) for call in answer.tool_calls]
        message = {"role": "assistant", "content": answer.text, "tool_calls": calls}
        return message if answer.text.strip() else calls
    has_schema = job.model and job.request.settings.schema is not None
    if has_schema and answer.session.models.get(job.model or "").spec.provider == "openai":
        return parsed_if_json(answer.text)
    return answer.text


def response_of(answer: Answer) -> dict[str, Any]:
    """All that a provider returned, if it is a program."""
    return dict(answer.sample.parts.get("response", {}))


def text_of(output: Any) -> str:
    return output if isinstance(output, str) else stringify(output)


def _as_json(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": text_of(call.arguments)}
    return {"id": call.id or call.name, "type": "function", "function": function}


async def transformed(script: Script, output: Any, context: dict[str, Any], answer: Answer) -> Any:
    """Raises ValueError with the reason."""
    if metadata := response_of(answer).get("metadata"):
        context = context | {"metadata": metadata}
    returned = await script.call(answer.session.check_workers, output, context)
    if returned.value is None:
        problem = returned.crash or returned.assertion or "it returned nothing"
        raise ValueError(answer.session.without_keys(f"The transform {script} failed: {problem}."))
    return returned.value


class Transformed(Check, frozen=True, tag="transform"):
    """Gives `check` the output of the provider's transform, then the test's, then its own."""

    check: Check
    scripts: tuple[Script | None, ...]
    context: dict[str, Any]
    one_function: bool = False  # The provider has `functions`, whose call stands alone.

    def parts(self) -> tuple[Check, ...]:
        return (self.check,)

    def expected(self) -> str:
        return self.check.expected()

    async def grade(self, answer: Answer) -> CheckResult:
        value = output_of(answer)
        if self.one_function and answer.tool_calls:
            value = _as_json(answer.tool_calls[0])["function"]
        before = answer.before if isinstance(answer, TransformedAnswer) else value
        for index, script in enumerate(self.scripts):
            try:
                value = await transformed(script, value, self.context, answer) if script else value
            except ValueError as error:
                return self.undecided(str(error))
            if index == 0 and not isinstance(answer, TransformedAnswer):
                before = value
        sample = answer.sample
        if any(self.scripts):  # A ban looks at what the transform left, and no further.
            sample = structs.replace(sample, reasoning="")
        output = TransformedAnswer(
            text_of(value), (), sample, answer.job, answer.session, value, before
        )
        return await self.check.grade(output)
