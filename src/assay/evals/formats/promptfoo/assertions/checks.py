"""promptfoo's assertions on text, as checks. Nothing is trimmed, and case is JavaScript's."""

import re
import unicodedata
from typing import Any

from msgspec import structs

from assay.core.encoding import count_of, shorten
from assay.core.files.bounded import PastLimit
from assay.evals.checks.base import Answer, Check, quoted
from assay.evals.checks.counts import Range
from assay.evals.checks.differences import text_difference, value_difference
from assay.evals.formats.promptfoo.assertions.json_answers import objects_in
from assay.evals.formats.promptfoo.assertions.outputs import output_of, response_of, text_of
from assay.evals.formats.promptfoo.code.engine import regex_finds
from assay.evals.formats.promptfoo.config.javascript import SPACES, code_units, is_same, stringify
from assay.ledger.records import CheckResult
from assay.models.schemas import find_violation, parse_json


class OnText(Check, frozen=True):
    async def grade(self, answer: Answer) -> CheckResult:
        output = output_of(answer)
        try:  # For a ban, `answer.text` holds all that a program printed.
            return self.judge(answer.text if isinstance(output, str) else text_of(output))
        except PastLimit as error:
            return self.undecided(f"The answer cannot be checked: {error}.")

    def judge(self, text: str) -> CheckResult:
        raise NotImplementedError


class ContainsAssertion(OnText, frozen=True, tag="contains"):
    phrases: tuple[str, ...]
    needs_all: bool
    any_case: bool

    def expected(self) -> str:
        some = "" if len(self.phrases) == 1 else "all of " if self.needs_all else "one of "
        case = " in any letter case" if self.any_case else ""
        return f"to contain {some}{', '.join(map(quoted, self.phrases))}{case}"

    def judge(self, text: str) -> CheckResult:
        fold = str.lower if self.any_case else str
        missing = [phrase for phrase in self.phrases if fold(phrase) not in fold(text)]
        has_some = len(missing) < len(self.phrases)
        if self.needs_all and missing and has_some:
            return self.verdict(False, f"missing {', '.join(map(quoted, missing))}")
        return self.verdict(has_some)


class EqualsAssertion(OnText, frozen=True, tag="equals"):
    text: str

    def expected(self) -> str:
        return f"to be exactly {quoted(self.text)}"

    def judge(self, text: str) -> CheckResult:
        return self.verdict(text == self.text, text_difference(self.text, text))


class EqualsNormalized(EqualsAssertion, frozen=True, tag="equals"):
    form: Any

    def judge(self, text: str) -> CheckResult:
        ours, theirs = (unicodedata.normalize(self.form, each) for each in (self.text, text))
        return self.verdict(ours == theirs)


class StartsWithAssertion(OnText, frozen=True, tag="starts-with"):
    text: str

    def expected(self) -> str:
        return f"to start with {quoted(self.text)}"

    def judge(self, text: str) -> CheckResult:
        return self.verdict(text.startswith(self.text))


class RegexAssertion(OnText, frozen=True, tag="regex"):
    pattern: str

    def expected(self) -> str:
        return f"to match /{self.pattern}/"

    def judge(self, text: str) -> CheckResult:
        try:
            return self.verdict(regex_finds(self.pattern, text))
        except TimeoutError:
            return self.undecided("The regex ran past its limits of time and memory. Simplify it.")


class Levenshtein(OnText, frozen=True, tag="levenshtein"):
    text: str
    limit: float

    def expected(self) -> str:
        return f"to be within {self.limit:g} edits of {quoted(self.text)}"

    def judge(self, text: str) -> CheckResult:
        from rapidfuzz.distance.Levenshtein import distance

        edits = distance(code_units(text), code_units(self.text))
        return self.verdict(edits <= self.limit, count_of(edits, "edit"))


class WordCount(OnText, frozen=True, tag="word-count"):
    bounds: Range

    def expected(self) -> str:
        return self.bounds.of("word")

    def judge(self, text: str) -> CheckResult:
        words = len(re.findall(f"[^{SPACES}]+", text))
        return self.verdict(self.bounds.holds(words), count_of(words, "word"))


