"""Rendering a case into its jobs, which finds every mistake in it before any call."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import chain
from operator import is_
from pathlib import Path
from typing import NamedTuple

from msgspec import structs, to_builtins

from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.templates.errors import TemplateError
from assay.core.templates.rendering import Variables, is_template, strings_in
from assay.evals.cases.case import Case, CheckTemplate, Images
from assay.evals.cases.content import content_digest, digest_without_id, shortened
from assay.evals.cases.conversation import Dialogue
from assay.evals.cases.filling import filled, require_use_of_expectations
from assay.evals.cases.keys import WrittenManifest
from assay.evals.cases.parts import advice_on_parts, require_parts, with_parts_put_off
from assay.evals.cases.prompts import History, MessageTemplate, Prompt, render_part
from assay.evals.cases.slips import slips_in
from assay.evals.cases.tools import tools_offered
from assay.evals.checks.base import Check
from assay.evals.checks.catalogue import read_check
from assay.evals.checks.combined import Not, OnTurn, is_ban
from assay.evals.checks.structured import ToolCalled
from assay.evals.running.guidance import Guide
from assay.evals.running.jobs import Job
from assay.evals.running.options import Selection
from assay.evals.running.programs import ProgramModels
from assay.evals.suite import LoadedSuite
from assay.evals.targets.base import OutsideTarget, Target
from assay.evals.targets.observed import ObservedTarget
from assay.ledger.records import CaseContent
from assay.models.images import Image
from assay.models.model import with_defaults
from assay.models.records import Message, Request
from assay.runtime.briefing import Briefer, Briefing
from assay.runtime.decisions import passes_needed
from assay.runtime.privacy.confinement import UNCONFINED, Confinement
from assay.runtime.session import Session


class _Grading(NamedTuple):
    """What follows from a case's checks alone."""

    checks: tuple[Check, ...]
    parts: list[Check]
    at_once: tuple[Check, ...]
    judged: tuple[Check, ...]
    reads_variables: bool
    digest: str  # Empty if the case's variables or judge go into it.


