"""What `classify` and `examples` add to a case's jobs."""

from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from assay.core.templates.rendering import is_template, names_in
from assay.evals.cases.case import Case
from assay.evals.cases.prompts import History, MessageTemplate
from assay.evals.checks.base import Check
from assay.evals.checks.label import RightLabel
from assay.evals.suite import LoadedSuite
from assay.ledger.records import Predictions
from assay.models.choices import choosing
from assay.models.records import Message, Request
from assay.runtime.session import Session

if TYPE_CHECKING:
    from assay.evals.examples.picking import Render


class Guidance(Struct, frozen=True):
    variables: dict[str, Any] = {}  # `labels` and `examples`, for templates and targets.
    checks: tuple[Check, ...] = ()
    predictions: Predictions | None = None
    picked: Sequence[int] = ()


_NOTHING = Guidance()


class Guide:
    def __init__(self, suite: LoadedSuite, session: Session, render: "Render") -> None:
        self._classes = suite.classes
        self._excuses_failures = suite.rules.min_cases_passed == "0"
        self._given: dict[str, Any] = (
            {"labels": list(suite.classes.labels)} if suite.classes else {}
        )
        self._picker = None
        if suite.examples:
            from assay.evals.examples.picking import ExamplePicker

            self._picker = ExamplePicker(suite.examples, session, render, suite.rules.name)
            suite.rules.examples = self._picker.use

    def for_case(self, case: Case) -> Guidance:
        picker, classes, variables = self._picker, self._classes, self._given
        if not (picker or classes):
            return _NOTHING
        picked = picker.pick(case) if picker else []
        if picker:
            variables = variables | {"examples": picker.as_variable(picked)}
        if not classes:
            return Guidance(variables, picked=picked)
        if case.checks and self._excuses_failures:
            raise case.place.error(
                "The `min_` keys of `classify` let cases fail, and so would excuse this case's "
                "`checks` too. Say how many cases must pass, like `min_cases_passed: 80%`."
            )
        truth = classes.truth_of(case)
        predictions = Predictions(truth, nearest=picker.vote(picked) if picker else None)
        return Guidance(variables, (RightLabel(truth, classes.labels),), predictions, picked)

    def added_to(
        self, messages: tuple[Message, ...], case: Case, prompt: str | None, guidance: Guidance
    ) -> tuple[Message, ...]:
        """A prompt that uses `labels` or `examples` itself gets no second copy."""
        if guidance is _NOTHING or not (messages and case.prompts):
            return messages
        parts = [
            *([case.system] if case.system and case.system.text else []),
            *case.prompts[prompt],
        ]
        placed = names_in([part.text for part in parts]) - case.variables.keys()
        added = list(messages)
        if self._picker and "examples" not in placed:
            last_asked = max(
                (at for at, m in enumerate(added) if m.role == "user"), default=len(added)
            )
            at = min(len(list(takewhile(_leads, parts))), last_asked)
            added[at:at] = self._picker.as_turns(guidance.picked, prompt, self._given)
        if self._classes and "labels" not in placed:
            added = self._classes.told(added, system_varies=is_template(parts[0].text))
        return tuple(added)

    def held(self, request: Request, case: Case, model_name: str) -> Request:
        if not self._classes or case.target:
            return request
        if request.tools or len(case.turns) > 1 or request.settings.schema is not None:
            raise case.place.error(
                "With `classify` a model's one reply is a label, so it cannot have `tools`, later "
                "`turns` or a `schema`."
            )
        return choosing(request, self._classes.labels, model_name)


def _leads(part: MessageTemplate | History) -> bool:
    """Whether it stays before the examples, where a server's cache can keep it."""
    if isinstance(part, History):
        return False
    return part.role in ("system", "developer") or not is_template(part.text)
