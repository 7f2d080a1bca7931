"""What tells one writer of knowledge from another: its weights, prompt and settings."""

from msgspec import structs

from assay.core.encoding import digest
from assay.core.fingerprints import fingerprint
from assay.core.pages.record import Extractor
from assay.knowledge.ingest.extraction.prompt import PROMPT, SETTINGS, VERSION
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
