"""From a test's assertions to checks."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.templates.rendering import strings_in
from assay.evals.checks.base import Answer, Check
from assay.evals.checks.combined import AnyOf, Not
from assay.evals.checks.judge import Judge
from assay.evals.checks.similar import Similar
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.assertions import checks, judged
from assay.evals.formats.promptfoo.assertions.outputs import Transformed
from assay.evals.formats.promptfoo.assertions.plain import (
    PLAIN_TYPES,
    Prices,
    one_text,
    plain_check,
)
from assay.evals.formats.promptfoo.assertions.script_checks import (
    JavaScriptAssertion,
    PythonAssertion,
    ScriptAssertion,
)
from assay.evals.formats.promptfoo.code import scripts
from assay.evals.formats.promptfoo.code.scripts import Script, names_script, script_in_file
from assay.evals.formats.promptfoo.code.splicing import spliced
from assay.evals.formats.promptfoo.config import javascript, nunjucks
from assay.evals.formats.promptfoo.config.format import Assertion, code_in_data, read, unsupported
from assay.evals.formats.promptfoo.config.remarks import going_on, notice
from assay.evals.formats.promptfoo.config.sources import inlined, is_file, listed
from assay.ledger.records import CheckResult

_ON_CRITERIA = (
    *("llm-rubric", "g-eval", "model-graded-closedqa", "factuality", "model-graded-factuality"),
    *("answer-relevance", "select-best"),
)
_ON_CONTEXT = ("context-faithfulness", "context-recall", "context-relevance")
_SIMILAR = ("similar", "similar:cosine", "similar:dot", "similar:euclidean")
TYPES = (*PLAIN_TYPES, *_ON_CRITERIA, *_ON_CONTEXT, *_SIMILAR, "python", "javascript")
REFUSED_TYPES = """
    agent-rubric classifier conversation-relevance guardrails max-score meteor moderation perplexity
    perplexity-score pi ruby search-rubric skill-used trace-error-spans trace-span-count
    trace-span-duration trajectory webhook
