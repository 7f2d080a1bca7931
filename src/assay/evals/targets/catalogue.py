"""The kinds of target. Each is imported only when a suite uses it."""

from collections.abc import Mapping

from assay.core.files.place import Place
from assay.evals.targets.base import Target

_NAMES = ("python", "command", "http", "recipe")


def target_kind(written: Mapping[str, object], place: Place) -> type[Target]:
    match [key for key in written if key in _NAMES]:
        case ["python"]:
            from assay.evals.targets.python import PythonTarget

            return PythonTarget
        case ["command"]:
            from assay.evals.targets.command import CommandTarget

            return CommandTarget
        case ["http"]:
            from assay.evals.targets.http import HttpTarget

            return HttpTarget
        case ["recipe"]:
            from assay.evals.targets.recipe import RecipeTarget

            return RecipeTarget
    raise place.error(f"A target needs exactly one of the keys {', '.join(_NAMES)}.")
