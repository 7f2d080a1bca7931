"""A job: one case with one prompt on one model, fully rendered and ready to call."""

import hashlib

from assay.core.errors import Cause
from assay.evals.cases.conversation import Dialogue
from assay.evals.checks.base import Check
from assay.evals.rendered import RenderedCase
from assay.evals.targets.base import Target
from assay.ledger.records import CaseContent, Predictions, Tier

_SEED_RANGE = 2**31 - 1  # Every server takes a positive 32-bit seed.


class Job(RenderedCase, frozen=True, gc=False):
    tier: Tier
    tags: tuple[str, ...]
    repeats: int
    needed: int
    dialogue: Dialogue | None
    target: Target | None
    skip: Cause | None
    checks: tuple[Check, ...]
    judged_checks: tuple[Check, ...]
    request_digest: str
    grading_digest: str
    content: CaseContent | None = None
    predictions: Predictions | None = None  # For `classify`, with no answers yet.

    @property
    def is_greedy(self) -> bool:
        return self.request.settings.temperature == 0 or self.request.settings.top_k == 1

    @property
    def has_target(self) -> bool:
        return self.target is not None

    @property
    def has_hard_checks(self) -> bool:
        checks = (*self.checks, *self.judged_checks)
        return any(part.hard for check in checks for part in check.with_parts())

    def secrets(self) -> list[str]:
        return self.target.secrets() if self.target else []

    def seed(self, repeat: int, draw: int) -> int:
        """The same for every model and prompt, so that their samples pair up."""
        name = f"{self.request.settings.seed or 0}\0{self.id}\0{draw}".encode()
        start = int.from_bytes(hashlib.blake2b(name, digest_size=8).digest())
        return (start + repeat) % _SEED_RANGE + 1
