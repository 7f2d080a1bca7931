"""Why a template cannot be rendered."""

from collections.abc import Collection

from assay.core.errors import likely_meant

MAX_RENDERED_CHARACTERS = 64 * 2**20
TOO_LONG = "it gives more than the limit of 64 MB"


class TemplateError(ValueError):
    """Its message lacks a place, which the caller adds."""


def missing_variable(name: str, variables: Collection[str]) -> TemplateError:
    advice = likely_meant(name, variables) if variables else "Add it under `vars`."
    return TemplateError(f"The variable {name!r} is missing. {advice}")


def cannot_render(reason: object) -> TemplateError:
    return TemplateError(f"The template cannot be rendered: {reason}.")
