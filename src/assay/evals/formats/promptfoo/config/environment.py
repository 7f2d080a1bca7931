"""The variables of the environment, under those of a config's `env`."""

import json
import os
import re
from typing import Any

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

    def those_among(self, names: set[str]) -> dict[str, str | None]:
        return {name: self.get(name) for name in sorted(names) if not SECRET_NAME.search(name)}

    @staticmethod
    def with_credentials(config: dict[str, Any]) -> dict[str, Any]:
        """For a call alone: the result must not be stored."""
        filled = SLOT.sub(lambda slot: json.dumps(os.getenv(slot[1], ""))[1:-1], json.dumps(config))
        return dict(json.loads(filled))

    def __str__(self) -> str:
        raise ValueError("name one variable of `env`")

    def _outside(self, name: str) -> str | None:
        if SECRET_NAME.search(name):
            raise ValueError(f"env.{name} may be a credential, and only `apiKey` can take one")
        return self._environment.get(name)
