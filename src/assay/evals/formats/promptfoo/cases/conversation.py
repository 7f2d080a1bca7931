"""Tests that see the answers to those before them, as `_conversation`."""

from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct, structs

from assay.core.errors import Cause, InputError
from assay.core.files.place import Place
from assay.evals.formats.promptfoo.cases.chats import as_json, messages_in
from assay.evals.formats.promptfoo.cases.prompts import render_prompt
from assay.evals.rendered import RenderedCase
from assay.evals.targets.base import Target
from assay.ledger.records import SampleRecord
from assay.models.records import Fault, Reply
from assay.runtime.session import Session

NAME = "_conversation"


class ConversationTest(Struct, frozen=True):
    case: str
    template: str
    scope: dict[str, Any]
    from_data: tuple[str, ...]


class Conversation(Target, frozen=True, tag="conversation"):
    """It holds every step up to its own, so it can be selected alone. Each is asked once a run."""

    concurrency: ClassVar[int] = 1
    uses_model: ClassVar[bool] = True
    steps: tuple[ConversationTest, ...]

    async def ask(self, job: RenderedCase, sample: SampleRecord, session: Session) -> Reply | Fault:
        history: list[dict[str, Any]] = []
        for step in self.steps:
            key = (job.suite, step.case, job.model, job.prompt)
            take = partial(
                _take, step, [*history], structs.replace(job, id=step.case), sample, session
            )
            prompt, result = await session.once((NAME, sample.run, key, sample.repeat), take)
            if step is self.steps[-1]:
                break
            if isinstance(result, Fault):
                return Fault(result.cause, f"In the earlier test {step.case!r}: {result.detail}")
            sent = last = as_json(prompt) or prompt
            if isinstance(sent, list):
                last = sent[-1].get("content") or sent[-1]
            history.append({"prompt": sent, "input": last, "output": result.text})
        return result


async def _take(
    step: ConversationTest,
    history: list[Any],
    job: RenderedCase,
    sample: SampleRecord,
    session: Session,
) -> tuple[str, Reply | Fault]:
    place = Place(Path("The prompt"))
    try:
        prompt = render_prompt(
            step.template, step.scope | {NAME: history}, {*step.from_data, NAME}, place
        )
        request = structs.replace(job.request, messages=messages_in(prompt, place))
    except InputError as error:
        return "", Fault(Cause.TARGET_ERROR, str(error))
    model = session.models_for(job.key, sample.repeat).get(job.model or "")
    return prompt, await model.ask(request.seeded(sample.seed))
