"""`assay models tune`: build the kernels, try each setting, and keep what is right and faster."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, structs

from assay.core.errors import CallError, ExitCode, InputError
from assay.core.observer import Observer
from assay.core.threads import in_background
from assay.models.engine import machine, tuned
from assay.models.engine.cache import prepared_records
from assay.models.engine.settings import thread_count
from assay.models.engine.tuned import UNTUNED, Tuning
from assay.models.engine.tuning.kernels import BuildFailed, build_kernels
from assay.models.engine.tuning.trials import EngineTrial, run_trial
from assay.models.engine.weights import SMALL_MODEL, Weights, obtain
from assay.models.references import ModelSpec

_MOST_PARAMETERS = 4_500_000_000  # A larger model makes the trials slow, and no more telling.
_NOISE = 0.1
_KEPT = "kept"


class Timing(Struct, frozen=True, kw_only=True):
    change: str
    prompt_speed: float | None = None  # Tokens a second.
    generation_speed: float | None = None
    verdict: str


class TuningReport(Struct, kw_only=True):
    engine: str
    settings: Tuning
    model: str | None = None
    measurements: list[Timing] = []
    notes: list[str] = []
    failure: str | None = None  # Why there are no native kernels, though they would help.

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.FAILED if self.failure else ExitCode.PASSED


def untune() -> TuningReport:
    """Forget this machine's kernels and settings."""
    if (folder := tuned.tuning_folder()).exists():
        shutil.rmtree(folder)
    return TuningReport(engine=UNTUNED.engine, settings=UNTUNED)


async def tune(model: ModelSpec | None, observer: Observer, *, yes: bool) -> TuningReport:
    """Measures with `model`, or else with one that is at hand."""
    if model and model.provider != "local":
        raise InputError(f"{model.reference} does not run on Assay's engine. Name a local: model.")
    report = TuningReport(engine=UNTUNED.engine, settings=UNTUNED)
    if await machine.engine_uses_gpu():
        report.notes.append("The engine runs on a GPU, where llama.cpp's own settings hold.")
        return report
    report.model, weights = await in_background(lambda: _model_to_try(model, observer, yes))
    with_kernels = await _provide_kernels(report, observer, yes)
    changes = dict(_changes())
    with observer.progress("Measuring", 1 + with_kernels + len(changes)) as advance:
        search = _Search(weights, report, await run_trial(weights, UNTUNED))
        advance(1)
        if with_kernels:
            await search.try_kernels()
            advance(1)
        for name, change in changes.items():
            await search.try_setting(name, change)
            advance(1)
    report.engine = report.settings.engine
    tuned.write_tuning(report.settings)
    return report


def _model_to_try(model: ModelSpec | None, observer: Observer, yes: bool) -> tuple[str, Weights]:
    """The one named, or the largest prepared one that is quick to try, or a small download."""
    if model:
        return model.reference, obtain(model.name, base=model.base, yes=yes, observer=observer)
    quick = [
        (name, Weights.of(record))
        for name, record in prepared_records()
        if record.path.endswith(".gguf") and record.parameters <= _MOST_PARAMETERS
    ]
    if quick:
        return max(quick, key=lambda found: (found[1].parameters, found[0]))
    return f"local:{SMALL_MODEL}", obtain(SMALL_MODEL, base=Path.cwd(), yes=yes, observer=observer)


async def _provide_kernels(report: TuningReport, observer: Observer, yes: bool) -> bool:
    if not machine.unused_instructions():
        report.notes.append("Native kernels would gain nothing here, so none were built.")
        return False
    try:
        if not await tuned.kernels_work():
            await build_kernels(observer, yes=yes)
            if not await tuned.kernels_work():
                tuned.kernels_file().unlink()
                raise BuildFailed("The kernels were built, but xllamacpp cannot load them.")
    except BuildFailed as error:
        report.failure = str(error)
    return not report.failure


def _changes() -> Iterator[tuple[str, dict[str, object]]]:
    for batch in (64, 512):
        yield f"batch {batch}", {"batch": batch}
    yield "flash attention", {"flash_attention": True}
    # Fewer threads can win where memory is the limit, or some cores are of a slower kind.
    if not os.environ.get("ASSAY_THREADS"):
        cores = thread_count() if thread_count() > 0 else os.cpu_count() or 1
        for threads in sorted({cores * 3 // 4, cores // 2} - {0}, reverse=True):
            yield f"{threads} of {cores} threads", {"threads": threads}


class _Search:
    """Tries one change at a time, on top of those that were kept."""

    def __init__(self, weights: Weights, report: TuningReport, untuned: EngineTrial) -> None:
        self._weights = weights
        self._report = report
        self._untuned = self._best = untuned
        self._was_busy = False
        self._record("untuned", untuned, "")

    async def try_kernels(self) -> None:
        tuning = Tuning(native_kernels=True)
        trial, flaw = await self._check(tuning)
        if flaw:
            tuned.kernels_file().unlink()
            self._report.failure = f"The kernels were built, but the engine {flaw} with them."
        elif trial and trial.seconds > self._best.seconds * (1 + _NOISE) and not self._was_busy:
            flaw = "is slower"
        self._settle("native kernels", tuning, trial, flaw)

    async def try_setting(self, name: str, change: dict[str, object]) -> None:
        tuning = structs.replace(self._report.settings, **change)
        trial, flaw = await self._check(tuning)
        if trial and not flaw:
            if not trial.repeatable:
                flaw = "makes answers depend on the cache"
            elif trial.seconds > self._best.seconds * (1 - _NOISE):
                flaw = "is not clearly faster"
            elif self._was_busy:
                flaw = "may only seem faster"
        self._settle(name, tuning, trial, flaw)

    async def _check(self, tuning: Tuning) -> tuple[EngineTrial | None, str | None]:
        await self._watch_load()
        try:
            trial = await run_trial(self._weights, tuning)
        except CallError as error:
            return None, f"fails ({error.cause})"
        await self._watch_load()
        return trial, None if trial.agrees_with(self._untuned) else "computes other numbers"

    async def _watch_load(self) -> None:
        if not self._was_busy and await machine.is_busy():
            self._was_busy = True
            self._report.notes.append(
                "Other programs were using the processor, so these speeds are rough and no "
                "setting was changed on their word. Run this again when the machine is idle."
            )

    def _settle(
        self, change: str, tuning: Tuning, trial: EngineTrial | None, flaw: str | None
    ) -> None:
        if trial and not flaw:
            self._report.settings, self._best = tuning, trial
        self._record(change, trial, flaw or _KEPT)

    def _record(self, change: str, trial: EngineTrial | None, verdict: str) -> None:
        self._report.measurements.append(
            Timing(
                change=change,
                prompt_speed=round(trial.prompt_speed, 1) if trial else None,
                generation_speed=round(trial.generation_speed, 1) if trial else None,
                verdict=verdict,
            )
        )
