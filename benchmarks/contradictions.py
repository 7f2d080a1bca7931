"""How many pairs of pages `kb lint` flags, of those that contradict and those that do not."""

from pathlib import Path

from assay.core.files.yaml_reader import read_yaml
from assay.core.observer import Observer
from assay.knowledge.store.contradictions.search import find_contradictions
from benchmarks import console
from benchmarks.process import scratch
from benchmarks.relevance import base_of


def is_flagged(titles: list[str]) -> bool:
    with scratch() as folder:
        base = base_of(dict(zip("ab", titles, strict=True)), folder)
        return bool(find_contradictions(base, Observer(), yes=False, most=1))


def main() -> None:
    console.table("Pairs flagged", "Set", "That contradict", "That agree")
    for name, kinds in read_yaml(Path(__file__).with_name("contradictions.yaml")).items():
        console.row(name, *(f"{sum(map(is_flagged, p))} of {len(p)}" for p in kinds.values()))


if __name__ == "__main__":
    console.entry_point(main)
