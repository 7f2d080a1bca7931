"""An agent at work in a folder of the user's own."""

import os
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from msgspec import structs

from assay.agent.outcome import AgentOutcome
from assay.agent.protection import guarded_workspace, no_imports_from
from assay.agent.recipes import RecipeFinder, is_recipe_file
from assay.agent.routing import AgentRoute, route
from assay.agent.runner import AgentRun
from assay.agent.steps import StepContext
from assay.agent.tools.permissions import read_grants
from assay.agent.tools.toolbox import encodable
from assay.agent.tools.workspace import Workspace
from assay.agent.verify import leftovers
from assay.api.arguments import (
    Count,
    Duration,
    PathLike,
    SessionFlags,
    Texts,
    existing_folder,
    project_name,
    public,
    seconds,
    setup_of,
    several,
)
from assay.core.config import KNOWLEDGE_FOLDER, load_config
from assay.core.encoding import count_of
from assay.core.errors import CallError, ExitCode, InputError, ended_by
from assay.core.threads import block_on
from assay.runtime.session import Session, open_session


class AgentResult(AgentOutcome, kw_only=True):
    """What an agent answered, changed and spent, and how its run ended."""

    run: str
    route: AgentRoute
    exit_code: ExitCode

    @property
    def passed(self) -> bool:
        return self.exit_code is ExitCode.PASSED

    def document(self) -> dict[str, Any]:
        own = {key: value for key, value in structs.asdict(self).items() if key != "route"}
        return {"run": self.run} | self.route.document() | own


@public
def choose_recipe(
    instruction: str, recipe: PathLike | None = None, *, verify: str | None = None
) -> AgentRoute:
    """The recipe that `run_agent` would follow, why, and each one's score. It calls no model."""
    if not instruction.strip():
        raise InputError("The instruction is empty.")
    wanted = _recipe_file(recipe) or recipe or ""
    return route(
        encodable(instruction), RecipeFinder([load_config().root]), os.fspath(wanted), verify
    )


@public
def run_agent(
    instruction: str,
    workspace: PathLike,
    *,
    recipe: PathLike | None = None,
    verify: str | None = None,
    allow: Texts = (),
    model: str | None = None,
    judge_model: str | None = None,
    max_steps: Count | None = None,
    token_budget: Count | None = None,
    time_budget: Duration | None = None,
    manifest: bool = False,
    project: str | None = None,
    kb: PathLike | None = None,
    **flags: Unpack[SessionFlags],
) -> AgentResult:
    """Have an agent follow an instruction in one folder, which it may read and nothing more.

    `allow` grants "write", "run" and "tests". `verify` is a shell command that must pass, or else
    the work is taken back. A run that fails is a result, not an exception.
    """
    setup = setup_of(flags, Path(kb) if kb else None)
    config, user, knowledge = setup.config, setup.observer, setup.knowledge
    limit = None if time_budget is None else seconds(time_budget)
    chosen = choose_recipe(instruction, recipe, verify=verify).bounded(
        steps=max_steps, tokens=token_budget, seconds=limit
    )
    instruction, granted = encodable(instruction), read_grants(several(allow))
    briefing, project = None, project_name(project)
    if manifest or project or knowledge:
        from assay.knowledge.retrieve.briefing import open_briefer

        briefing = open_briefer(config, knowledge, project, user, yes=setup.yes)(instruction)
        knowledge = knowledge or config.root / KNOWLEDGE_FOLDER
    steering = [path.absolute() for path in (_recipe_file(recipe), setup.tape) if path]
    folder = guarded_workspace(existing_folder(workspace), config, steering, knowledge)
    judge = judge_model or config.role("judge")
    if chosen.recipe.needs_judge and not judge:
        raise InputError(
            f"The recipe {chosen.recipe.name} needs a judge. Pass --judge-model, or set `judge` "
            "under [roles] in assay.toml."
        )

    async def work() -> AgentResult:
        async with AsyncExitStack() as stack:
            stack.enter_context(no_imports_from(folder))
            session = await stack.enter_async_context(open_session("agent", setup))
            context = StepContext(
                model=session.model(model),
                judge=session.model(judge) if chosen.recipe.needs_judge else None,
                briefing=briefing,
            )
            context = await _keep_private(session, context, folder)
            leftovers.remove_drafts(config.state_dir)
            for notice in leftovers.unsettled_runs(session.ledger):
                user.notice(notice)
            user.notice(f"Recipe {chosen.recipe.name}, because {chosen.reason}.")
            run = AgentRun(
                session,
                chosen,
                context,
                folder,
                granted=granted,
                user=user,
                watch=lambda attempt: user.notice(f"  {attempt.line}"),
                folder=config.state_dir / leftovers.FOLDER / session.name,
            )
            outcome = await run.execute(instruction)
            session.exit_code = _exit_code(outcome)
        return AgentResult(
            run=session.name, route=chosen, exit_code=session.exit_code, **structs.asdict(outcome)
        )

    return block_on(work())


def _recipe_file(recipe: PathLike | None) -> Path | None:
    return Path(recipe).absolute() if recipe and is_recipe_file(os.fspath(recipe)) else None


async def _keep_private(
    session: Session, context: StepContext, workspace: Workspace
) -> StepContext:
    """Models on this machine may read private files, in a private run. No other sees them."""
    if not (files := session.private.files_in(workspace.root)):
        return context
    with suppress(CallError):  # The run meets it again, and reports it.
        models = filter(None, (context.model, context.judge))
        if all([(await model.probe()).on_this_machine for model in models]):
            return replace(context, confinement=session.private.of(files))
    workspace.hide(files)
    hidden = count_of(len(files), "private file")
    session.observer.notice(f"Hidden from a model that may be remote: {hidden}.")
    return context


def _exit_code(outcome: AgentOutcome) -> ExitCode:
    if outcome.outcome == "done":
        return ExitCode.PASSED
    if outcome.outcome == "failed" or outcome.failures[-1].limit:
        return ExitCode.FAILED
    return ended_by(outcome.cause, had_begun=bool(outcome.phases))
