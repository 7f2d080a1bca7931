"""Tags that are templates."""

from msgspec import structs

from assay.core.files.scalars import as_text
from assay.core.templates.errors import TemplateError
from assay.core.templates.rendering import fill
from assay.evals.cases.case import Case


def with_tags_filled(case: Case) -> Case:
    """A variable that is a list gives a tag for each item, and an empty one gives none."""
    try:
        filled = fill(list(case.tags), {"id": case.id, **case.variables})
    except TemplateError as error:
        raise case.place.error(f"In a tag of the case {case.id!r}: {error}") from None
    values = (item for tag in filled for item in (tag if isinstance(tag, list) else [tag]))
    tags = (as_text(value).strip() for value in values if value is not None)
    return structs.replace(case, tags=tuple(dict.fromkeys(filter(None, tags))))
