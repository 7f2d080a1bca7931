"""A recipe from start to end: its steps in order, and what `on_error` makes of a failure."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path

from assay.agent.intent import is_question
from assay.agent.meter import LimitReached, UsageMeter
from assay.agent.outcome import AgentOutcome, StepFailure, StepResult
from assay.agent.recipes import Step
from assay.agent.routing import AgentRoute
from assay.agent.steps import StepContext, StepError, StepRun
from assay.agent.tools.base import Grant, ToolAttempt
from assay.agent.tools.commands import SECONDS
from assay.agent.tools.permissions import Grants, User
from assay.agent.tools.toolbox import Toolbox, encodable
from assay.agent.tools.workspace import Workspace
from assay.agent.verify.guard import VerifierGuard
from assay.agent.verify.leftovers import FOUND
from assay.agent.verify.verifier import Verifier
from assay.core.encoding import count_of, shorten
from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.core.templates.errors import TemplateError
from assay.runtime.session import Session

_TESTS = re.compile(r"test|check|spec|verify|lint|\b(make|tox|nox)\b")
_LOOKS = frozenset(
    {"ls", "cat", "grep", "rg", "find", "head", "tail", "diff", "git", "echo", "which"}
)


class _Aborted(Exception):
    pass


class AgentRun:
    def __init__(
        self,
        session: Session,
        route: AgentRoute,
        context: StepContext,
        workspace: Workspace,
        *,
        granted: frozenset[Grant],
        user: Observer,
        watch: Callable[[ToolAttempt], object] = lambda attempt: None,
        folder: Path | None = None,
    ) -> None:
        """`user` is asked about what is not granted, and hears of each failure.

        `folder` takes what a verified run must not lose: the files as found, and its best attempt.
        """
        self._folder = folder
        self._session = session
        self._route = route
        self._context = context
        self._meter = UsageMeter(session, route.recipe.bounds)
        self._user = User(user, self._meter.clock_stopped)
        permissions = Grants(granted, self._user)
        command, is_free = route.recipe.verify, "tests" in granted
        guard = VerifierGuard(workspace, command) if command else None
        self.toolbox = Toolbox(
            workspace,
            permissions,
            session.sandbox,
            session.journal,
            watch,
            backup=folder / FOUND if folder and guard else None,
            objection=((lambda *_: None) if is_free else guard.objection) if guard else None,
        )
        self._verifier = None
        if command and guard:
            seconds, changes = max(SECONDS, route.recipe.bounds.seconds / 10), self.toolbox.changes
            self._verifier = Verifier(
                command, seconds, workspace, changes, guard, session, user, may_change_tests=is_free
            )
        self._outcome = AgentOutcome(recipe=route.recipe.name)
        self._current = self._prepare(route.recipe.steps[0])

    async def execute(self, instruction: str) -> AgentOutcome:
        """Whatever the model or its server does, this returns."""
        journal, route, outcome = self._session.journal, self._route, self._outcome
        summary = f"{route.recipe.name}, because {route.reason}"
        journal.note("route", summary=summary, recipe=route.recipe.name, scores=route.scores)
        try:
            await self._context.model.probe()  # A download is not the agent's time.
            async with self._meter.clock():
                if self._verifier:
                    await self._verifier.check()
                await self._take_steps(instruction)
                if self._verifier:
                    await self._verifier.check()
        except CallError as error:
            outcome.outcome = "error"
            self._fail("abort", error.cause, error.detail)
        except LimitReached as error:
            outcome.outcome = "error"
            self._fail("abort", error.cause, str(error), error.limit)
        except _Aborted:
            pass
        finally:  # After Ctrl-C too.
            self._settle()
        if outcome.outcome == "error":
            outcome.cause = outcome.failures[-1].cause
        outcome.attempts = self.toolbox.attempts
        outcome.files_changed = self._files_changed()
        if outcome.outcome != "error":
            outcome.shortfall = self._shortfall(instruction)
            outcome.outcome = "failed" if outcome.shortfall else outcome.outcome
        outcome.phases = list(self._meter.phases.values())
        for phase in outcome.phases:
            spent = f"{phase.prompt_tokens:,} tokens in, {phase.output_tokens:,} out"
            summary = f"{phase.step}/{phase.node}: {count_of(phase.calls, 'call')}, {spent}"
            journal.note("phase", summary=summary, phase=phase)
        journal.note("outcome", summary=outcome.outcome, outcome=outcome.outcome)
        return outcome

    def _settle(self) -> None:
        if self._verifier:
            self._outcome.verification = "passed" if self._verifier.has_passed else "failed"
            patch = self._verifier.settle(self._folder)
            self._outcome.patch = str(patch) if patch else None

    def _files_changed(self) -> list[str]:
        """Not those that are again as they were found."""
        toolbox, changes = self.toolbox, self.toolbox.changes
        undone = changes.found.keys() - changes.state().keys()
        names = {encodable(toolbox.workspace.name_of(path)) for path in undone}
        in_place = set() if self._verifier else toolbox.changed_by_commands
        return sorted((toolbox.written | toolbox.changed_by_commands) - names | in_place)

    def _shortfall(self, instruction: str) -> str | None:
        outcome = self._outcome
        if outcome.verification == "failed":
            return f"`{self._route.recipe.verify}` does not pass."
        runs = [run for run in self.toolbox.commands if Path(run[0][0]).name not in _LOOKS]
        tests = [run for run in runs if _TESTS.search(" ".join(run[0]))]
        for argv, code in (tests or runs)[-1:]:
            if code != 0 and not self._verifier and not is_question(instruction):
                return f"The last run of `{shorten(shlex.join(argv))}` did not pass."
        if not outcome.files_changed and self._route.expects_change(instruction):
            return "It was asked for a change, and made none."
        return None

    async def _take_steps(self, instruction: str) -> None:
        variables = {"instruction": instruction, "previous": ""}
        last: StepResult | None = None
        for step in self._route.recipe.steps:
            result = await self._take(step, variables)
            variables[step.name] = result.text if result else ""
            if result:
                last, variables["previous"] = result, result.text
                if result.outcome == "failed":
                    break
        if last:
            outcome = self._outcome
            outcome.outcome, outcome.answer = last.outcome, last.text
            outcome.verdict, outcome.issues = last.verdict, last.issues

    def _prepare(self, step: Step) -> StepRun:
        return StepRun(
            step, self._session, self._context, self.toolbox, self._meter, self._verifier
        )

    async def _take(self, step: Step, variables: dict[str, str]) -> StepResult | None:
        """None if the step failed and the run goes on without it."""
        run = self._current = self._prepare(step)
        self._outcome.steps.append(run.result)
        self._session.journal.note("step", summary=f"{step.name} ({step.paradigm})", step=step.name)
        try:
            await run.perform(variables)
        except StepError as error:
            await self._handle(step, error.cause, str(error))
        except TemplateError as error:
            await self._handle(step, Cause.TARGET_ERROR, str(error))
        else:
            return run.result
        return await self._take(step.fallback, variables) if step.fallback else None

    async def _handle(self, step: Step, cause: Cause, reason: str) -> None:
        action: str = step.on_error
        if action == "ask":
            agreed = await self._user.confirm(f"{step.name} failed: {reason} Go on without it?")
            action = "continue" if agreed else "abort"
            if agreed is None:
                reason += " (`on_error` is ask, and there is no terminal.)"
        self._fail(action, cause, reason)
        if action == "abort":
            raise _Aborted

    def _fail(self, action: str, cause: Cause, reason: str, limit: str | None = None) -> None:
        run = self._current
        failure = StepFailure(
            node=run.node,
            step=run.step.name,
            paradigm=run.step.paradigm,
            action=action,
            cause=cause,
            reason=reason,
            limit=limit,
        )
        self._outcome.failures.append(failure)
        self._session.journal.note("failure", summary=str(failure), failure=failure)
        self._user.observer.notice(str(failure))
