"""The owners of files for suites, agents, the critic and jobs, through `verify.confinement`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from typing import TYPE_CHECKING

from assay.core.config import Config, load_config
from assay.runtime.privacy import UNCONFINED, Confinement, PrivateFiles

if TYPE_CHECKING:
    from assay.knowledge.store.owners import Owners
    from assay.knowledge.store.privacy import Secrecy


def open_private_files(
    config: Config, near: Sequence[Path], knowledge: Path | None = None
) -> PrivateFiles | None:
    """Most users have no projects, so nothing more is imported or read until one is found."""
    homes = {home.root: home for home in (*(load_config(p.resolve()) for p in near), config)}
    if not (knowledge or any(home.projects for home in homes.values())):
        return None
    from assay.knowledge.store.base import KnowledgeBase
    from assay.knowledge.store.owners import Owners

    bases = [KnowledgeBase(home, knowledge if home is config else None) for home in homes.values()]
    owners = [each for each in map(Owners, bases) if each.privacy.has_private_projects]
    return _PrivateFiles(owners) if owners else None


def confinement_of(config: Config, inputs: Sequence[Path | bytes]) -> Confinement:
    """For a command that knows all its inputs at the start."""
    near = {path.resolve().parent for path in inputs if isinstance(path, Path)}
    near |= {path for path in inputs if isinstance(path, Path) and path.is_dir()}
    private = open_private_files(config, sorted(near))
    return private.confinement(inputs) if private else UNCONFINED


@dataclass(frozen=True)
class _PrivateFiles:
    owners: "list[Owners]"

    def confinement(self, inputs: Iterable[Path | bytes]) -> Confinement:
        found = (secrecy.confinement for each in inputs for secrecy in self._secrecies(each))
        return reduce(or_, found, UNCONFINED)

    def within(self, folder: Path) -> list[Path]:
        return [path for owners in self.owners for path in owners.within(folder)]

    def _secrecies(self, given: Path | bytes) -> "Iterator[Secrecy]":
        for owners in self.owners:
            if isinstance(given, bytes):
                text = given.decode(json.detect_encoding(given), "replace")
                yield owners.of_text(text.replace("\r\n", "\n"))
            else:
                yield from map(owners.of_file, owners.within(given) if given.is_dir() else [given])
