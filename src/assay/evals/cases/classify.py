"""`classify`: a suite's labels, each case's true one, and how a model is told of them."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from msgspec import Struct, structs

from assay.core.errors import likely_meant, warn_of_input
from assay.core.files.place import Place
from assay.core.files.scalars import Name, as_text
from assay.core.templates.errors import TemplateError
from assay.core.templates.rendering import is_template, render
from assay.evals.cases.case import Case, read_share
from assay.ledger.records import Bar
from assay.models.choices import Labels
from assay.models.records import Message

_BARS: tuple[Bar, ...] = ("accuracy", "macro_f1", "precision", "recall")
_MOST_LABELS_FOUND = 1000


class WrittenClassify(Struct, forbid_unknown_fields=True):
    truth: str
    labels: Any = None
    min_accuracy: Name | None = None
    min_macro_f1: Name | None = None
    min_precision: Name | None = None  # These two hold for each label.
    min_recall: Name | None = None

    def bars(self, place: Place) -> dict[Bar, float]:
        written = {bar: getattr(self, f"min_{bar}") for bar in _BARS}
        return {
            bar: float(read_share(value, place / f"min_{bar}"))
            for bar, value in written.items()
            if value is not None
        }


class Classes(Struct, frozen=True):
    labels: Labels
    instruction: str

    def truth_of(self, case: Case) -> str:
        if (truth := answer_of(case)) not in self.labels:
            advice = likely_meant(truth, self.labels)
            raise case.place.error(f"{truth!r} is not one of the suite's `labels`. {advice}")
        return truth

    def told(self, messages: list[Message], *, system_varies: bool) -> list[Message]:
        """The labels stand before whatever changes with the case, so a server reads them once."""
        first, *rest = messages
        if first.role not in ("system", "developer"):
            return [Message("system", self.instruction), *messages]
        parts = [first.content, self.instruction]
        content = "\n\n".join(reversed(parts) if system_varies else parts)
        return [structs.replace(first, content=content), *rest]


def answer_of(case: Case) -> str:
    """The right answer of a case or an example."""
    assert case.truth
    try:
        answer = render(case.truth.text, {"id": case.id, **case.variables}).strip()
    except TemplateError as error:
        raise case.place.error(f"For the template at {case.truth.place}: {error}") from None
    if not answer:
        raise case.place.error(f"{case.truth.text} is empty here. Fill it in, or drop the row.")
    return answer


def read_classes(
    written: WrittenClassify, cases: Iterable[Case], examples: list[Case], place: Place
) -> Classes:
    """`cases` are walked only if the labels must be found in them."""
    if not is_template(written.truth):
        raise (place / "truth").error(
            f'`truth` names the variable that holds the right label: "{{{{ {written.truth} }}}}".'
        )
    if written.labels is None:
        meanings = dict.fromkeys(sorted({*map(answer_of, chain(cases, examples))}), "")
        if len(meanings) > _MOST_LABELS_FOUND:
            raise (place / "truth").error(
                f"This has {len(meanings):,} different values. If they are all labels, list them "
                "under `labels`."
            )
    else:
        meanings = _read_labels(written.labels, place / "labels")
    if len(meanings) < 2:
        raise place.error("With fewer than two labels no answer is wrong. List them in `labels`.")
    spellings: dict[str, str] = {}
    for label in meanings:
        if (other := spellings.setdefault(label.casefold(), label)) != label:
            warn_of_input(f"{place}: {other!r} and {label!r} count as two labels.")
    lines = (f"{label}: {meaning}" if meaning else label for label, meaning in meanings.items())
    instruction = "Answer with exactly one of these labels, and nothing else:\n" + "\n".join(lines)
    classes = Classes(tuple(meanings), instruction)
    for example in examples:
        classes.truth_of(example)
    return classes


def _read_labels(written: Any, place: Place) -> dict[str, str]:
    if not isinstance(written, list | dict):
        raise place.error("Give a list of labels, or a mapping of each label to what it means.")
    meanings = {}
    for item in written:
        label = "" if item is None or isinstance(item, list | dict) else as_text(item).strip()
        if not label or label in meanings:
            raise place.error("Each label is a text that is not empty, and is listed once.")
        meaning = written[item] if isinstance(written, dict) else None
        meanings[label] = "" if meaning is None else as_text(meaning).strip()
    return meanings
