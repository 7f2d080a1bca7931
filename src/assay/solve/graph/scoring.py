"""Scoring a result against an oracle. Nothing that solves a job imports this."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from assay.core.errors import InputError
from assay.core.files.text import read_text
from assay.runtime.decoding import decode_json
from assay.solve.checkpoint import RESULT_FILE

FIELDS = ("case", "terminal", "team", "seal", "path")


class Miss(Struct, frozen=True):
    case: str
    fields: list[str]
    detail: str = ""


class AuditScore(Struct, frozen=True):
    cases_correct: int
    cases: int
    fields_correct: int
    fields: int
    misses: list[Miss]
    problems: list[str]  # With the form of the result.

    @property
    def is_perfect(self) -> bool:
        return self.cases_correct == self.cases and not self.problems


def score(result: Path, oracle: Path) -> AuditScore:
    """A result that cannot be read is the model's failure, and scores nothing."""
    expected = _read_oracle(oracle)
    answers, problems = _read_answers(result / RESULT_FILE if result.is_dir() else result)
    by_case: dict[str, list[dict[str, Any]]] = {}
    for answer in answers:
        case = answer.get("case") if isinstance(answer, dict) else None
        if isinstance(case, str) and case in expected:
            by_case.setdefault(case, []).append(answer)
    if strays := len(answers) - sum(map(len, by_case.values())):
        problems.append(f"It has entries for no case of the oracle: {strays:,}.")
    misses = [m for case, row in expected.items() if (m := _miss(row, by_case.get(case, [])))]
    fields = len(expected) * len(FIELDS)
    return AuditScore(
        cases_correct=len(expected) - len(misses),
        cases=len(expected),
        fields_correct=fields - sum(len(miss.fields) for miss in misses),
        fields=fields,
        misses=misses,
        problems=problems,
    )


def _miss(expected: dict[str, Any], answers: list[dict[str, Any]]) -> Miss | None:
    if len(answers) != 1:  # Several answers to one case would be a way to hedge.
        detail = f"answered {len(answers)} times" if answers else "not answered"
        return Miss(expected["case"], list(FIELDS), detail)
    wrong = [name for name in FIELDS if answers[0].get(name) != expected[name]]
    return Miss(expected["case"], wrong) if wrong else None


def _read_answers(path: Path) -> tuple[list[Any], list[str]]:
    text = read_text(path)
    try:
        document, repairs = decode_json(text)
    except ValueError as error:
        return [], [f"It cannot be read: {error}."]
    problems = [f"It is not plain JSON. Reading it {repair}." for repair in repairs]
    if isinstance(document, list):
        return document, [*problems, "It is a bare list, not an object with `results`."]
    if isinstance(document, dict) and isinstance(document.get("results"), list):
        return document["results"], problems
    return [], [*problems, "It has no list under `results`."]


def _read_oracle(path: Path) -> dict[str, dict[str, Any]]:
    text = read_text(path)
    try:
        document = decode_json(text).data
    except ValueError as error:
        raise InputError(f"{path} is not an oracle: {error}.") from None
    rows = document.get("oracle", document.get("results")) if isinstance(document, dict) else None
    if not (isinstance(rows, list) and rows and all(map(_is_answer, rows))):
        raise InputError(
            f"{path} is not an oracle. It needs a list under `oracle`, of objects with the keys "
            f"{', '.join(FIELDS)}."
        )
    by_case = {row["case"]: row for row in rows}
    if len(by_case) < len(rows):
        raise InputError(f"{path} is not an oracle: it answers a case twice.")
    return by_case


def _is_answer(row: object) -> bool:
    return isinstance(row, dict) and row.keys() >= set(FIELDS) and isinstance(row["case"], str)
