"""How a run is asked for."""

from typing import Annotated

from msgspec import Meta, Struct, field

from assay.evals.cases.keys import Repeats
from assay.ledger.records import Tier
from assay.models.tapes.files import TapeMode


class Selection(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Which samples a run is made of. It is stored, and a resumed run must have the same."""

    models: tuple[str, ...] = ()
    judge_model: str | None = None
    repeats: Repeats | None = None
    tiers: tuple[Tier, ...] = ()
    include_quarantined: bool = False
    group: str | None = field(default=None, name="profile")
    keywords: tuple[str, ...] = ()
    limit: Annotated[int, Meta(ge=1)] | None = None
    race: bool = False
    changed: bool = False
    stop_early: bool = False
    tape: TapeMode | None = None
    draw: int = 0  # Enters each seed, so that watching draws new samples in each cycle.


class RunOptions(Struct, frozen=True, kw_only=True):
    """How a run begins and is decided, which changes no sample."""

    resume: bool = False
    allow_offline: bool = False
    baseline: str | None = None
    by: tuple[str, ...] = ()
