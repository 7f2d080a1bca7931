"""What the knowledge base's methods return, where the packages below have no such record."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from assay.core.errors import ExitCode
from assay.core.pages.folder import FileProblem
from assay.knowledge.retrieve.manifest import Manifest

if TYPE_CHECKING:
    from assay.knowledge.store.lint import LintFinding


class ContextResult(Manifest, frozen=True, kw_only=True):
    receipt: str | None = None
    receipt_path: Path | None = None

    @property
    def local_only(self) -> bool:
        """`text` is private, and may go to no model on another machine."""
        return self.confinement.local_only

    def document(self) -> dict[str, object]:
        unused = () if self.receipt else ("receipt", "receipt_path")
        shown = {key: value for key, value in super().document().items() if key not in unused}
        return shown | {"rerank": "on" if self.embedding_model else "off"}


class LintResult(Struct, frozen=True):
    pages: int
    errors: int
    warnings: int
    findings: "list[LintFinding]"
    exit_code: ExitCode


class IndexResult(Struct, frozen=True):
    pages: int
    digest: str
    problems: list[FileProblem]
