"""Models, profiles and diagnoses, for people."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from assay.core.encoding import count_of, to_json_text
from assay.core.views.blocks import (
    Block,
    Fields,
    Items,
    Section,
    Styled,
    Table,
    Text,
    badge,
    bold,
    dim,
)
from assay.core.views.text import short_digest

if TYPE_CHECKING:
    from assay.doctor.diagnosis import Diagnosis
    from assay.doctor.inventory import InventoryEntry
    from assay.doctor.probes.base import Diagnostic
    from assay.doctor.profiles import ProfileDetails

_COLOURED_AS = {"ok": "pass", "problem": "fail", "warning": "error", "error": "error"}


class LookedUp(Protocol):
    @property
    def model(self) -> str | None: ...
    @property
    def detail(self) -> str | None: ...


def models_view(models: Sequence["InventoryEntry"]) -> Iterator[Block]:
    rows: list[list[Text]] = [
        [
            model.model + (f" = {model.stands_for}" if model.stands_for else ""),
            badge("pass", "fetched") if model.fetched else state_badge(model.state, model.cloud),
            f"{model.size / 1e6:,.0f} MB" if model.size else "",
            short_digest(model.identity),
            model.profile,
            ", ".join(model.used_by),
        ]
        for model in models
    ]
    header = ("model", "state", "size", "digest", "profile", "used by")
    yield Table(header, rows, "No model is set up or on offer. `assay init` helps to choose one.")
    yield model_details(models)


def state_badge(state: str, cloud: bool) -> Styled:
    if cloud:
        return badge("error", "cloud")
    return dim(state) if state == "unset" else badge("pass" if state == "ready" else "fail", state)


def model_details(rows: Iterable[LookedUp]) -> Items:
    return Items(list(dict.fromkeys(f"{row.model}: {row.detail}" for row in rows if row.detail)))


def profile_view(shown: "ProfileDetails") -> Iterator[Block]:
    repair = shown.repair
    attempts = f", max_attempts {repair.max_attempts}" if repair.strategy == "llm" else ""
    values = {
        "model": shown.model,
        "profile": f"{shown.profile} ({'shipped' if shown.shipped else 'yours'})",
        "file": str(shown.path),
        "match": ", ".join(shown.match),
        "tool intent": shown.tool_calling["intent"],
        "repair": repair.strategy + attempts,
        "settings": to_json_text(shown.settings) if shown.settings else "none",
    }
    yield Fields([(label, value) for label, value in values.items() if value])


def diagnosis_view(diagnosis: "Diagnosis") -> Iterator[Block]:
    for model in diagnosis.models:
        roles = f" ({', '.join(model.roles)})" if model.roles else ""
        yield Section(bold(f"{model.model}{roles}"), list(_findings(model.findings)))
    yield Section(bold("This machine"), list(_findings(diagnosis.machine)))
    counts = diagnosis.counts
    found = [count_of(counts[s], s) for s in ("problem", "error", "warning") if counts[s]]
    yield f"Found {', '.join(found)}." if found else "Found nothing to fix."


def _findings(findings: Iterable["Diagnostic"]) -> Iterator[Text]:
    """The columns have fixed widths, so that they line up from one section to the next."""
    for finding in findings:
        status = badge(_COLOURED_AS.get(finding.status, "skip"), f"{finding.status:<8}")
        yield status, f"{finding.check:<8}  {finding.detail}"
        if finding.fix:
            yield dim(f"{'':9}{'to do':<9}"), finding.fix
