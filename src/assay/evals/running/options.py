"""How a run is asked for."""

from typing import Annotated

from msgspec import Meta, Struct

from assay.evals.cases.keys import Repeats
from assay.ledger.records import Tier
from assay.models.tapes.files import TapeMode

Concurrency = Annotated[int, Meta(ge=1, le=1024)]


class Selection(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Which samples a run is made of. It is stored, and a resumed run must have the same."""

    models: tuple[str, ...] = ()
    judge_model: str | None = None
    repeats: Repeats | None = None
    tiers: tuple[Tier, ...] = ()
    include_quarantined: bool = False
    profile: str | None = None
    keywords: tuple[str, ...] = ()
    changed: bool = False
    stop_early: bool = False
    tape: TapeMode | None = None
    draw: int = 0  # Enters each seed, so that watching draws new samples in each cycle.


class Conduct(Struct, frozen=True, kw_only=True):
    """How a run goes about it, which changes no sample."""

    concurrency: Concurrency | None = None
    resume: bool = False
    yes: bool = False
    allow_offline: bool = False
    ray: str | None = None
    baseline: str | None = None