class EqualsJson(OnText, frozen=True, tag="equals"):
    value: Any

    def expected(self) -> str:
        return f"to be the JSON {shorten(stringify(self.value))}"

    def judge(self, text: str) -> CheckResult:
        try:
            if is_same(self.value, found := parse_json(text)):
                return self.verdict(True)
        except ValueError as error:
            return self.verdict(False, str(error))
        return self.verdict(False, value_difference(self.value, found, "$", is_same))


class ContainsJson(OnText, frozen=True, tag="contains-json"):
    schema: dict[str, Any] | None

    def expected(self) -> str:
        return f"to contain a JSON object{' that fits the schema' if self.schema else ''}"

    def judge(self, text: str) -> CheckResult:
        flaw: str | None = "it holds none"
        for found in objects_in(text):
            if (flaw := find_violation(self.schema or {}, found)) is None:
                break
        return self.verdict(flaw is None, flaw or "")


class FinishReason(Check, frozen=True, tag="finish-reason"):
    reason: str

    def expected(self) -> str:
        return f"to finish with the reason {quoted(self.reason)}"

    async def grade(self, answer: Answer) -> CheckResult:
        finish = answer.sample.finish or ""
        return self.verdict(finish.lower() == self.reason.lower(), f"it was {quoted(finish)}")


class Cost(Check, frozen=True, tag="cost"):
    limit: float
    prices: tuple[float, float] | None  # Of a token read and of one written.

    def expected(self) -> str:
        return f"to cost at most {self.limit:g}"

    async def grade(self, answer: Answer) -> CheckResult:
        cost, usage = response_of(answer).get("cost"), answer.sample.usage
        if self.prices and usage.prompt_tokens is not None and usage.output_tokens is not None:
            cost = usage.prompt_tokens * self.prices[0] + usage.output_tokens * self.prices[1]
        elif answer.job.model and answer.session.models.get(answer.job.model).spec.provider in (
            "local",
            "mlx",
        ):
            cost = 0  # Our own engine sends no bill. A server on loopback may be a proxy.
        if not isinstance(cost, int | float):
            return self.undecided(
                "The cost is not known. It needs `inputCost` and `outputCost` in the provider's "
                "`config` and a count of tokens, or a program that returns `cost`."
            )
        return self.verdict(cost <= self.limit, f"it cost {cost:.3g}")


class Broken(Check, frozen=True, tag="broken"):
    """An assertion that does not compile. promptfoo fails every answer, even under `not-`."""

    what: str
    flaw: str

    def expected(self) -> str:
        return f"to pass {self.what}"

    async def grade(self, answer: Answer) -> CheckResult:
        return self.verdict(False, f"that does not compile: {self.flaw}", 0)


class Ungraded(Check, frozen=True, tag="ungraded"):
    """Keeps a test from passing when a likely slip left it with nothing to fail."""

    why: str

    def expected(self) -> str:
        return "to be graded"

    async def grade(self, answer: Answer) -> CheckResult:
        return self.undecided(self.why)


class Weighted(Check, frozen=True, tag="assert-set"):
    """With a threshold, the weighted mean of the scores decides. Without, each must pass."""

    checks: tuple[Check, ...]
    weights: tuple[float, ...]
    threshold: float | None

    def parts(self) -> tuple[Check, ...]:
        return self.checks

    def expected(self) -> str:
        rule = "all of" if self.threshold is None else f"a score of {self.threshold:g} from"
        return f"{rule}: {'; '.join(check.expected() for check in self.checks)}"

    async def grade(self, answer: Answer) -> CheckResult:
        results = [await check.grade(answer) for check in self.checks]
        # A weight of 0 excuses an assertion, though not a set of them.
        failed = [
            result.expected + (f" ({result.reason})" if result.reason else "")
            for check, result, weight in zip(self.checks, results, self.weights, strict=True)
            if result.outcome == "fail" and (weight or isinstance(check, Weighted))
        ]
        undecided = next((result for result in results if result.outcome == "error"), None)
        if undecided and not (failed and self.threshold is None):
            return structs.replace(undecided, check=self.kind, expected=self.expected())
        total = 0.0
        for result, weight in zip(results, self.weights, strict=True):  # `sum` rounds otherwise.
            total += weight * (result.outcome == "pass" if result.score is None else result.score)
        score = total / sum(self.weights) if any(self.weights) else 0.0
        passed = not failed if self.threshold is None else score >= self.threshold
        missed = f"; missed: {'; '.join(failed)}" if failed else ""
        return self.verdict(passed, f"it scored {score:.3g}{missed}", score)
