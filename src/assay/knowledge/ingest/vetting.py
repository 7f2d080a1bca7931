"""Which models may write knowledge: their fingerprints, and their verdicts in assay.lock."""

import shlex
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import structs

from assay.core.config import Config
from assay.core.encoding import count_of, digest
from assay.core.errors import AssayError, ExitCode
from assay.core.fingerprints import fingerprint
from assay.core.pages.record import Extractor, Page
from assay.knowledge.ingest.extraction.prompt import PROMPT, SETTINGS, VERSION
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.verdicts import PASSED_GOLDEN, ROLE, Verdicts
from assay.models.lockfile import Lockfile, Qualification
from assay.models.records import ModelInfo
from assay.models.references import ModelSpec
from assay.models.settings import Settings


def shaping_settings(spec: ModelSpec) -> Settings:
    """What shapes a reply, with the alias's and profile's part. `extra` may hold a secret."""
    return structs.replace(SETTINGS.over(spec.settings), timeout=None, keep_alive=None, extra=None)


def golden_fingerprint(spec: ModelSpec, identity: str) -> str:
    """Of the model at extraction, which is what `eval golden` tries."""
    return _fingerprint(spec, identity, VERSION, PROMPT)


def signature(spec: ModelSpec, info: ModelInfo, version: str, prompt: object) -> Extractor:
    own = _fingerprint(spec, info.identity, version, prompt)
    golden = golden_fingerprint(spec, info.identity)
    return Extractor(
        model=spec.reference,
        digest=info.identity if info.verified else None,
        prompt=version,
        fingerprint=own,
        golden=None if golden == own else golden,
    )


def _fingerprint(spec: ModelSpec, identity: str, version: str, prompt: object) -> str:
    """The prompt's text is in it too, in case its version was left unchanged."""
    asked = digest((version, prompt, shaping_settings(spec), spec.settings.extra))
    return fingerprint(identity, asked)


class NotVetted(AssayError):
    exit_code = ExitCode.FAILED


class GoldenGate(Verdicts):
    def standing(self, spec: ModelSpec, identity: str) -> str:
        """One line on a model as a writer of knowledge."""
        if entry := self.verdict(golden_fingerprint(spec, identity)):
            outcome = "passed" if entry.qualified else "failed"
            return f"{outcome} the golden evaluation, {entry.date}: {entry.summary}"
        if any(entry.identity == identity for entry in self.entries):
            return "was evaluated only with another prompt or other settings"
        if any(entry.model == spec.reference for entry in self.entries):
            return "has other weights than when it was evaluated"
        return "has had no golden evaluation"

    def require(self, spec: ModelSpec, identity: str) -> None:
        if not self.has_passed(golden_fingerprint(spec, identity)):
            raise refusal(f"{spec.reference} {self.standing(spec, identity)}.", spec.reference)

    def vouches_for(self, by: Extractor) -> bool:
        """Whether the author of a dossier has passed with today's prompt."""
        entry = self.verdict(by.evaluated_as)
        return entry is not None and entry.qualified and entry.version == VERSION

    def require_author(self, by: Extractor, page_id: str) -> None:
        if not self.vouches_for(by):
            raise refusal(
                f"{by.model}, as it wrote {page_id}, has not passed its latest golden evaluation. "
                "`assay kb mine` writes the dossier again with a model that has.",
                by.model,
            )


def refusal(why: str, reference: str) -> NotVetted:
    return NotVetted(
        f"{why} Only a model that has passed may mine or promote. Run:\n"
        f"  assay eval golden --model {shlex.quote(reference)}"
    )


def record(
    config: Config, spec: ModelSpec, identity: str, passed: bool, summary: str, **evidence: Any
) -> None:
    settings: dict[str, Any] = msgspec.to_builtins(shaping_settings(spec))
    if spec.settings.extra:  # It may hold a secret.
        settings["extra"] = digest(spec.settings.extra)
    entry = Qualification(
        role=ROLE,
        model=spec.reference,
        identity=identity,
        version=VERSION,
        settings=settings,
        qualified=passed,
        date=datetime.now(UTC).date(),
        summary=summary,
        evidence={"fingerprint": golden_fingerprint(spec, identity), **evidence},
    )
    Lockfile(config).put(entry)


def relabel(base: KnowledgeBase, before: Verdicts) -> str | None:
    """Bring the pages of evaluated models in line with their verdicts. Says what changed."""
    gate, changed = GoldenGate(base.config), 0
    # Claims come first, since what cites an unvetted one is unvetted.
    for page in sorted(base, key=lambda page: page.type != "claim"):
        if page.extracted_by and (entry := gate.verdict(page.extracted_by.evaluated_as)):
            cited = (other for name in page.cites for other in base.all_with(name))
            if before.is_doubted(page):
                base.save(structs.replace(page, extra=page.extra | {PASSED_GOLDEN: True}))
            elif (vetted := entry.qualified and are_vetted(cited)) != page.vetted:
                extra = page.extra | {PASSED_GOLDEN: vetted}
                base.save(structs.replace(page, vetted=vetted, extra=extra))
                changed += 1
    return f"Changed `vetted` in {count_of(changed, 'page')} to match." if changed else None


def are_vetted(pages: Iterable[Page]) -> bool:
    return all(page.vetted is not False for page in pages)
