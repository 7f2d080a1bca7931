"""Which models `eval stability` compares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from assay.core.config import Config
from assay.core.errors import InputError


@dataclass(frozen=True)
class Panel:
    models: tuple[str, ...]
    judge: str | None
    roles: frozenset[str | None]  # The models of `local` and `compiler`.
    may_read_private: bool  # If they also prove to be on this machine.

    @classmethod
    def of(cls, config: Config, named: Sequence[str], judge: str | None) -> Self:
        """The models that are named, or else those of the two roles."""
        compiler, local = config.role("compiler"), config.role("local")
        models = tuple(dict.fromkeys(named or filter(None, (compiler, local))))
        if not models:
            raise InputError(
                "No model is named. Pass --model or --models, set `compiler` under [roles] in "
                "assay.toml, or pass --skip-llm."
            )
        if judge and len(models) < 2:
            raise InputError("--judge settles differences between models. Pass --models A,B.")
        # As in an ingest, private text goes to the `local` role or to a model that a flag names.
        return cls(models, judge, frozenset((compiler, local)), bool(named) or models == (local,))

    def pairs(self) -> Iterator[tuple[str, str, bool]]:
        """Each pair, and whether it is the local model with the compiler."""
        for one, other in combinations(self.models, 2):
            yield one, other, {one, other} == self.roles