class JobMaker:
    def __init__(self, suite: LoadedSuite, selection: Selection, session: Session) -> None:
        self._briefers: dict[WrittenManifest, Briefer] = {}
        self._suite = suite
        self._selection = selection
        self._origin = session.origin
        self._pool = session.models
        self._folder = suite.defaults.place.path.parent.absolute()
        self._private = session.private
        self._examined: set[Path] = set()
        self._files_seen = -1
        self._last_grading: _Grading | None = None
        self._confined = UNCONFINED
        self._guide = Guide(suite, session, self._messages)
        self._programs = ProgramModels(suite, selection.models, session)
        self._looks_for_slips = not suite.complete  # Other formats have their own spellings.
        self.check_kinds: dict[type[Check], Check] = {}  # One example of each kind in use.

    def suite_models(self) -> tuple[str, ...]:
        return self._references(self._suite.defaults)

    def jobs(self, case: Case) -> Iterator[Job]:
        if not (case.prompts or case.target or case.skip):
            raise case.place.error(f"The case {case.id!r} has no `prompt`, and nor has its suite.")
        guidance = self._guide.for_case(case)
        variables = {"id": case.id, **guidance.variables, **case.variables}
        if self._looks_for_slips:  # The first case shows the suite's own prompts.
            self._looks_for_slips = False
            self._suite.warnings += slips_in(case, case.variables)
        if not (checks := guidance.checks + self._checks(case, variables)) and not case.skip:
            require_use_of_expectations(case, self._suite.defaults.variables)
        grading = self._grading(checks)
        parts, checks, judged = grading.parts, grading.at_once, grading.judged
        require_parts(case, parts)
        kept = variables if grading.reads_variables else {}
        judge = self._judge(case) if judged else None
        repeats = self._selection.repeats or case.repeats
        needed = passes_needed(case.min_pass_rate, repeats)
        graded_by = grading.digest or self._origin.digest((checks, judged, kept, judge))
        dialogue = self._dialogue(case, variables)
        checks += self._bans_on_earlier_turns(case, variables)  # The digest has them as written.
        if tools := tools_offered(case.tools, variables, case.place):
            self._refuse_misspelt_tools(case, parts, [tool.name for tool in tools])
        for name, prompt in (case.prompts or {None: ()}).items():
            messages = self._messages(case, prompt, variables)
            messages = self._guide.added_to(messages, case, name, guidance)
            target = self._target(case, messages, variables)
            target_judge = self._judge(case) if target and target.needs_judge else None
            briefing = self._briefing(case, case.manifest, messages) if case.manifest else None
            if briefing and target and not target.uses_model:
                raise case.place.error(
                    "A manifest goes to a model or a recipe, not to this target."
                )
            confinement = self._confinement(case, target, (variables, messages, dialogue))
            target, models = self._asked(case, target, parts)
            for model in models:
                request = Request(messages, case.settings, tools)
                request = confinement.applied_to(request)
                if briefing:
                    request = briefing.added_to(request)
                whole = self._for_model(request, case, model)
                # A model's settings are for a program's calls, and not for the program.
                request = request if isinstance(target, ObservedTarget) else whole
                asked = whole.digest()
                if target_judge:
                    asked = digest((asked, target_judge))
                if target or dialogue:
                    asked = self._origin.digest((asked, target, dialogue))
                job = Job(
                    suite=self._suite.rules.name,
                    id=case.id,
                    prompt=name,
                    model=model,
                    tier=case.tier,
                    tags=case.tags,
                    repeats=repeats,
                    needed=needed,
                    request=request,
                    dialogue=dialogue,
                    target=target,
                    skip=case.skip,
                    checks=checks,
                    judged_checks=judged,
                    variables=kept,
                    judge=judge or target_judge,
                    request_digest=asked,
                    grading_digest=graded_by,
                    predictions=guidance.predictions,
                )
                yield (
                    structs.replace(job, content=self._content(case, job)) if case.numbered else job
                )

    def _grading(self, checks: tuple[Check, ...]) -> _Grading:
        """Most cases have the very checks of the one before."""
        last = self._last_grading
        if last and len(last.checks) == len(checks) and all(map(is_, last.checks, checks)):
            return last
        parts = [part for check in checks for part in check.with_parts()]
        self.check_kinds.update((type(part), part) for part in parts)
        reads_variables = any(part.reads_variables for part in parts)
        at_once, judged = checks, tuple[Check, ...]()
        if any(part.needs_judge for part in parts):
            judged = tuple(c for c in checks if any(part.needs_judge for part in c.with_parts()))
            at_once = tuple(check for check in checks if check not in judged)
        whole = "" if reads_variables or judged else self._origin.digest((checks, (), {}, None))
        self._last_grading = _Grading(checks, parts, at_once, judged, reads_variables, whole)
        return self._last_grading

    def _for_model(self, request: Request, case: Case, model: str | None) -> Request:
        if not model:
            return request
        spec = self._pool.get(model).spec
        return self._guide.held(with_defaults(request, spec), case, spec.name)

    def _asked(
        self, case: Case, target: Target | None, checks: list[Check]
    ) -> tuple[Target | None, tuple[str | None, ...]]:
        """Who answers, and the model of each job."""
        if case.skip:
            return target, (None,)
        if case.target and isinstance(target, OutsideTarget):
            return self._programs.observed(case.target, target)
        for check in checks if target else ():
            check.require_fit_for_recipe(case.place)
        return target, self._models(case)

    def _content(self, case: Case, job: Job) -> CaseContent:
        shared = self._suite.defaults.variables
        own: object = {k: v for k, v in case.variables.items() if k not in shared or shared[k] != v}
        if not own:
            lines = [
                *chain.from_iterable((case.prompts or {}).values()),
                *(t.line for t in case.turns),
            ]
            own = [line.text for line in lines]
        sent = request = shortened(job.request_digest)
        if job.target:
            whole = self._origin.json((job.request.digest(), job.target)).decode()
            sent = request = digest_without_id(whole, job.id)
        program = job.target.program if isinstance(job.target, ObservedTarget) else job.target
        if isinstance(program, OutsideTarget):
            sent = digest_without_id(program.shown(), job.id)
        grading = shortened(job.grading_digest)
        if job.variables:
            graded_by = (job.checks, job.judged_checks, job.variables, job.judge)
            grading = digest_without_id(self._origin.json(graded_by).decode(), job.id)
        return CaseContent(content_digest(own), sent, request, grading)

    def _confinement(self, case: Case, target: Target | None, texts: object) -> Confinement:
        """Files are read once and shared, so a case is as private as all that were read so far."""
        files = self._suite.files
        if len(files) != self._files_seen or (target and target.workspace):
            self._files_seen = len(files)
            named = {self._suite.defaults.place.path, *files}
            named.update([target.workspace] if target and target.workspace else [])
            self._confined |= self._private.of(named - self._examined)
            self._examined |= named
        if self._private.is_empty:
            return UNCONFINED
        confinement = self._confined | self._private.of(
            strings_in(to_builtins(texts, enc_hook=str))
        )
        if confinement.local_only and target and not target.uses_model:
            raise case.place.error(
                "This case holds a private project's text, and nothing can tell where this "
                "target would send it. Give it to a model on this machine, or to a recipe."
            )
        return confinement

    def _briefing(
        self, case: Case, wanted: WrittenManifest, messages: tuple[Message, ...]
    ) -> Briefing:
        """The manifest for the case's last message, as `assay kb context` would give it."""
        if not messages:
            raise case.place.error("A manifest needs a prompt, which is its task.")
        if wanted not in self._briefers:
            from assay.knowledge.retrieve.briefing import open_briefer

            folder = self._folder / wanted.kb if wanted.kb else None
            pool = self._pool
            self._briefers[wanted] = open_briefer(
                pool.config, folder, wanted.project, pool.observer, yes=pool.yes
            )
        return self._briefers[wanted](messages[-1].content)

    def _checks(self, case: Case, variables: Variables) -> tuple[Check, ...]:
        checks: list[Check] = [
            OnTurn(number, self._check(case, check, variables))
            for number, turn in enumerate(case.turns, 1)
            for check in turn.checks
        ]
        return (*checks, *[self._check(case, check, variables) for check in case.checks])

    def _bans_on_earlier_turns(self, case: Case, variables: Variables) -> tuple[Check, ...]:
        """What a whole suite bans is banned in every reply."""
        if len(case.turns) < 2:
            return ()
        shared = (self._check(case, check, variables) for check in self._suite.defaults.checks)
        turns = range(1, len(case.turns))
        return tuple(OnTurn(number, ban) for ban in filter(is_ban, shared) for number in turns)

    def _refuse_misspelt_tools(self, case: Case, parts: list[Check], offered: list[str]) -> None:
        """A ban on a name unlike any tool's is let be: it may guard against an invented call."""
        known = {*offered, *(tool.name for tool in self._suite.defaults.tools.declared)}
        folded = {name.casefold(): name for name in offered}
        for part in (part for ban in parts if isinstance(ban, Not) for part in ban.with_parts()):
            if not isinstance(part, ToolCalled) or part.name in known:
                continue
            if near := get_close_matches(part.name.casefold(), folded, 1, cutoff=0.8):
                raise case.place.error(
                    f"The case {case.id!r} has no tool {part.name!r}, so a ban on it could not "
                    f"fail. Did you mean {folded[near[0]]!r}?"
                )

    def _dialogue(self, case: Case, variables: Variables) -> Dialogue | None:
        if len(case.turns) < 2 and not case.tools.results:
            return None
        if case.target:
            raise case.place.error("`turns` and tool results are played to a model, not a target.")

        def text(line: MessageTemplate) -> str:
            return _render(case, line, variables)[0].content

        results = {name: text(line) for name, line in case.tools.results.items()}
        return Dialogue(tuple(text(turn.line) for turn in case.turns[1:]), results)

    def _references(self, case: Case) -> tuple[str, ...]:
        if self._selection.models and not self._suite.complete:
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
            messages += _render(case, part, variables)
        if case.images and messages:
            messages[-1] = structs.replace(
                messages[-1], images=_images(case, case.images, variables)
            )
        if not (case.target or case.skip or case.allows_empty_prompt) and not any(
            message.content.strip() for message in messages
        ):
            raise case.place.error(f"The prompt of the case {case.id!r} is empty.")
        return tuple(messages)

    def _check(self, case: Case, check: Check | CheckTemplate, variables: Variables) -> Check:
        if isinstance(check, Check):
            return check
        try:
            if case.target:
                if isinstance(later := with_parts_put_off(check, case, variables), Check):
                    return later
                check = later
            return read_check(check.kind, filled(check, case, variables), check.place, check.folder)
        except TemplateError as error:
            blamed = _blame(case, check.place, error)
            raise InputError(f"{blamed}{advice_on_parts(error, case)}") from None
        except InputError as error:
            raise InputError(f"{error} (For the case {case.id!r} at {case.place}.)") from None

    def _target(
        self, case: Case, messages: tuple[Message, ...], variables: Variables
    ) -> Target | None:
        if not (target := case.target):
            if case.beside_target:
                key = min(case.beside_target)
                raise case.place.error(f"`{key}` goes with `target: {{recipe: NAME}}`.")
            return None
        inputs = dict(variables)
        if case.prompts and messages:
            inputs["prompt"] = messages[-1].content
        if len(messages) > 1:
            inputs["messages"] = [m.as_json() | {"content": m.content} for m in messages]
        try:
            written = target.written | case.beside_target
            built = target.kind.read(written, inputs, target.place, target.folder)
        except TemplateError as error:
            raise _blame(case, target.place, error) from None
        if self._suite.rules.tape != "replay":
            built.require_ready(target.place)
        return built


def _render(case: Case, part: MessageTemplate | History, variables: Variables) -> list[Message]:
    try:
        return render_part(part, variables)
    except TemplateError as error:
        raise _blame(case, part.place, error) from None


def _images(case: Case, images: Images, variables: Variables) -> tuple[Image, ...]:
    if case.target:
        raise images.place.error("`images` go to a model. Give a target their paths as variables.")
    found = []
    for written in images.paths:
        folder = (
            images.folder.for_data(images.folder.path) if is_template(written) else images.folder
        )
        path = _render(case, MessageTemplate("user", written, images.place), variables)[0].content
        found.append(folder.image(path, images.place))
    return tuple(found)


def _blame(case: Case, template: Place, error: TemplateError) -> InputError:
    return case.place.error(f"The case {case.id!r} cannot fill the template at {template}. {error}")
