"""The names under which a config's providers appear in results and on tapes."""

from typing import Any

from msgspec import structs

from assay.core.config import Alias
from assay.core.files.place import Place
from assay.evals.formats.promptfoo.providers import Provider
from assay.models.references import PROVIDERS
from assay.models.settings import SAMPLING, read_settings

_FOR_ANY_MODEL = (*SAMPLING, "max_tokens", "schema", "truncated", "timeout")


class Roster:
    """A name depends on the config alone, so that a tape replays in any environment."""

    def __init__(self, providers: list[Provider], place: Place) -> None:
        self.aliases: dict[str, Alias] = {}
        self.tested: dict[str, Provider] = {}
        shared = _shared_settings(providers)
        # What the providers agree on is the suite's, and so holds under --model too.
        self.settings = read_settings(shared, place)
        for provider in providers:
            own = {k: v for k, v in provider.alias.settings.items() if k not in shared}
            name = self._free(_name_of(provider))
            self.aliases[name] = structs.replace(provider.alias, settings=own)
            self.tested[name] = provider

    def judge(self, provider: Provider) -> str:
        alias = provider.alias
        known = (n for n, other in self.aliases.items() if other == alias and n not in self.tested)
        name = next(known, None) or self._free(f"judge/{_name_of(provider)}")
        self.aliases[name] = alias
        return name

    def _free(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self.aliases:
            number += 1
            name = f"{wanted}#{number}"
        return name


def _name_of(provider: Provider) -> str:
    """Never a model reference, which would change what that means in the run's other suites."""
    name = provider.label or provider.alias.model
    return name.replace(":", "/", 1) if name.partition(":")[0] in PROVIDERS else name


def _shared_settings(providers: list[Provider]) -> dict[str, Any]:
    return {
        name: value
        for name, value in providers[0].alias.settings.items()
        if name in _FOR_ANY_MODEL and all(p.alias.settings.get(name) == value for p in providers)
    }
