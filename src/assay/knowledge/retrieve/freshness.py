"""Whether a page's source still says what it did when it was captured."""

import time
from contextlib import suppress

from assay.core.encoding import digest
from assay.core.pages.captures import is_file_name, text_digest, text_or_none
from assay.core.pages.record import Page
from assay.knowledge.store.base import stamp_of
from assay.knowledge.store.index import Index, state_file


class Freshness:
    def __init__(self, index: Index) -> None:
        self._index, self._base = index, index.base
        self._plain_digests: dict[str, str | None] = {}

    def edited_source(self, page: Page) -> str | None:
        """The file that no longer says it. A model's summary falls with any claim that it cites."""
        cited = (
            [claim for name in page.cites for claim in self._index.all_with(name)]
            if page.extracted_by and page.type == "entity"
            else []
        )
        return next((each.source for each in (page, *cited) if self._is_outdated(each)), None)

    def _is_outdated(self, page: Page) -> bool:
        """A file that is gone decides nothing: a base may be used far from its sources."""
        if not (page.type == "claim" and page.source and page.quote and is_file_name(page.source)):
            return False
        path = self._base.config.root / page.source
        if page.source not in self._plain_digests:
            text = text_or_none(path)
            self._plain_digests[page.source] = text and text_digest(text)
        if page.source_digest and page.source_digest == self._plain_digests[page.source]:
            return False
        # Converting a PDF is slow, so an empty file records that this state of it is unchanged.
        stamp = stamp_of(path, time.time_ns())
        proof = state_file(self._base, "unchanged", "1").with_suffix("") / digest(
            (page.source, page.source_digest, stamp)
        )
        if stamp and proof.exists():
            return False
        from assay.knowledge.ingest.following import place_of
        from assay.knowledge.store.sources import Sources

        sources = Sources(self._base)
        if (now := sources.current(page.source)) is None:
            return False
        if text_digest(now) == page.source_digest:
            with suppress(OSError):
                proof.parent.mkdir(exist_ok=True)
                proof.touch()
            return False
        return place_of(page, sources.text_of(page) or "", now) is None
