"""The variables of the environment, under those of a config's `env`."""

import os
import re

from assay.models.redaction import SECRET_NAME

SLOT = re.compile(r"\{\{\s*env\.(\w+)\s*\}\}")


class Environment:
    """It gives one variable at a time and no credential, since what is rendered is stored."""

    def __init__(self, overrides: dict[str, str]) -> None:
        self._overrides = overrides
        self._environment = dict(os.environ)  # A template may be rendered in another process.

    def get(self, name: str) -> str | None:
        if name in self._overrides and not SECRET_NAME.search(name):
            return SLOT.sub(lambda slot: self._outside(slot[1]) or "", self._overrides[name])
        return self._outside(name)

    def __str__(self) -> str:
        raise ValueError("name one variable of `env`")

    def _outside(self, name: str) -> str | None:
        if SECRET_NAME.search(name):
            raise ValueError(f"env.{name} may be a credential, and only `apiKey` can take one")
        return self._environment.get(name)
