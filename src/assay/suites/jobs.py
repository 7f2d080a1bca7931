"""A job: one case with one prompt on one model, fully rendered and ready to call."""

import hashlib
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from assay.encoding import digest
from assay.errors import InputError
from assay.files.place import Place
from assay.ledger.queries import CaseKey
from assay.ledger.records import Tier
from assay.models.pool import ModelPool
from assay.models.records import Message, Request
from assay.suites.cases import Case, CheckTemplate
from assay.suites.checks.base import Check
from assay.suites.decisions import passes_needed
from assay.suites.loading import Suite
from assay.suites.options import Selection
from assay.suites.prompts import Prompt, render_part
from assay.suites.targets.base import Target
from assay.suites.templates import TemplateError, Variables, fill

_SEED_RANGE = 2**31 - 1  # Every server takes a positive 32-bit seed.


class Job(Struct, frozen=True, gc=False):
    suite: str
    id: str
    prompt: str | None
    model: str | None
    tier: Tier
    tags: tuple[str, ...]
    repeats: int
    needed: int
    request: Request
    target: Target | None
    checks: tuple[Check, ...]
    variables: dict[str, Any]
    judge: str | None
    request_digest: str
    grading_digest: str

    @property
    def key(self) -> CaseKey:
        return self.suite, self.id, self.model, self.prompt

    def seed(self, repeat: int, draw: int) -> int:
        """The same for every model and prompt, so that their samples pair up."""
        name = f"{self.request.settings.seed or 0}\0{self.id}\0{draw}".encode()
        start = int.from_bytes(hashlib.blake2b(name, digest_size=8).digest())
        return (start + repeat) % _SEED_RANGE + 1


class JobMaker:
    def __init__(self, suite: Suite, selection: Selection, pool: ModelPool) -> None:
        self._suite = suite
        self._selection = selection
        self._pool = pool
        self._folder = suite.defaults.place.path.parent.absolute()

    def suite_models(self) -> tuple[str, ...]:
        return self._references(self._suite.defaults)

    def jobs(self, case: Case) -> Iterator[Job]:
        if not case.prompts and not case.target:
            raise case.place.error(f"The case {case.id!r} has no `prompt`, and nor has its suite.")
        variables = {"id": case.id, **case.variables}
        checks = tuple(self._check(case, check, variables) for check in case.checks)
        kept = variables if any(check.reads_variables for check in checks) else {}
        judge = self._judge(case) if any(check.needs_judge for check in checks) else None
        repeats = self._selection.repeats or case.repeats
        needed = passes_needed(case.min_pass_rate, repeats)
        grading = digest((checks, kept, judge))
        for name, prompt in (case.prompts or {None: ()}).items():
            messages = self._messages(case, prompt, variables)
            target = self._target(case, messages, variables)
            for model in (None,) if target else self._models(case):
                settings = case.settings
                if model:
                    settings = settings.over(self._pool.get(model).spec.settings)
                request = Request(messages, settings, case.tools)
                asked = digest((request.digest(), target)) if target else request.digest()
                yield Job(
                    suite=self._suite.rules.name,
                    id=case.id,
                    prompt=name,
                    model=model,
                    tier=case.tier,
                    tags=case.tags,
                    repeats=repeats,
                    needed=needed,
                    request=request,
                    target=target,
                    checks=checks,
                    variables=kept,
                    judge=judge,
                    request_digest=asked,
                    grading_digest=grading,
                )

    def _references(self, case: Case) -> tuple[str, ...]:
        if self._selection.models:
            return self._selection.models
        if case.models:
            return case.models.references
        default = self._pool.config.role("default")
        return (default,) if default else ()

    def _models(self, case: Case) -> tuple[str, ...]:
        if not (references := self._references(case)):
            raise self._suite.defaults.place.error(
                "No model is named. Pass --model, add `model:` to the suite, or set "
                "`default` under [roles] in assay.toml."
            )
        written = None if self._selection.models else case.models
        for reference in references:
            try:
                self._pool.get(reference, self._folder if written else None)
            except InputError as error:
                raise (written.place.error(str(error)) if written else error) from None
        return references

    def _judge(self, case: Case) -> str:
        judge = self._selection.judge_model or case.judge or self._pool.config.role("judge")
        if not judge:
            raise case.place.error(
                "This case needs a judge. Pass --judge-model, add `judge_model:` to the suite, "
                "or set `judge` under [roles] in assay.toml."
            )
        self._pool.get(judge, self._folder if judge == case.judge else None)
        return judge

    def _messages(self, case: Case, prompt: Prompt, variables: Variables) -> tuple[Message, ...]:
        messages: list[Message] = []
        for part in (case.system, *prompt) if case.system and case.system.text else prompt:
            try:
                messages += render_part(part, variables)
            except TemplateError as error:
                raise _blame(case, part.place, error) from None
        if not case.target and not any(message.content.strip() for message in messages):
            raise case.place.error(f"The prompt of the case {case.id!r} is empty.")
        return tuple(messages)

    def _check(self, case: Case, check: Check | CheckTemplate, variables: Variables) -> Check:
        if isinstance(check, Check):
            return check
        try:
            return check.kind.read(fill(check.value, variables), check.place, check.folder)
        except TemplateError as error:
            raise _blame(case, check.place, error) from None
        except InputError as error:
            raise InputError(f"{error} (For the case {case.id!r} at {case.place}.)") from None

    def _target(
        self, case: Case, messages: tuple[Message, ...], variables: Variables
    ) -> Target | None:
        if not (target := case.target):
            return None
        inputs = dict(variables)
        if case.prompts and messages:
            inputs["prompt"] = messages[-1].content
        if len(messages) > 1:
            inputs["messages"] = [{"role": m.role, "content": m.content} for m in messages]
        try:
            return target.kind.read(target.written, inputs, target.place, target.folder)
        except TemplateError as error:
            raise _blame(case, target.place, error) from None


def _blame(case: Case, template: Place, error: TemplateError) -> InputError:
    return case.place.error(f"In the case {case.id!r}, for the template at {template}: {error}")
