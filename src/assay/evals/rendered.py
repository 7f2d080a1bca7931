"""A case with one prompt on one model, with its templates filled in."""

from typing import Any

from msgspec import Struct

from assay.ledger.queries import CaseKey
from assay.models.records import Request


class RenderedCase(Struct, frozen=True, gc=False):
    """What checks and targets know of the job that they belong to."""

    suite: str
    id: str
    prompt: str | None
    model: str | None
    request: Request
    variables: dict[str, Any]
    judge: str | None

    @property
    def key(self) -> CaseKey:
        return self.suite, self.id, self.model, self.prompt

    @property
    def has_target(self) -> bool:
        raise NotImplementedError

    def secrets(self) -> list[str]:
        """Those that are redacted from its target's answers."""
        return []
