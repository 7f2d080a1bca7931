"""Signs that a manifest, though valid, is not the one that was meant."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from assay.core.errors import likely_meant
from assay.core.pages.record import Page, folded, scope_of
from assay.knowledge.store.index import Index
from assay.runtime.privacy.projects import Privacy


def likely_mistakes(
    index: Index, privacy: Privacy, project: str | None, delivered: list[Page]
) -> list[str]:
    if not len(index):
        return ["The knowledge base has no pages. Check --kb, or add one with `assay kb add`."]
    return [*_unknown_project(index, privacy, project), *_missed_replacements(index, delivered)]


def _unknown_project(index: Index, privacy: Privacy, project: str | None) -> Iterator[str]:
    known = {*index.scopes, *map(scope_of, privacy.projects)}
    if project and scope_of(project) not in known:
        names = sorted(s.removeprefix("project:") for s in known if s.startswith("project:"))
        advice = f" {likely_meant(project, names)}" if names else ""
        yield f"No page is for the project {project!r}, and assay.toml has no table for it.{advice}"


def _missed_replacements(index: Index, delivered: list[Page]) -> Iterator[str]:
    """A misspelt `supersedes` leaves the old page in force."""
    for path, kind, name in index.dangling():
        for page in delivered:
            if page.path != path and _may_mean(name, page):
                yield (
                    f"{path}: `{kind}` names {name!r}, and no page has that id. Did you mean "
                    f"{page.id!r}, which is still delivered? Correct it, or remove it."
                )


def _may_mean(name: str, page: Page) -> bool:
    from difflib import SequenceMatcher

    key = folded(page.id)
    if PurePosixPath(name).stem in (key, folded(PurePosixPath(page.path or "").stem)):
        return True
    # adr-1 and adr-2 are a series.
    same_numbers = re.findall(r"\d+", name) == re.findall(r"\d+", key)
    return same_numbers and SequenceMatcher(None, name, key).ratio() >= 0.85
