"""The `python` assertion, with promptfoo's arguments and its reading of what is returned."""

import re
import textwrap
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct, field

from assay.core.encoding import shorten, to_json_text
from assay.core.files.place import Place
from assay.evals.checks.base import Answer, Check
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo import inline
from assay.evals.formats.promptfoo.checks import output_of
from assay.evals.formats.promptfoo.sources import SCHEME, is_file
from assay.ledger.records import CheckResult
from assay.models.schemas import parse_json
from assay.runtime.workers.source import Function

SECONDS = 120
_LEADING_NUMBER = re.compile(r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")


class _Grade(Struct):
    passed: bool = field(name="pass")
    score: float
    reason: str


def read_code(value: str, place: Place, folder: Folder) -> tuple[Function, str]:
    """The function to call, and the code for it to run if that is written in the config."""
    if is_file(value):
        file, _, name = value.removeprefix(SCHEME).partition(":")
        return folder.function(f"{file}:{name or 'get_assert'}", place), ""
    try:
        compile(_as_function(value), "<assertion>", "exec")
    except (SyntaxError, ValueError) as error:
        raise place.error(f"This is not valid Python: {getattr(error, 'msg', error)}.") from None
    # Its file is named only at the call, so that no digest holds where Assay is installed.
    return Function("", "run", str(folder.path.absolute()), (), ""), value


def _as_function(code: str) -> str:
    body = code if "\n" in code else f"return {code}"
    return f"def assertion(output, context):\n{textwrap.indent(body, '    ')}"


class PythonAssertion(Check, frozen=True, tag="python"):
    function: Function
    code: str
    threshold: float | None
    negated: bool
    context: dict[str, Any]
    prompts: dict[str, str]  # Each as rendered, by its name.

    def expected(self) -> str:
        judge = f"`{shorten(self.code, 80)}`" if self.code else self.function
        return f"{judge} to {'reject' if self.negated else 'accept'} it"

    async def grade(self, answer: Answer) -> CheckResult:
        output = output_of(answer)
        arguments = [output, self._context(answer, output)]
        function = self.function
        if self.code:
            function = msgspec.structs.replace(function, file=inline.__file__)
            arguments.append(_as_function(self.code))
        returned = await answer.session.check_workers.call(function, arguments, SECONDS)
        if returned.timed_out:
            return self.undecided(f"The assertion gave no verdict: {returned.crash}.")
        # Configs rely on this: `json.loads(output)["a"] == 1` fails an answer that is not JSON.
        if problem := returned.crash or returned.assertion:
            return self.verdict(False, f"it raised {problem}", 0)
        return self._read(_decoded(returned.value))

    def _context(self, answer: Answer, output: Any) -> dict[str, Any]:
        usage = answer.sample.usage
        read, written = usage.prompt_tokens or 0, usage.output_tokens or 0
        tokens = {"prompt": read, "completion": written, "total": read + written}
        response = {"output": output, "finishReason": answer.sample.finish, "tokenUsage": tokens}
        return self.context | {
            "prompt": self.prompts[answer.job.prompt or ""],
            "provider": {"label": answer.job.model},
            "providerResponse": response,
        }

    def _read(self, value: Any) -> CheckResult:
        if isinstance(value, bool):
            return self.verdict(value != self.negated)
        if isinstance(value, int | float):
            enough = value > 0 if self.threshold is None else value >= self.threshold
            return self.verdict(enough != self.negated, f"it scored {value:g}", value)
        try:
            named = {key.rstrip("_"): item for key, item in value.items()}
            grade = msgspec.convert(named, _Grade)
        except (AttributeError, msgspec.ValidationError):
            shown = shorten(to_json_text(value), 60)
            wanted = "a bool, a number, or a dict with `pass`, `score` and `reason`"
            return self.verdict(False, f"it returned {shown}, which is not {wanted}", 0)
        enough = grade.passed and (self.threshold is None or grade.score >= self.threshold)
        return self.verdict(enough != self.negated, grade.reason, grade.score)


def _decoded(value: Any) -> Any:
    """Text stands for what it spells."""
    if not isinstance(value, str):
        return value
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if value.startswith("{"):
        with suppress(ValueError):
            return parse_json(value)
    number = _LEADING_NUMBER.match(value)
    return float(number[0]) if number else value