""".split()  # noqa: SIM905
_SET = "assert-set"
_TEMPLATE = "#/assertionTemplates/"
_USUAL_THRESHOLDS = (
    {"g-eval": 0.7} | dict.fromkeys(_SIMILAR, 0.75) | dict.fromkeys(_ON_CONTEXT, 0.5)
)

Written = tuple[Any, Place, Folder]  # An assertion, and the folder for the files that it names.


class _Computed(Check, frozen=True, tag="javascript"):
    """An assertion whose value a script works out from the answer."""

    source: ScriptAssertion
    assertion: Assertion

    def expected(self) -> str:
        return f"to pass `{self.assertion.type}` with the value from {self.source.script}"

    async def grade(self, answer: Answer) -> CheckResult:
        returned = await self.source.call(answer)
        if problem := returned.crash or returned.assertion:
            said = answer.session.without_keys(problem)
            return self.undecided(said) if returned.crash else self.verdict(False, said, 0)
        try:
            check = plain_check(
                self.assertion, returned.value, Place(Path(self.source.function.file))
            )
        except InputError as error:
            return self.undecided(str(error))
        return await check.grade(answer)


@dataclass(kw_only=True)
class AssertionReader:
    """Reads the assertions of one test, for one prompt and one provider."""

    scope: nunjucks.Scope
    context: dict[str, Any]
    prompt: str
    prompts: dict[str, str]
    templates: dict[str, Any]
    from_data: set[str]  # The variables that a file brought.
    prices: Prices
    place: Place  # The config's.
    folder: Folder  # The config's.
    test_place: Place
    graders: list[tuple[Any, Place]] = field(default_factory=list)  # One for each judged assertion.
    comparisons: list[tuple[Check, Place]] = field(default_factory=list)  # They count in no score.
    types: list[str] = field(default_factory=list)  # Of those read so far, within sets too.

    def read(self, written: list[Written], threshold: float | None) -> tuple[Check, ...]:
        group = self._group(written, threshold, nested=False)
        is_plain = threshold is None and all(weight == 1 for weight in group.weights)
        return group.checks if is_plain or not group.checks else (group,)

    def _group(
        self, written: list[Written], threshold: float | None, *, nested: bool
    ) -> checks.Weighted:
        parts, weights = [], []
        for item, here, folder in written:
            with going_on(self.test_place):
                assertion, place = self._entry(item, here)
                if place.keys[:1] == ("assertionTemplates",) and place.path == self.place.path:
                    folder = self.folder
                if assertion.type != _SET:
                    self.types.append(assertion.type)
                    check = self._check(assertion, place, folder)
                elif nested or not assertion.parts:
                    raise place.error(f"An `{_SET}` lists assertions, and no set, under `assert`.")
                else:
                    inner = [(*part, folder) for part in listed(assertion.parts, place / "assert")]
                    check = self._group(inner, assertion.threshold, nested=True)
                if assertion.type == "select-best":
                    self.comparisons.append((check, place))
                else:
                    parts.append(check)
                    weights.append(assertion.weight)
        return checks.Weighted(tuple(parts), tuple(weights), threshold)

    def _entry(self, item: Any, place: Place) -> tuple[Assertion, Place]:
        if isinstance(item, dict) and item.keys() == {"$ref"}:
            name = str(item["$ref"]).removeprefix(_TEMPLATE)
            if name not in self.templates:
                raise unsupported("$ref", place, f"Here it can point only to {_TEMPLATE}NAME.")
            item, place = self.templates[name], self.place / "assertionTemplates" / name
        kind = str(item.get("type", _SET)) if isinstance(item, dict) else _SET
        bare = kind.removeprefix("not-")
        if bare.partition(":")[0] in (*REFUSED_TYPES, "promptfoo") or kind == "not-select-best":
            raise unsupported(kind, place / "type")
        if kind and kind != _SET and bare not in TYPES:
            near = get_close_matches(kind, TYPES, 1, 0.88)
            advice = f"Did you mean `{near[0]}`?" if near else "Write it in `javascript`."
            raise (place / "type").error(f"There is no type of assertion `{kind}`. {advice}")
        return read(item, Assertion, place), place

    def _check(self, assertion: Assertion, place: Place, folder: Folder) -> Check:
        kind, here = assertion.type.removeprefix("not-"), place / "value"
        if kind in ("python", "javascript"):
            check = self._script(assertion, here, folder)
        elif kind in PLAIN_TYPES and is_file(assertion.value) and names_script(assertion.value):
            script = script_in_file(assertion.value, "get_assert", here, folder, "assertion")
            bare = Assertion(assertion.type, None, assertion.threshold)
            check = _Computed(self._calling(script, assertion), bare)
        else:
            self._refuse_idle_cells(assertion, here)
            value = self._value(assertion.value, here, folder)
            if kind in PLAIN_TYPES:
                check = plain_check(assertion, value, here, self.prices)
            else:
                check = self._by_model(kind, assertion, value, place, folder)
                check = check if kind == assertion.type else Not((check,))
        if isinstance(check, checks.Broken):
            notice(f"Every answer fails {check.what}, as in promptfoo: {check.flaw}.", here)
        if not assertion.transform:
            return check
        script = scripts.read_transform(assertion.transform, place / "transform", folder)
        return Transformed(check, (None, script), self.transform_context)

    @property
    def transform_context(self) -> dict[str, Any]:
        return {"vars": self.context["vars"], "prompt": {"label": self.prompt, "raw": self.prompt}}

    def _script(self, assertion: Assertion, place: Place, folder: Folder) -> Check:
        is_python = assertion.type.endswith("python")
        if folder.confined:
            raise code_in_data("Python" if is_python else "JavaScript", place)
        written = one_text(assertion.value, place)
        if is_file(written) and names_script(written):
            script = script_in_file(written, "get_assert", place, folder, "assertion")
            return self._calling(script, assertion)
        if is_file(written) or written.startswith("package:"):
            raise unsupported(written, place, "Name a .py or .js file.")
        code = spliced(written, self.scope, self.from_data, place, is_python=is_python)
        script = scripts.written_script(code, "run" if is_python else "assertion", folder)
        if flaw := script.flaw():
            return checks.Broken(str(Script(script.function, written)), flaw)
        return self._calling(script, assertion)

    def _calling(self, script: Script, assertion: Assertion) -> ScriptAssertion:
        context = self.context | ({"config": assertion.config} if assertion.config else {})
        kind = PythonAssertion if script.is_python else JavaScriptAssertion
        negated = assertion.type.startswith("not-")
        return kind(
            script.function, script.code, assertion.threshold, negated, context, self.prompts
        )

    def _by_model(
        self, kind: str, assertion: Assertion, value: Any, place: Place, folder: Folder
    ) -> Check:
        here, threshold = place / "value", assertion.threshold
        threshold = _USUAL_THRESHOLDS.get(kind, 0) if threshold is None else threshold
        values = value if isinstance(value, list) and value else [value]
        if kind in _SIMILAR:
            notice("`similar` uses Assay's embedding model, whose scores are its own.", place)
            # Between vectors of length 1, the distance follows from the cosine.
            least = 1 - threshold**2 / 2 if kind.endswith("euclidean") else threshold
            written = [{"text": one_text(text, here), "threshold": least} for text in values]
            similar = tuple(Similar.read(each, here, folder) for each in written)
            return similar[0] if len(similar) == 1 else AnyOf(similar)
        if kind not in _ON_CONTEXT[:2]:  # Those are for the model that does the grounding.
            self.graders.append((assertion.provider, place / "provider"))
        if kind in _ON_CONTEXT:
            context = self._context(kind, assertion, place, folder)
            about = (
                context,
                self.transform_context if isinstance(context, Script) else {},
                threshold,
            )
            if kind == "context-relevance":
                return judged.RelevantContext(*about, self._on_query(judged.HELPS))
            reference = one_text(value, here) if kind == "context-recall" else None
            return judged.FollowsFromContext(*about, reference)
        if kind == "g-eval" and len(values) > 1:
            each = tuple(Judge((one_text(text, here).strip(),), self.prompt) for text in values)
            return checks.Weighted(each, (1,) * len(each), threshold)
        if assertion.threshold is not None:
            notice(f"The judge gives no score, so `{kind}` must pass, at any `threshold`.", place)
        return self._on_criterion(kind, values[0] if len(values) == 1 else value, here, folder)

    def _on_criterion(self, kind: str, value: Any, place: Place, folder: Folder) -> Check:
        if kind == "answer-relevance":
            return self._on_query(judged.ADDRESSES)
        text = one_text(
            javascript.stringify(value) if isinstance(value, dict | list) else value, place
        )
        if kind == "select-best":
            return judged.SelectBest(text)
        if kind == "llm-rubric":
            return Judge.read(text, place, folder)
        text = judged.FACTUAL.format(text) if kind.endswith("factuality") else text
        return Judge((text.strip(),), self.prompt)

    def _on_query(self, criterion: str) -> Judge:
        query = self.scope.get("query")
        return Judge((criterion,), query if isinstance(query, str) else self.prompt)

    def _context(
        self, kind: str, assertion: Assertion, place: Place, folder: Folder
    ) -> str | Script:
        if written := assertion.context_transform:
            return scripts.read_transform(written, place / "contextTransform", folder)
        usual = self.prompt if kind == "context-recall" else None
        return judged.require_context(self.scope.get("context") or usual, place)

    def _refuse_idle_cells(self, assertion: Assertion, place: Place) -> None:
        """promptfoo would pass nearly every answer, and its verdicts are not ours to change."""
        is_pattern = assertion.type.endswith("regex")
        is_ban = assertion.type.startswith(("not-contains", "not-icontains", "not-regex"))
        for text in strings_in(assertion.value) if is_pattern or is_ban else ():
            for name in () if "{%" in text else nunjucks.SLOT.findall(text):
                cell = self.scope.get(name, name)
                if is_pattern and (cell is None or not str(cell).strip()):
                    raise place.error(f"The variable {name!r} leaves a gap in this pattern.")
                if is_ban and name in self.from_data and str(cell) != str(cell).strip():
                    raise place.error(f"Remove the space around {cell!r}, or this ban misses it.")

    def _value(self, value: Any, place: Place, folder: Folder) -> Any:
        """Texts are rendered, alone or in a list. Those in a mapping or a file are not."""
        if isinstance(value, list):
            return [self._value(v, place, folder) if isinstance(v, str) else v for v in value]
        if is_file(value):
            return inlined(value, place, folder)[0]
        if isinstance(value, str) and value.startswith("package:"):
            raise unsupported("package:", place)
        return nunjucks.render(value, self.scope, place) if isinstance(value, str) else value
