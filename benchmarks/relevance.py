"""How often a manifest holds the pages that a task needs, and how often a stranger gets a gap.

A file of tasks is YAML. `tasks` maps each task to the pages that it needs, each as an id or as a
/regular expression/ that some delivered page must match. `near` and `far` list strangers: tasks of
the same trade and of none, on which no page bears. `pages` maps an id to a title, or to a title
and its details. Without `pages`, name a base with --kb.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from typing import Any

from assay.core.config import Config, load_config
from assay.core.files.yaml_reader import read_yaml
from assay.core.pages.record import Page, body_of
from assay.knowledge.retrieve.budget import CLOSEST, ManifestBudget
from assay.knowledge.retrieve.eligibility import Audience
from assay.knowledge.retrieve.manifest import manifest_from
from assay.knowledge.retrieve.wording import estimate_tokens
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index
from benchmarks import console
from benchmarks.process import scratch

_COLUMNS = {
    "Needed pages delivered": ("delivered", "needed"),
    "As sure": ("sure", "needed"),
    "Near strangers with a gap": ("near gap", "near"),
    "Far strangers with a gap": ("far gap", "far"),
    "Strangers offered nothing": ("nothing", "strangers"),
}


def base_of(pages: dict[str, Any], folder: Path) -> KnowledgeBase:
    base = KnowledgeBase(Config(root=folder))
    for name, text in pages.items():
        body = body_of(text) if isinstance(text, str) else body_of(*text)
        base.save(Page(id=name, type="decision", scope="global", body=body))
    return base


def is_wanted(page: Page, wanted: str) -> bool:
    if wanted.startswith("/"):
        return bool(re.search(wanted[1:-1], f"{page.title} {page.details}", re.IGNORECASE))
    return page.id == wanted


def measure(
    base: KnowledgeBase, labels: dict[str, Any], project: str | None = None, closest: int = CLOSEST
) -> tuple[Counter[str], list[str]]:
    """The counts, and a line for each mistake."""
    counts: Counter[str] = Counter()
    mistakes, budget = [], ManifestBudget(closest=closest)
    with open_index(base) as index:
        for task, needed in labels["tasks"].items():
            manifest = manifest_from(index, task, Audience(project=project), budget)
            counts.update(tasks=1, pages=len(manifest.pages), needed=len(needed))
            counts["tokens"] += estimate_tokens(manifest.text)
            for wanted in needed:
                pairs = zip(manifest.selected, manifest.pages, strict=True)
                found = [entry for entry, page in pairs if is_wanted(page, wanted)]
                counts["delivered"] += bool(found)
                counts["sure"] += any(not entry.possibly for entry in found)
                if not found:
                    given = [page.title[:60] for page in manifest.pages]
                    mistakes.append(f"{task}: missed {wanted}, gave {given}")
        for kind in ("near", "far"):
            for task in labels.get(kind, ()):
                manifest = manifest_from(index, task, Audience(project=project), budget)
                counts.update({kind: 1, "strangers": 1, f"{kind} gap": int(manifest.gap)})
                counts["nothing"] += not manifest.pages
                if not manifest.gap:
                    mistakes.append(f"{task}: no gap, gave {manifest.pages[0].title[:60]!r}")
    return counts, mistakes


def row(name: str, counts: Counter[str]) -> None:
    shares = [f"{counts[part]} of {counts[whole]}" for part, whole in _COLUMNS.values()]
    pages, tokens = (counts[size] / counts["tasks"] for size in ("pages", "tokens"))
    console.row(name, *shares, f"{pages:.1f}", f"{tokens:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--kb", type=Path)
    parser.add_argument("--project")
    parser.add_argument("--closest", type=console.positive, default=CLOSEST)
    parser.add_argument("--mistakes", action="store_true")
    given = parser.parse_args()
    console.table("Relevance", "Set", *_COLUMNS, "Pages a task", "Tokens a task")
    total: Counter[str] = Counter()
    mistakes = []
    for file in given.files:
        labels = read_yaml(file)
        if not (given.kb or "pages" in labels):
            raise console.BenchmarkError(f"{file} has no `pages`. Name a base with --kb.")
        with scratch() as folder:
            own = KnowledgeBase(load_config(given.kb.resolve()), given.kb) if given.kb else None
            counts, missed = measure(
                own or base_of(labels["pages"], folder), labels, given.project, given.closest
            )
        row(file.stem, counts)
        total += counts
        mistakes += missed
    row("All", total)
    if given.mistakes:
        print("", *mistakes, sep="\n")


if __name__ == "__main__":
    console.entry_point(main)
