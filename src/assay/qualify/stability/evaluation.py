"""`eval stability`: whether the same input gives the same knowledge."""

import shutil
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from assay.core.encoding import count_of, digest, shorten
from assay.core.pages.record import Page
from assay.evals.results.metrics import Metric
from assay.evals.results.run import StoredRun
from assay.knowledge.retrieve.eligibility import Audience
from assay.knowledge.retrieve.receipts import page_hash
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.page_writing import render_page
from assay.knowledge.store.sources import Sources
from assay.qualify.bases import ScratchConfig
from assay.qualify.behavior.fixtures import DATA, shipped_fixtures
from assay.qualify.evaluation import KnowledgeEval
from assay.qualify.stability.builds import BUILDS, PROCESSES, Build, ManifestTask, build_repeatedly
from assay.qualify.stability.models import ComparedModels, ModelGates
from assay.runtime.session import Session
from assay.runtime.trials import Measurement, Trial

_PROBES = 10
_TITLES_IN_A_PROBE = 3
_SPREAD = f"in {PROCESSES} processes with different hash seeds"


class PageGates:
    """The gates that need no model: G1, G2, and G6 over the base."""

    def __init__(self, evaluation: KnowledgeEval, base: KnowledgeBase) -> None:
        self._evaluation = evaluation
        self.is_own = any(base) or bool(base.problems)
        if self.is_own:
            self._base, self._probes = base, _probes_from(list(base))
        else:
            self._base, self._probes = _built_in(evaluation.scratch())
        self._sources = Sources(self._base)
        self._sources.all()  # A damaged record is refused now, and not in mid-run.
        self.metrics: list[Metric] = []

    def trials(self) -> list[Trial]:
        basis = [page_hash(page) for page in self._base]
        gates = {
            "G1": (f"{BUILDS} manifests of each task with the same bytes", self._compare_manifests),
            "G2": (f"{BUILDS} rebuilds of the index with the same content", self._compare_indexes),
            "G6": ("every claim's quote at its locator", self._check_locators),
        }
        return [
            Trial(id=name, expected=expected, measure=measure, basis=basis)
            for name, (expected, measure) in gates.items()
        ]

    async def _builds(self) -> list[Build]:
        if not self._probes:
            return []
        work = partial(build_repeatedly, self._base, self._probes, self._evaluation.scratch())
        return await self._evaluation.once("builds", work)

    async def _compare_manifests(self, session: Session) -> Measurement:
        manifests = [build.manifests for build in await self._builds()]
        by_probe = zip(self._probes, zip(*manifests, strict=True), strict=False)
        varying = [f"It varies: {shorten(p.task)}" for p, found in by_probe if len({*found}) > 1]
        note = f"each of {count_of(len(self._probes), 'task')}, {_SPREAD}"
        return self._gate("G1_identical_manifests", _most_alike(manifests), note, varying)

    async def _compare_indexes(self, session: Session) -> Measurement:
        indexes = [build.index for build in await self._builds()]
        found = [f"{count} with the digest {index}" for index, count in Counter(indexes).items()]
        return self._gate("G2_identical_indexes", _most_alike(indexes), _SPREAD, found)

    async def _check_locators(self, session: Session) -> Measurement:
        # A retired claim is history, and its source may well be gone.
        claims = [page for page in self._base if page.type == "claim" and page.status == "active"]
        flaws = [f"{c.path}: {flaw}" for c in claims if (flaw := self._sources.flaw_in(c))]
        sound = len(claims) - len(flaws)
        flaws += [problem.message for problem in self._base.problems]  # Any may be a claim.
        counts = sound, sound + len(flaws)
        return self._gate("G6_locators", counts, "of the base's active claims", flaws)

    def _gate(self, name: str, counts: tuple[int, int], note: str, lines: list[str]) -> Measurement:
        metric = Metric.share(name, *counts, bar=1.0 if counts[1] else None, note=note)
        self.metrics.append(metric)
        if metric.value is None:
            lacking = "active claim" if self._probes else "page that can be read"
            return Measurement("skip", f"The base has no {lacking}.")
        reason = metric.shown if metric.reaches_bar else f"{metric.shown}. {lines[0]}"
        return Measurement.of(metric.reaches_bar, reason, metric.value, "\n".join(lines))


def _most_alike(results: Sequence[Hashable]) -> tuple[int, int]:
    return max(Counter(results).values(), default=0), len(results)


def _probes_from(pages: list[Page]) -> list[ManifestTask]:
    """Tasks made of a few titles each, so that several pages compete for the order."""
    drawn = sorted(pages, key=lambda page: digest(page.id))
    probes = []
    for at, page in enumerate(drawn[:_PROBES]):
        task = " ".join(shorten(each.title) for each in drawn[at : at + _TITLES_IN_A_PROBE])
        domains = (page.scope,) if page.scope.startswith("domain:") else ()
        probes.append(
            ManifestTask(task or page.id, Audience(project=page.project, domains=domains))
        )
    return probes


def _built_in(scratch: Path) -> tuple[KnowledgeBase, list[ManifestTask]]:
    """The pages of all the shipped fixtures in one base, and their tasks."""
    fixtures = shipped_fixtures()
    shutil.copytree(DATA / "docs", scratch / "docs")
    base = KnowledgeBase(ScratchConfig(scratch, state=scratch / "state"))
    (folder := base.folder / "evaluation").mkdir(parents=True)
    for number, page in enumerate(page for fixture in fixtures for page in fixture.pages or ()):
        (folder / f"{number}.md").write_bytes(render_page(page).encode())
    return base, [ManifestTask(fixture.task, fixture.audience) for fixture in fixtures]


class Stability(KnowledgeEval):
    name = "stability"

    def __init__(
        self, base: KnowledgeBase, compared: ComparedModels | None, characters: int
    ) -> None:
        """Without models to compare, no model is called."""
        super().__init__()
        self._base, self._compared = base, compared
        self._models = ModelGates(self, base, compared, characters) if compared else None
        self._pages = PageGates(self, base)

    def trials(self) -> list[Trial]:
        return self._pages.trials() + (self._models.trials() if self._models else [])

    def metrics(self) -> list[Metric]:
        return self._pages.metrics + (self._models.metrics if self._models else [])

    def details(self) -> dict[str, Any]:
        return {
            "base": "own" if self._pages.is_own else "built-in",
            "warnings": self._models.warnings if self._models else [],
            **(self._models.details if self._models else {}),
        }

    def conclude(self, result: StoredRun, say: Callable[[str], None]) -> None:
        if not self._pages.is_own:
            say("The knowledge base has no pages, so G1, G2 and G6 ran on the built-in fixtures.")
        for problem in self._base.problems:
            say(f"Not examined: {problem.message}")
        if self._compared and len(self._compared.models) < 2:
            say("G4 was not run. It needs --models A,B, or two models as `local` and `compiler`.")
        for warning in self._models.warnings if self._models else ():
            say(warning)
