"""`kb mine`: a dossier for each lesson that two or more projects have learned."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

from msgspec import Struct, structs

from assay.core.encoding import digest
from assay.core.errors import ExitCode, InputError
from assay.core.pages.record import Page, body_of, slug
from assay.knowledge.ingest.checking import StatementChecker
from assay.knowledge.ingest.routing import RoutedModel, Router
from assay.knowledge.ingest.vetting import GoldenGate
from assay.knowledge.promote.groups import recurring
from assay.knowledge.promote.prompt import EXAMPLES, INSTRUCTIONS, VERSION, question_for
from assay.knowledge.store import evidence
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.evidence import TEXT, id_among, list_of, record_of
from assay.knowledge.text.support import content_stems, exact_flaw, wording
from assay.runtime.loop import Refused, Rejected

# No project is in this domain, so a lesson reaches no agent before a person has approved it.
DOSSIER_SCOPE = "domain:dossiers"
PROPOSES, SUPPORT = "proposes", "supported_by"  # Keys in a dossier's front matter.

Kind = Literal["pattern", "anti-pattern"]
_ByPath = dict[str | None, Page]

_EVIDENCE_TYPES = ("claim", "decision", "constraint", "pattern", "anti-pattern")


class Lesson(Struct, frozen=True):
    lesson: str
    kind: Kind
    supporting: tuple[str, ...]
    opposing: tuple[str, ...]
    projects: tuple[str, ...]
    id: str = ""  # Of its dossier.
    path: str | None = None


class MiningResult(Struct):
    groups: int = 0
    already_mined: int = 0
    no_lesson: int = 0
    unvetted: int = 0  # Claims that were left out, because their model has not passed.
    dossiers: list[Lesson] = []
    problems: list[str] = []

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.FAILED if self.problems else ExitCode.PASSED


def supporting_projects(pages: Sequence[Page]) -> tuple[str, ...]:
    return tuple(sorted({page.project for page in pages if page.project}))


async def mine(base: KnowledgeBase, router: Router, limit: int | None = None) -> MiningResult:
    """A group that has a dossier, of any status, is not asked about again."""
    base.require_folder()
    pages = [p for p in evidence.in_force(base) if p.project and p.type in _EVIDENCE_TYPES]
    gate = GoldenGate(base.config)
    admitted = list(filter(gate.admits, pages))
    sound = evidence.with_sound_proof(base, admitted, router.session.observer)
    try:
        groups = await recurring(base, sound, router.session)
    except InputError:  # There is no embedding model, and a closed gate is the greater obstacle.
        await vetted_model(base, router, gate, pages)
        raise
    dossiers = {page.path: page for page in base if page.type == "dossier"}
    weighed = [set(page.cites) for page in dossiers.values() if not _cannot_be_promoted(page, gate)]
    due = [g for g in groups if not any({page.id for page in g} <= ids for ids in weighed)]
    mined = MiningResult(groups=len(groups), already_mined=len(groups) - len(due))
    mined.unvetted = len(pages) - len(admitted)
    routes = [await vetted_model(base, router, gate, group) for group in due]
    if not due:  # Finding nothing must not pass for an open gate.
        await vetted_model(base, router, gate, pages)
    with router.session.observer.progress("Mining", len(due)) as advance:
        for group, routed in zip(due, routes, strict=True):
            if len(mined.dossiers) == limit:
                break
            await _mine_group(base, dossiers, group, routed, mined)
            advance(1)
    return mined


def _cannot_be_promoted(dossier: Page, gate: GoldenGate) -> bool:
    """Open, and yet it cannot be promoted."""
    by = dossier.extracted_by
    return dossier.status == "active" and by is not None and not gate.vouches_for(by)


async def vetted_model(
    base: KnowledgeBase, router: Router, gate: GoldenGate, pages: Sequence[Page]
) -> RoutedModel:
    """The model that would weigh these pages, if it has passed the golden evaluation."""
    confinement = router.privacy.of_pages(pages, base.all_with)
    routed = await router.route("dossier", supporting_projects(pages), confinement)
    gate.require(routed.model.spec, routed.info.identity)
    return routed


async def _mine_group(
    base: KnowledgeBase,
    dossiers: _ByPath,
    group: list[Page],
    routed: RoutedModel,
    mined: MiningResult,
) -> None:
    ids = list_of(id_among(group), len(group))
    kind = TEXT | {"enum": ["pattern", "anti-pattern"]}
    schema = record_of(lesson=TEXT, kind=kind, supporting=ids, opposing=ids)
    # A lesson that breaks off at a double quote is rejected, and no page's words can replace it.
    prompt = (INSTRUCTIONS, question_for(evidence.listed(group).replace('"', "'")))
    decision = await routed.decide(
        "dossier", prompt, schema, partial(_verified, routed.checker, group), EXAMPLES
    )
    if isinstance(decision, Refused):
        mined.problems.append(f"No dossier on {group[0].id} could be verified. {decision.reason}")
    elif decision.value is None:
        mined.no_lesson += 1
    else:
        page = _write(base, dossiers, decision.value, group, routed)
        mined.dossiers.append(structs.replace(decision.value, id=page.id, path=page.path))


async def _verified(
    checker: StatementChecker, group: Sequence[Page], reply: dict[str, Any]
) -> Lesson | None:
    supporting = [page for page in group if page.id in reply["supporting"]]
    opposing = [page for page in group if page.id in reply["opposing"]]
    if both := [page.id for page in supporting if page in opposing]:
        raise Rejected(f"{both[0]} is in both lists. List as opposing only a note that disagrees.")
    if len(projects := supporting_projects(supporting)) < 2:
        return None
    lesson, cited = " ".join(reply["lesson"].split()), evidence.wording_of(supporting)
    # "It caused an outage" rightly becomes "never do it", so a ban may bring its own negation.
    is_ban = reply["kind"] == "anti-pattern"
    if flaw := exact_flaw(lesson, cited):
        raise Rejected(flaw)
    # A lesson generalises, so it need not follow from its notes. A person reads it before it binds.
    if not content_stems(lesson) & content_stems(cited):
        raise Rejected("The lesson is not about what the notes say.")
    copied = [page for page in group if wording(page.title) == wording(lesson)]
    is_copied = any(page in supporting for page in copied)
    if copied and not (is_ban or is_copied):
        raise Rejected(f"The lesson is the note {copied[0].id}, which is not listed as supporting.")
    if not (is_ban or is_copied) and await checker.contradiction(lesson, cited) > 0.5:
        raise Rejected("The supporting notes contradict the lesson.")
    ids = [tuple(page.id for page in pages) for pages in (supporting, opposing)]
    return Lesson(lesson, reply["kind"], ids[0], ids[1], projects)


def _write(
    base: KnowledgeBase, dossiers: _ByPath, lesson: Lesson, group: list[Page], routed: RoutedModel
) -> Page:
    """`dossiers` is kept current, so that the base is not searched for each lesson."""

    def section(heading: str, ids: Sequence[str]) -> str:
        lines = [evidence.cited_line(page) for page in group if page.id in ids]
        return "\n".join([f"## {heading}\n", *(lines or ["None was found."])])

    cites = tuple(sorted(page.id for page in group))
    page_id = f"dossier-{slug(lesson.lesson, 40)}-{digest(cites)[:8]}"
    parts = [
        f"A model proposes this {lesson.kind}. Check its sorting of the evidence, then approve "
        f"it with `assay kb promote {page_id}`, or set its status to retracted.",
        section("Evidence for", lesson.supporting),
        section("Evidence against", lesson.opposing),
    ]
    if others := [name for name in cites if name not in (*lesson.supporting, *lesson.opposing)]:
        parts.append(section("Related, and counted on neither side", others))
    # New evidence, or a new author, for a lesson that still waits for a decision.
    earlier = [
        page
        for page in dossiers.values()
        if page.status == "active" and page.extracted_by
        if page.id != page_id and page.cites and set(page.cites) <= set(cites)
    ]
    dossier = base.save(
        Page(
            id=page_id,
            type="dossier",
            scope=DOSSIER_SCOPE,
            supersedes=tuple(page.id for page in earlier),
            extracted_by=routed.signature(VERSION, (INSTRUCTIONS, EXAMPLES)),
            vetted=True,
            cites=cites,
            origins=evidence.projects_of(group),
            body=body_of(lesson.lesson, "\n\n".join(parts)),
            extra={PROPOSES: lesson.kind, SUPPORT: list(lesson.supporting)},
        )
    )
    dossiers[dossier.path] = dossier
    for page in earlier:
        dossiers[page.path] = base.save(structs.replace(page, status="superseded"))
    return dossier
