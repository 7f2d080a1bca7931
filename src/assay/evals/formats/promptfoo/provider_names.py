"""The names under which a config's providers appear in results and on tapes."""

from typing import Any

from msgspec import structs

from assay.core.config import Alias
from assay.core.files.place import Place
from assay.evals.formats.promptfoo.providers import Provider
from assay.models.references import PROVIDERS, ModelSpec
from assay.models.settings import SAMPLING, read_settings

_FOR_ANY_MODEL = {*SAMPLING, "max_tokens", "schema", "truncated", "timeout"}
_AS_WRITTEN = {
    "ollama": {"context": "num_ctx", "max_tokens": "num_predict", "schema": "format"},
    "openai": {"schema": "response_format"},
}


class ProviderNames:
    """A name depends on the config alone, so that a tape replays in any environment."""

    def __init__(self, providers: list[Provider], place: Place) -> None:
        self.aliases: dict[str, Alias] = {}
        self.tested: dict[str, Provider] = {}
        shared = _shared_settings(providers)
        # What the providers agree on is the suite's, and so holds under --model too.
        self.settings = read_settings(shared, place)
        portable = shared.keys() & _FOR_ANY_MODEL
        for provider in providers:
            own = {k: v for k, v in provider.alias.settings.items() if k not in portable}
            name = self._free(_name_of(provider))
            self.aliases[name] = structs.replace(provider.alias, settings=own)
            self.tested[name] = provider

    def require_settings_kept(self, spec: ModelSpec) -> None:
        """For a model that takes the providers' place. None of their settings may get lost."""
        for provider in () if spec.reference in self.tested else self.tested.values():
            kind = provider.alias.model.partition(":")[0]
            for name in sorted(provider.written):
                if reason := self._why_lost(name, kind, spec):
                    own = [_AS_WRITTEN[kind].get(name, name)]
                    keys = provider.alias.settings[name] if name == "extra" else own
                    raise provider.place.error(
                        f"--model {spec.reference} would drop {', '.join(keys)}: {reason}. Add "
                        f"the model to `providers`, or name one of them: {', '.join(self.tested)}."
                    )

    def _why_lost(self, name: str, kind: str, spec: ModelSpec) -> str | None:
        if getattr(self.settings, name) is None:
            return "the providers differ" if getattr(spec.settings, name) is None else None
        sets_window = name == "context" and spec.provider != "openai"
        is_taken = kind == spec.provider or name in _FOR_ANY_MODEL or sets_window
        return None if is_taken else f"that is for {kind}: models"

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
        if all(p.alias.settings.get(name) == value for p in providers)
    }
