"""An extraction as its page has it: each document, with its fields marked where they stand."""

import shlex
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from assay.core.encoding import digest, to_json_text
from assay.core.errors import InputError
from assay.core.files.reader import Contents, Line, read_document
from assay.core.files.scalars import as_text
from assay.core.version import VERSION
from assay.core.views.text import one_line
from assay.reports.html.blocks import without_blanks
from assay.reports.html.texts import Texts
from assay.runtime.quotes.finding import find_quotes
from assay.solve.extract.fields import Field
from assay.solve.extract.locating import DocumentPart
from assay.solve.extract.results import Counts, ResultRow, is_in_doubt, value_of
from assay.solve.extract.settling import content_digest
from assay.solve.extract.stored import StoredExtraction
from assay.solve.extract.view import counts_line

_MOST_OCCURRENCES = 1000
_CHANGED = "Some quotes are no longer in this document. Run the extraction again."

Span = tuple[int, int]


def extraction_data(job: StoredExtraction) -> dict[str, Any]:
    texts, counts, documents = Texts(), Counts(), []
    for row in job.rows():
        counts.add(row)
        documents.append(_document(job, row, texts))
    return {
        "name": one_line(job.folder.resolve().name),
        "key": digest(job.folder.resolve()),
        "counts": counts_line(counts),
        "version": VERSION,
        "folder": one_line(shlex.quote(str(job.folder))),
        "fields": [{"name": f.name, "label": one_line(f.name), "kind": f.kind} for f in job.fields],
        "documents": documents,
        "notes": list(texts.notes("The documents themselves are whole.")),
        "texts": texts.table(),
    }


def _document(job: StoredExtraction, row: ResultRow, texts: Texts) -> dict[str, Any]:
    path, problem = job.ran_in / row.source, ""
    try:
        if row.status == "unreadable":
            raise InputError(next(iter(row.review.values()), ""))
        contents = read_document(path)
    except InputError as error:
        contents, problem = Contents([]), str(error).replace(str(path), row.source)
    marks: dict[tuple[int, int], list[Span]] = {}  # By the numbers of the field and the choice.
    fields = []
    for number, field in enumerate(job.fields):
        choices = _choices(row, field)
        for choice, found in enumerate(choices):
            marks[number, choice] = list(_spans(contents, field, found))
        fields.append(_field(row, field, choices, texts))
    return without_blanks(
        source=row.source,
        label=one_line(row.source),
        sha256=contents.lines and content_digest(path),
        status=row.status,
        problem=one_line(problem or _CHANGED * (not all(marks.values()))),
        fields=fields,
        pieces=list(_pieces(contents.text, marks, texts)),
    )


def _choices(row: ResultRow, field: Field) -> list[dict[str, Any]]:
    if field.name in row.evidence:
        return [row.evidence[field.name] | {"value": value_of(row, field)}]
    return row.candidates.get(field.name, [])


def _field(
    row: ResultRow, field: Field, choices: list[dict[str, Any]], texts: Texts
) -> dict[str, Any]:
    state, why = "doubt" if is_in_doubt(row, field) else "absent", row.review.get(field.name, "")
    if settled := row.settled.get(field.name):
        state, why = "settled", f"Settled by a person. {settled['note']}"
    elif proof := row.evidence.get(field.name):
        state, why = "proven", f"Proven by {', '.join(proof['by'])}."
    return {
        "state": state,
        "why": texts.add(why),
        "shown": texts.add(_in_words(value_of(row, field))),
        "choices": [
            # As text, since a script's numbers would round a long one.
            {
                "json": to_json_text(choice["value"]),
                "shown": texts.add(_in_words(choice["value"])),
                "locator": choice["locator"],
            }
            for choice in choices
        ],
    }


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_in_words, value))
    if isinstance(value, dict):
        return ", ".join(map(_in_words, value.values()))
    return "" if value is None else as_text(value)


def _spans(contents: Contents, field: Field, found: dict[str, Any]) -> Iterator[Span]:
    """The value itself where its lines hold it just once, and otherwise those lines."""
    for place in found.get("items") or [found]:
        if not (lines := _located(contents, place["quote"], place["locator"])):
            continue
        start, end = lines
        quote = DocumentPart(
            Contents([Line(contents.text[start:end], 1)]), frozenset(), (False,) * 2
        )
        has_one_value = found["value"] is not None and not field.columns
        match quote.places(field, found["value"]) if has_one_value else []:
            case [only]:
                yield start + only.start, start + only.end
            case _:
                yield lines


def _located(contents: Contents, quote: str, locator: str) -> Span | None:
    text = contents.text
    for span in islice(find_quotes(quote, text), _MOST_OCCURRENCES):
        if contents.locator(*(text.count("\n", 0, at) for at in (span.start, span.end))) == locator:
            return span.start, span.end
    return None


def _pieces(
    text: str, marks: dict[tuple[int, int], list[Span]], texts: Texts
) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """The text, cut wherever a mark begins or ends, each piece with the marks that cover it."""
    edges = {0, len(text), *(at for spans in marks.values() for s in spans for at in s)}
    for start, end in pairwise(sorted(edges)):
        covering = [key for key, spans in marks.items() if any(a <= start < b for a, b in spans)]
        yield texts.add(text[start:end]), covering
