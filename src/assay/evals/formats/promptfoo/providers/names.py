"""Who answers a config's tests, and under which names they appear in results and on tapes."""

from typing import Any

from msgspec import Struct, structs

from assay.core.config import Alias, Config
from assay.evals.formats.promptfoo.config.javascript import stringify
from assay.evals.formats.promptfoo.config.nunjucks import Scope, words_in_tags
from assay.evals.formats.promptfoo.config.remarks import going_on, notice
from assay.evals.formats.promptfoo.providers.reading import Provider, alias_of
from assay.evals.formats.promptfoo.providers.settings import Asking, asking_of, carried_over
from assay.models.references import PROVIDERS


class Answerer(Struct, frozen=True):
    """One of the providers, or a model that --model puts in the place of them all."""

    name: str
    providers: list[Provider]
    replaces_as: str | None = None  # The kind of that model.

    @property
    def program(self) -> Provider | None:
        is_one = not self.replaces_as and self.providers[0].meaning.kind == "program"
        return self.providers[0] if is_one else None

    @property
    def chief(self) -> Provider | None:
        """The provider whose transform applies. A program's does not fit a model's answers."""
        return self.program or next(
            (p for p in self.providers if p.meaning.kind != "program"), None
        )


class ProviderNames:
    """A name depends on the config alone, so that a tape replays in any environment."""

    def __init__(self, providers: list[Provider], models: tuple[str, ...], config: Config) -> None:
        self.aliases: dict[str, Alias] = {}
        self.replaced = bool(models)
        self._named: dict[str, Provider] = {}
        self._askings: dict[tuple[str, str], Asking] = {}
        self._words: dict[str, set[str]] = {}
        for provider in providers:
            self._named[self._free(_name_of(provider))] = provider
        self.answerers: list[Answerer] = []
        for name in models or self._named:
            if name in self._named:
                self.answerers.append(self._own(name))
                continue
            kind = (config.aliases[name].model if name in config.aliases else name).partition(":")[
                0
            ]
            self.answerers.append(Answerer(name, providers, kind))
            for provider in (p for p in providers if p.meaning.kind == "program"):
                said = (
                    f"--model takes the place of the program `{provider.shown}`, which is not run."
                )
                notice(said, provider.place)

    def _own(self, name: str) -> Answerer:
        provider = self._named[name]
        if provider.meaning.kind != "program":
            with going_on():
                self.aliases[name] = alias_of(provider, "--model")
        return Answerer(name, [provider])

    def of_one_test(self, provider: Provider) -> Answerer:
        """For a test that names its own `provider`."""
        known = (
            n for n, p in self._named.items() if (p.id, p.config) == (provider.id, provider.config)
        )
        name = next(known, None) or self._free(_name_of(provider))
        self._named.setdefault(name, provider)
        return self._own(name)

    def asking(self, answerer: Answerer, overrides: dict[str, Any], scope: Scope) -> Asking:
        """Worked out again only for other overrides, or other values of the variables it names."""
        if answerer.name not in self._words:
            written = stringify([provider.config for provider in answerer.providers])
            self._words[answerer.name] = {"*"} if "file://" in written else words_in_tags(written)
        words = self._words[answerer.name] | ({"*"} if overrides else set())
        used = {k: v for k, v in scope.items() if k != "env" and words & {k, "*"}}
        key = answerer.name, stringify([overrides, used])
        if key not in self._askings:
            self._askings[key] = Asking()  # What a mistake leaves, so that it is met once.
            if not answerer.program:
                self._askings[key] = _asking(answerer, overrides, scope)
        return self._askings[key]

    def judge(self, provider: Provider) -> str:
        alias = alias_of(provider, "--judge-model")
        alias = structs.replace(alias, settings=asking_of(provider, {}, {}).settings)
        known = (n for n, other in self.aliases.items() if other == alias and n not in self._named)
        name = next(known, None) or self._free(f"judge/{_name_of(provider)}")
        self.aliases[name] = alias
        return name

    def _free(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self.aliases or name in self._named:
            number += 1
            name = f"{wanted}#{number}"
        return name


def _asking(answerer: Answerer, overrides: dict[str, Any], scope: Scope) -> Asking:
    if not answerer.replaces_as:
        provider = answerer.providers[0]
        return (
            Asking() if provider.meaning.kind == "other" else asking_of(provider, overrides, scope)
        )
    each = [asking_of(p, overrides, scope, replaced=True) for p in answerer.providers]
    return carried_over(answerer.providers, each, answerer.replaces_as)


def _name_of(provider: Provider) -> str:
    """Never a model reference, which would change what that means in the run's other suites."""
    vendor = provider.meaning.vendor
    name = provider.label or (f"{vendor}/{provider.model}" if vendor else provider.shown)
    return name.replace(":", "/", 1) if name.partition(":")[0] in PROVIDERS else name
