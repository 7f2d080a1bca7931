"""The golden evaluations in assay.lock. Manifests import this module, so it stays light."""

from msgspec import structs

from assay.core.config import Config
from assay.core.pages.record import Page
from assay.models.lockfile import Lockfile, Qualification, latest

ROLE = "extractor"
PASSED_GOLDEN = "passed_golden"  # What Assay made of `vetted`, which tells a person's edit from it.


class Verdicts:
    def __init__(self, config: Config) -> None:
        self.entries = [entry for entry in Lockfile(config).read() if entry.role == ROLE]

    def verdict(self, fingerprint: str | None) -> Qualification | None:
        """The latest complete evaluation of these weights, with this prompt and these settings."""
        if fingerprint is None:
            return None
        return latest(e for e in self.entries if e.evidence.get("fingerprint") == fingerprint)

    def has_passed(self, fingerprint: str | None) -> bool:
        return (entry := self.verdict(fingerprint)) is not None and entry.qualified

    def is_doubted(self, page: Page) -> bool:
        """Whether a person has set `vetted: false`, which no verdict undoes."""
        ours = not page.extracted_by or self.has_passed(page.extracted_by.evaluated_as)
        return page.vetted is False and bool(page.extra.get(PASSED_GOLDEN, ours))

    def admits(self, page: Page) -> bool:
        """Whether a page may be evidence for policy. One that no model wrote is a person's word."""
        if page.type == "claim" and page.extracted_by:
            return self.has_passed(page.extracted_by.evaluated_as) and not self.is_doubted(page)
        return page.vetted is not False

    def labelled(self, page: Page) -> Page:
        """Unvetted if its model has failed, whatever its file says."""
        entry = self.verdict(page.extracted_by.evaluated_as if page.extracted_by else None)
        return structs.replace(page, vetted=False) if entry and not entry.qualified else page
