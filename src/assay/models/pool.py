"""The models of one command, each opened once."""

import copy
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from assay.core.config import Config
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.models.backends.base import Backend
from assay.models.model import LiveModel, Model
from assay.models.references import ModelSpec, require_url, resolve
from assay.models.serving import Footprint

if TYPE_CHECKING:
    from assay.models.tapes.recording import Taping

BackendOpener = Callable[[ModelSpec, Observer, bool], Backend]


def open_backend(spec: ModelSpec, observer: Observer, yes: bool) -> Backend:
    """Imports only the backend that is wanted, since each costs start-up time."""
    if spec.provider == "local":
        from assay.models.engine.backend import Embedded

        return Embedded(spec, observer, yes)
    if spec.provider == "mlx":
        from assay.models.mlx.backend import Mlx

        return Mlx(spec, observer, yes)
    if spec.provider == "nli":
        from assay.models.entailment.backend import Entailment

        return Entailment(spec, observer, yes)
    if spec.provider == "ollama":
        from assay.models.backends.ollama.chat import Ollama

        return Ollama(spec, observer)
    from assay.models.backends.endpoint import Endpoint, key_for
    from assay.models.backends.openai.chat import OpenAI

    return OpenAI(spec, Endpoint(require_url(spec), key_for(spec)), observer)


def _refuse_two_meanings(spec: ModelSpec, base: Path) -> None:
    first, second = spec.base / spec.name, base / spec.name
    if second.exists() and first.resolve() != second.resolve():
        raise InputError(
            f"{spec.reference} means one file in {spec.base} and another in {base}. "
            "Give each an alias in assay.toml."
        )


class ModelPool:
    def __init__(
        self,
        config: Config,
        observer: Observer,
        *,
        yes: bool = False,
        concurrency: int | None = None,
        opener: BackendOpener = open_backend,
    ) -> None:
        self.config = config
        self.observer = observer
        self.taping: Taping | None = None
        self.yes = yes
        self._concurrency = concurrency
        self._opener = opener
        self._models: dict[str, LiveModel] = {}

    def get(self, reference: str, base: Path | None = None) -> Model:
        """Raises InputError for a bad reference. Contacts nothing."""
        if reference not in self._models:
            spec = resolve(reference, self.config, base)
            opener = partial(self._opener, spec, self.observer, self.yes)
            self._models[reference] = LiveModel(
                spec, opener, self.observer, self.config.state_dir, self._concurrency
            )
        model = self._models[reference]
        if base and reference.startswith(("local:", "mlx:", "nli:")) and base != model.spec.base:
            _refuse_two_meanings(model.spec, base)
        return self.taping.around(model) if self.taping else model

    async def footprint(self, reference: str) -> Footprint:
        """What a model that has been asked takes to serve."""
        return await self._models[reference].footprint()

    def with_taping(self, taping: "Taping | None") -> Self:
        """The same models, with their calls recorded to a tape or replayed from one."""
        if taping is self.taping:
            return self
        view = copy.copy(self)
        view.taping = taping
        return view

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for model in self._models.values():
            await model.close()
