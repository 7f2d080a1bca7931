"""One instruction, carried out in a user's own folder: what `assay agent` does."""

from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from assay.agent.outcome import AgentOutcome
from assay.agent.protection import guarded_workspace, no_imports_from
from assay.agent.routing import AgentRoute
from assay.agent.runner import AgentRun
from assay.agent.steps import StepContext
from assay.agent.tools.base import Grant
from assay.agent.tools.workspace import Workspace
from assay.core.config import KNOWLEDGE_FOLDER
from assay.core.encoding import count_of
from assay.core.errors import CallError, ExitCode, InputError, ended_by
from assay.core.observer import Observer
from assay.runtime.briefing import Briefing
from assay.runtime.privacy.register import Register
from assay.runtime.session import Setup, open_session


@dataclass(frozen=True, kw_only=True)
class Errand:
    instruction: str
    route: AgentRoute
    workspace: Path
    granted: frozenset[Grant] = frozenset()
    model: str | None = None
    judge: str | None = None
    briefing: Briefing | None = None
    knowledge: Path | None = None
    inputs: tuple[Path, ...] = ()  # Files that steer the run, which it therefore may not change.


@dataclass(frozen=True)
class Report:
    errand: Errand
    run: str
    outcome: AgentOutcome
    exit_code: ExitCode

    def document(self) -> dict[str, Any]:
        head = {"run": self.run, **route_document(self.errand.route)}
        return head | structs.asdict(self.outcome) | {"exit_code": self.exit_code}


async def carry_out(errand: Errand, setup: Setup) -> Report:
    config, user, recipe = setup.config, setup.observer, errand.route.recipe
    knowledge = errand.knowledge or (config.root / KNOWLEDGE_FOLDER if errand.briefing else None)
    inputs = (*errand.inputs, *([setup.tape.absolute()] if setup.tape else []))
    workspace = guarded_workspace(errand.workspace, config, inputs, knowledge)
    judge = errand.judge or config.role("judge")
    if recipe.needs_judge and not judge:
        raise InputError(
            f"The recipe {recipe.name} needs a judge. Pass --judge-model, or set `judge` under "
            "[roles] in assay.toml."
        )
    async with AsyncExitStack() as stack:
        stack.enter_context(no_imports_from(workspace))
        session = await stack.enter_async_context(
            open_session("agent", replace(setup, knowledge=errand.knowledge))
        )
        context = StepContext(
            model=session.model(errand.model),
            judge=session.model(judge) if recipe.needs_judge else None,
            briefing=errand.briefing,
        )
        context = await _keep_private(session.private, context, workspace, user)
        user.notice(f"Recipe {recipe.name}, because {errand.route.reason}.")
        run = AgentRun(
            session,
            errand.route,
            context,
            workspace,
            granted=errand.granted,
            user=user,
            watch=lambda attempt: user.notice(f"  {attempt.line}"),
        )
        outcome = await run.execute(errand.instruction)
        session.exit_code = _exit_code(outcome)
    return Report(errand, session.name, outcome, session.exit_code)


async def _keep_private(
    private: Register, context: StepContext, workspace: Workspace, user: Observer
) -> StepContext:
    """A context on this machine may read private files, in a private run. No other sees them."""
    if not (files := private.files_in(workspace.root)):
        return context
    with suppress(CallError):  # The run meets it again, and reports it.
        models = filter(None, (context.model, context.judge))
        if all([(await model.probe()).on_this_machine for model in models]):
            return replace(context, confinement=private.of(files))
    workspace.hide(files)
    user.notice(f"Hidden from a model that may be remote: {count_of(len(files), 'private file')}.")
    return context


def _exit_code(outcome: AgentOutcome) -> ExitCode:
    if outcome.outcome == "done":
        return ExitCode.PASSED
    if outcome.outcome == "failed" or outcome.failures[-1].limit:
        return ExitCode.FAILED
    return ended_by(outcome.cause, had_begun=bool(outcome.phases))


def route_document(route: AgentRoute) -> dict[str, Any]:
    return {"recipe": route.recipe.name, "reason": route.reason, "scores": route.scores}
