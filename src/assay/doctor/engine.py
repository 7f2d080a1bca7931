"""Whether the embedded engine makes use of this machine, and what tuning it found."""

from collections.abc import Iterator

from assay.core.views.blocks import Block, Fields, Table, badge
from assay.doctor.probes.base import Diagnostic
from assay.models.engine import machine, tuned
from assay.models.engine.tuning.tune import TuningReport

_GPU_BUILDS = "https://github.com/xorbitsai/xllamacpp#installation"


async def engine_findings() -> list[Diagnostic]:
    findings = []
    if gpu := await machine.installed_gpu():
        if await machine.engine_uses_gpu():
            return [Diagnostic("gpu", "ok", f"The engine runs on the GPU ({gpu}).")]
        detail = f"There is a GPU ({gpu}), but the installed xllamacpp cannot use it."
        fix = f"Install its CUDA, ROCm or Vulkan build: see {_GPU_BUILDS}."
        findings.append(Diagnostic("gpu", "warning", detail, fix))
    return [*findings, await _kernels()]


async def _kernels() -> Diagnostic:
    tuning = tuned.read_tuning() or tuned.UNTUNED
    unused = machine.unused_instructions()
    # Kernels that work but are not in use were measured, and found slower.
    if not unused or (tuned.read_tuning() and await tuned.kernels_work()):
        return Diagnostic("engine", "ok", f"`local:` models run on {tuning.engine}.")
    return Diagnostic(
        "engine",
        "warning",
        f"`local:` models run without this processor's {', '.join(unused)}.",
        "Run `assay models tune`, which can make them read prompts twice as fast.",
    )


def tuning_view(report: TuningReport) -> Iterator[Block]:
    yield Table(
        ("Change", "Prompt tokens/s", "Generated tokens/s", "Verdict"),
        [
            (m.change, _speed(m.prompt_speed), _speed(m.generation_speed), m.verdict)
            for m in report.measurements
        ],
    )
    yield from report.notes
    if report.failure:
        yield badge("fail"), report.failure, "The engine works without native kernels."
    measured = [("Measured on", report.model)] if report.model else []
    yield Fields([*measured, ("Engine", report.engine)])


def _speed(tokens: float | None) -> str:
    return "" if tokens is None else f"{tokens:,.1f}"
