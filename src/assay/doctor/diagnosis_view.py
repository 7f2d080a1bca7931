"""A diagnosis, for the terminal."""

from collections.abc import Iterator

from assay.core.encoding import count_of
from assay.core.views.text import coloured, dim, heading, one_line
from assay.doctor.diagnosis import Diagnosis
from assay.doctor.probes.findings import Finding

_COLOURED_AS = {"ok": "pass", "problem": "fail", "warning": "error", "error": "error"}


def diagnosis_lines(diagnosis: Diagnosis) -> Iterator[str]:
    for model in diagnosis.models:
        roles = f" ({', '.join(model.roles)})" if model.roles else ""
        yield from _section(f"{model.model}{roles}", model.findings)
    yield from _section("This machine", diagnosis.machine)
    counts = diagnosis.counts
    found = [count_of(counts[s], s) for s in ("problem", "error", "warning") if counts[s]]
    yield f"Found {', '.join(found)}." if found else "Found nothing to fix."


def _section(title: str, findings: list[Finding]) -> Iterator[str]:
    yield heading(one_line(title))
    for finding in findings:
        status = coloured(_COLOURED_AS.get(finding.status, "skip"), f"{finding.status:<7}")
        yield f"  {status}  {finding.check:<8}  {one_line(finding.detail)}"
        if finding.fix:
            yield f"{'':11}{dim('to do   ')}  {one_line(finding.fix)}"
    yield ""
