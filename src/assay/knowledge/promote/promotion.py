"""`kb promote`: a dossier becomes policy, on a person's word alone."""

from datetime import date
from typing import Any

from msgspec import structs

from assay.core.errors import AssayError, ExitCode, InputError, likely_meant
from assay.core.observer import Observer
from assay.core.pages.reading import read_scope
from assay.core.pages.record import Page, body_of, folded, slug
from assay.knowledge.ingest.routing import Router
from assay.knowledge.ingest.vetting import GoldenGate, refusal
from assay.knowledge.promote.mining import PROPOSES, SUPPORT, supporting_projects, vetted_model
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.evidence import in_force, projects_of, with_sound_proof


class NotPromoted(AssayError):
    exit_code = ExitCode.FAILED


def open_dossier(base: KnowledgeBase, name: str) -> Page:
    base.require_folder()
    dossiers = {page.id: page for page in base if page.type == "dossier"}
    found = base.get(name)
    if not found or found.type != "dossier":
        advice = likely_meant(name, dossiers) if dossiers else "`assay kb mine` writes them."
        raise InputError(f"There is no dossier {name!r}. {advice}")
    if found.status != "active":
        raise NotPromoted(f"The dossier {found.id} is not open: its status is {found.status}.")
    return found


async def pass_gate(base: KnowledgeBase, router: Router, dossier: Page) -> None:
    """The model that wrote the dossier must have passed, and so must the one now in that role."""
    gate = GoldenGate(base.config)
    if dossier.extracted_by:
        gate.require_author(dossier.extracted_by, dossier.id)
    cited = [page for name in dossier.cites for page in base.all_with(name)]
    confinement = router.privacy.of_pages(cited, base.all_with)
    if router.has_model("dossier", supporting_projects(cited), confinement):
        await vetted_model(base, router, gate, cited)
    elif not dossier.extracted_by:
        raise refusal(f"{dossier.id} names no model, and nor does --model or [roles].", "MODEL")


def policy_from(
    base: KnowledgeBase, dossier: Page, *, kind: str | None, scope: str, title: str | None
) -> Page:
    """The page that approval would write. The evidence is checked as it stands today."""
    proposed: Any = kind or dossier.extra.get(PROPOSES)
    if proposed not in ("pattern", "anti-pattern"):
        raise InputError("Say what the dossier is to become: --as pattern or --as anti-pattern.")
    if not (spelled := read_scope(scope)):
        raise InputError(f"{scope!r} is not a scope. Write project:NAME, domain:NAME or global.")
    named = dossier.extra.get(SUPPORT, dossier.cites)
    wanted = {folded(str(name)) for name in (named if isinstance(named, list | tuple) else [named])}
    named_pages = (page for page in in_force(base) if folded(page.id) in wanted)
    supporting = with_sound_proof(
        base, filter(GoldenGate(base.config).admits, named_pages), Observer()
    )
    if len(projects := supporting_projects(supporting)) < 2:
        raise NotPromoted(
            f"Fewer than two projects still support {dossier.id}: its evidence is stale, "
            "retracted, unproven, unvetted or gone. Run `assay kb lint`, then `assay kb mine`."
        )
    title = (title or "").strip() or dossier.title
    page_id, number = slug(title), 1
    while base.get(page_id):
        number += 1
        page_id = f"{slug(title)}-{number}"
    return Page(
        id=page_id,
        type=proposed,
        scope=spelled,
        cites=(dossier.id, *(page.id for page in supporting)),
        origins=projects_of([dossier, *supporting]),
        # Without the quotes, which are those projects' own, and would reach every other one.
        body=body_of(title, f"Learned in {len(projects)} projects."),
    )


def promote(base: KnowledgeBase, dossier: Page, policy: Page, approver: str | None) -> Page:
    """Call this only once a person has approved `policy`."""
    approval = {"approved": date.today().isoformat()}
    approval |= {"approved_by": approver} if approver else {}
    page = base.save(structs.replace(policy, extra=approval))
    base.save(structs.replace(dossier, status="done", extra={"promoted_to": page.id}))
    return page
