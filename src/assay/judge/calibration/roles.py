"""The roles that a model earns on labelled drafts."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from assay.core.errors import InputError
from assay.judge import prompt
from assay.judge.calibration.examples import Example, Examples, shipped_examples
from assay.judge.grounding import entailment
from assay.judge.grounding.passages import Source
from assay.judge.opinion import Opinion
from assay.judge.stages import meets
from assay.models.model import Model
from assay.runtime.session import Session


@dataclass(frozen=True, slots=True)
class JudgeRole:
    name: str
    version: str  # Of what it is asked, and of how its replies become a verdict.
    subject: str  # What a draft is held against: the name of that column in a file of drafts.
    drafts: str  # The shipped file.
    grade: Callable[[Session, Model, Example], Awaitable[Opinion]]
    default: str | None = None

    def shipped(self) -> Examples:
        return shipped_examples(self.drafts, self.subject)

    def model(self, session: Session, reference: str | None = None) -> Model:
        chosen = reference or session.config.role(self.name) or self.default
        model = session.model(chosen, self.name)
        if (model.spec.provider == "nli") != (self is GROUNDING):
            raise InputError(
                f"{model.spec.reference} cannot have the role `{self.name}`. An entailment model, "
                f"such as {entailment.DEFAULT_MODEL}, does grounding, and a chat model judges."
            )
        return model


async def _meets(session: Session, model: Model, draft: Example) -> Opinion:
    asked = prompt.Inquiry(draft.work, draft.criterion, draft.task)
    return await meets(session, model, asked, with_issues=False)


async def _follows(session: Session, model: Model, draft: Example) -> Opinion:
    return await entailment.follows(session, model, draft.work, Source.of(draft.criterion))


JUDGE = JudgeRole("judge", prompt.PROMPT_VERSION, "criterion", "shipped.jsonl", _meets)
GROUNDING = JudgeRole(
    "grounding", entailment.VERSION, "source", "grounding.jsonl", _follows, entailment.DEFAULT_MODEL
)
ROLES = {role.name: role for role in (JUDGE, GROUNDING)}
