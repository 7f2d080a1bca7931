"""A route and the end of a run, for people."""

from collections.abc import Iterator

from assay.agent.outcome import AgentOutcome
from assay.agent.routing import AgentRoute
from assay.agent.tools.base import NEEDED_GRANT
from assay.agent.tools.permissions import GRANTS
from assay.core.encoding import count_of
from assay.core.views.blocks import Block, Table


def route_view(route: AgentRoute) -> Iterator[Block]:
    yield f"Recipe {route.recipe.name}, because {route.reason}."
    rows = [[s.recipe, str(s.score), ", ".join(s.matched), s.description] for s in route.scores]
    yield Table(("recipe", "score", "matched", "description"), rows)


def closing_notices(outcome: AgentOutcome, route: AgentRoute, run: str) -> Iterator[str]:
    """What the answer cannot be trusted to say."""
    if outcome.verdict == "pass":
        yield "The critic passed this."
    elif outcome.verdict == "fail":
        yield f"FAILED: the critic failed all {outcome.steps[-1].drafts} drafts. Of the last:"
        yield from (f"  - {issue}" for issue in outcome.issues)
    if outcome.shortfall:
        yield f"FAILED: {outcome.shortfall}"
    if outcome.verification == "passed":
        yield f"Verified: `{route.recipe.verify}` passes."
    elif outcome.verification == "failed":
        yield from [] if outcome.shortfall else [f"`{route.recipe.verify}` has not passed."]
    elif outcome.files_changed or not outcome.verdict:
        advice = " Name a command that must pass with --verify." * route.recipe.can_write
        yield f"This is unverified.{advice}"
    if outcome.files_changed:
        yield f"Changed: {', '.join(outcome.files_changed)}"
    elif route.recipe.tools & NEEDED_GRANT.keys() and not outcome.patch:
        yield "No file was changed."
    if denied := [attempt for attempt in outcome.attempts if attempt.status == "denied"]:
        wanted = [g for g in GRANTS if any(a.reason.startswith(f"`{g}`") for a in denied)]
        advice = f" To grant more, add --allow {','.join(wanted)}." if wanted else ""
        yield f"Denied: {count_of(len(denied), 'call')}.{advice}"
    yield f"For the trace: assay show {run}"
