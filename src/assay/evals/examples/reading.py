"""`examples`, as a suite writes it."""

from typing import Any, Literal

from msgspec import Struct, structs

from assay.core.files.formats.options import RowOptions
from assay.core.files.place import Place
from assay.core.templates.rendering import is_template, names_in
from assay.evals.cases.case import Case
from assay.evals.cases.keys import Positive
from assay.evals.cases.prompts import MessageTemplate, read_line
from assay.evals.cases.reading import CaseReader
from assay.evals.folder import Folder

Pick = Literal["meaning", "spelling", "fixed"]

_MOST_WITHOUT_A_COUNT = 100


class WrittenExamples(RowOptions, frozen=True, kw_only=True):
    file: str | None = None
    rows: Any = None
    answer: str | None = None
    count: Positive | None = None
    pick: Pick | None = None
    match: str | None = None
    prompt: Any = None


class LabelledRows(Struct, frozen=True):
    rows: list[Case]  # Each has its answer as `truth`.
    count: int
    pick: Pick | None  # None is by meaning, where the embedding model can serve.
    match: MessageTemplate | None
    matched: tuple[str, ...]  # Without `match`, the variables that say what a row is about.
    source: str


def read_examples(value: Any, defaults: Case, place: Place, folder: Folder) -> LabelledRows:
    written = place.read(value, WrittenExamples)
    if (written.file is None) == (written.rows is None):
        raise place.error("Give the examples as a `file`, or else as `rows`.")
    answer = defaults.truth
    if written.answer is not None:
        answer = MessageTemplate("assistant", written.answer, place / "answer")
    if not (answer and is_template(answer.text)):
        raise place.error('Say where a row\'s right answer is, like `answer: "{{ label }}"`.')
    if written.match is not None and not is_template(written.match):
        raise (place / "match").error('Name the text to compare, like `match: "{{ text }}"`.')
    match = MessageTemplate("user", written.match, place / "match") if written.match else None
    asked = structs.replace(defaults, truth=None, checks=(), turns=(), system=match)
    if written.prompt is not None:
        line = read_line("user", written.prompt, place / "prompt", folder)
        asked = structs.replace(asked, prompts={None: (line,)})
    reader = CaseReader(structs.replace(asked, truth=answer), folder)
    if written.file is not None:
        options = {name: getattr(written, name) for name in RowOptions.__struct_fields__}
        rows = list(reader.cases({"file": written.file, **options}, place))
    elif isinstance(written.rows, list) and written.rows:
        rows = list(reader.cases(iter(written.rows), place / "rows"))
    else:
        raise (place / "rows").error("`rows` is a list, like `- {text: Hello, label: greeting}`.")
    if written.count is None and len(rows) > _MOST_WITHOUT_A_COUNT:
        raise place.error(
            f"Every case would get all {len(rows):,} examples. Add `count: 8` for the 8 that are "
            "most like it."
        )
    own = {k for row in rows for k, v in row.variables.items() if defaults.variables.get(k) != v}
    inputs = own - names_in(answer.text) - names_in(defaults.truth.text if defaults.truth else "")
    matched = inputs & asked.variables_used() or inputs
    # The paths of images say nothing of what they show, and may give their labels away.
    has_text = match or not defaults.images or matched - names_in(defaults.images.paths)
    return LabelledRows(
        rows,
        written.count or len(rows),
        written.pick or (None if written.count and has_text else "fixed"),
        match,
        tuple(sorted(matched)),
        written.file or "",
    )
