"""The `kb` commands that lead from sources to claims, and from claims to policy."""

from collections.abc import Awaitable, Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.kb import flags as kb_flags

if TYPE_CHECKING:
    from assay.knowledge.ingest.routing import Choice, Router
    from assay.knowledge.store.base import KnowledgeBase
    from assay.runtime.session import Setup

T = TypeVar("T")


class _Models:
    """What the flags say of models, and a way to work with them."""

    def __init__(self, setup: "Setup", choice: "Choice") -> None:
        self.setup, self.choice = setup, choice

    def run(self, name: str, base: "KnowledgeBase", work: Callable[["Router"], Awaitable[T]]) -> T:
        from assay.core.errors import ExitCode
        from assay.core.threads import block_on
        from assay.knowledge.ingest.routing import Router
        from assay.runtime.session import open_session

        async def in_session() -> T:
            async with open_session(f"kb {name}", self.setup) as session:
                outcome = await work(Router(session, base, self.choice))
                session.exit_code = getattr(outcome, "exit_code", ExitCode.PASSED)
            return outcome

        return block_on(in_session())


def _models(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that name models, and passes them on as one `models`."""
    roles = {
        "local": "The model for private projects, before --model.",
        "compiler": "The model in the role `compiler`, before --model.",
        "ops": "The model in the role `ops`, before --model.",
    }

    @wraps(command)
    def with_models(setup: "Setup", model: str | None, **arguments: Any) -> None:
        from assay.knowledge.ingest.routing import Choice

        named = {role: arguments.pop(f"{role}_model") for role in roles}
        command(models=_Models(setup, Choice(model=model, **named)), **arguments)

    of_roles = [
        click.option(f"--{role}-model", metavar="MODEL", help=roles[role]) for role in roles
    ]
    return flags.with_flags(with_models, (flags.model, *of_roles, flags.session))


@click.command()
@flags.required_paths
@kb_flags.project
@kb_flags.folder
@prints_output
def capture(paths: tuple[Path, ...], project: str | None, folder: Path | None) -> Output:
    """Keep hashed copies of files, or of a folder's documents.

    The claims of a changed file are relocated, or turn stale. No model is called.
    """
    from assay.cli.common.console import Console
    from assay.cli.kb import views
    from assay.knowledge.ingest.capture import Capture

    taken = Capture(kb_flags.open_base(folder), paths, project, Console())
    taken.store()
    return Output(taken.document(), views.captured(taken))


@click.command()
@flags.required_paths
@kb_flags.project
@kb_flags.folder
@click.option("--fresh", is_flag=True, help="Read again the passages that this model has read.")
@_models
@prints_output
def ingest(
    paths: tuple[Path, ...],
    project: str | None,
    folder: Path | None,
    fresh: bool,
    models: _Models,
) -> Output:
    """Capture files, and extract claims with their proof.

    PATHS are files, or folders of documents. Run it again to resume, or after a change.
    """
    from assay.cli.kb import views
    from assay.knowledge.ingest.capture import Capture
    from assay.knowledge.ingest.running import ingest as read

    base = kb_flags.open_base(folder)
    taken = Capture(base, paths, project, models.setup.observer)
    done = models.run("ingest", base, lambda router: read(taken, router, fresh=fresh))
    problems = [problem for _, problem in done.problems]
    return Output(done.document(), views.ingested(done), done.exit_code, problems)


@click.command()
@click.argument("question")
@kb_flags.project
@kb_flags.folder
@flags.count("--max-tokens", default=3000, help="The most tokens in the manifest.")
@_models
@prints_output
def ask(
    question: str,
    project: str | None,
    folder: Path | None,
    max_tokens: int,
    models: _Models,
) -> Output:
    """Answer from the pages with verified citations, or say that it is not known."""
    from assay.cli.kb import views
    from assay.knowledge.retrieve.answering import answer
    from assay.knowledge.retrieve.budget import Budget

    base, budget = kb_flags.open_base(folder), Budget(tokens=max_tokens)
    given = models.run("ask", base, lambda router: answer(base, router, question, project, budget))
    return Output(given, views.answered(given), given.exit_code)


@click.command()
@click.argument("topic", required=False)
@kb_flags.project
@kb_flags.folder
@click.option("--replace", is_flag=True, help="Overwrite a summary that a person has edited.")
@_models
@prints_output
def synthesize(
    topic: str | None,
    project: str | None,
    folder: Path | None,
    replace: bool,
    models: _Models,
) -> Output:
    """Sum up a project's claims, on TOPIC or on all, in a page that cites them."""
    from assay.cli.kb import views
    from assay.knowledge.promote.synthesis import synthesize as sum_up

    base = kb_flags.open_base(folder)
    summary = models.run(
        "synthesize", base, lambda router: sum_up(base, router, topic, project, replace=replace)
    )
    return Output(summary, views.summed_up(summary))


@click.command()
@kb_flags.folder
@flags.limit("The most new dossiers to write.")
@_models
@prints_output
def mine(folder: Path | None, limit: int | None, models: _Models) -> Output:
    """Write a dossier on each lesson that recurs in two or more projects."""
    from assay.cli.kb import views
    from assay.knowledge.promote.mining import mine as find_lessons

    base = kb_flags.open_base(folder)
    mined = models.run("mine", base, lambda router: find_lessons(base, router, limit))
    return Output(mined, views.mined(mined), mined.exit_code, mined.problems)


@click.command()
@click.argument("dossier")
@click.option(
    "--as",
    "kind",
    type=click.Choice(["pattern", "anti-pattern"]),
    help="By default, what the dossier proposes.",
)
@click.option("--scope", default="global", show_default=True, help="Or domain:NAME, project:NAME.")
@click.option("--title", help="Your own wording of the lesson.")
@click.option("--approve", is_flag=True, help="You have read the dossier, and approve it.")
@click.option("--by", "approver", metavar="NAME", help="Who approves, for the record.")
@kb_flags.folder
@_models
@prints_output
def promote(
    dossier: str,
    kind: str | None,
    scope: str,
    title: str | None,
    approve: bool,
    approver: str | None,
    folder: Path | None,
    models: _Models,
) -> Output:
    """Make a dossier a pattern or an anti-pattern, on your approval."""
    from assay.cli.common.console import Console
    from assay.core.views.text import printable
    from assay.knowledge.promote import promotion

    base = kb_flags.open_base(folder)
    found = promotion.open_dossier(base, dossier)
    models.run("promote", base, lambda router: promotion.pass_gate(base, router, found))
    policy = promotion.policy_from(base, found, kind=kind, scope=scope, title=title)
    if not approve:
        click.echo(f"{printable(found.body)}\n", err=True)
        if not Console().confirm(f"Make {policy.title!r} a {policy.scope} {policy.type}?"):
            raise promotion.NotPromoted(
                "Nothing was promoted: that takes a person's approval. Give it at a terminal, "
                "or with --approve."
            )
    page = promotion.promote(base, found, policy, approver)
    document = {key: getattr(page, key) for key in ("id", "type", "scope", "title", "path")}
    line = f"Wrote the {page.type} {base.folder / (page.path or '')}."
    return Output(document | {"dossier": found.id}, [line])
