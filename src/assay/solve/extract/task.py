"""Extraction as a job: a step for each part of a document, and one more for a field in doubt."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.files.reader import read_document
from assay.core.observer import Observer
from assay.models.settings import Settings
from assay.solve.extract import prompts
from assay.solve.extract.deciding import Answers, FieldOutcome, decide
from assay.solve.extract.documents import parts_of
from assay.solve.extract.fields import Field, fields_of
from assay.solve.extract.lists import read_list
from assay.solve.extract.locating import DocumentPart, Reading, read_value
from assay.solve.extract.results import (
    Counts,
    ResultRow,
    Results,
    row_of,
    row_without_values,
    scanned,
)
from assay.solve.extract.rules import Rule
from assay.solve.extract.settling import with_settlements
from assay.solve.extract.stored import describe_extraction
from assay.solve.extract.values import conventions_shown, settled
from assay.solve.report import Unsolved
from assay.solve.task import Evidence, State

_TOKENS_FOR_A_VALUE, _TOKENS_FOR_A_LIST = 250, 1000
# The state holds readings packed, as there may be very many documents.
_UNPACK = msgspec.msgpack.Decoder(list[Reading]).decode


@dataclass(slots=True)
class InputFile:
    path: str
    problem: str = ""  # Why it cannot be read.
    parts: int = 0
    scanned_pages: tuple[int, ...] = ()
    conventions: frozenset[str] = frozenset()


class ExtractTask:
    """A step is named `FILE|FIELDS|PART|all`, or with the number of the field to ask again for.

    FIELDS is a digest of what is asked, so another schema has other steps. No answer is rejected
    as a whole: `verify` keeps what speaks for and against each field, and `decide` weighs that.
    """

    def __init__(
        self,
        files: Sequence[str],
        schema: dict[str, Any],
        rules: Sequence[Rule],
        conventions: Sequence[str],
        folder: Path,
        observer: Observer,
    ) -> None:
        self.fields = fields = fields_of(schema)
        self.folder = folder
        self.counts = Counts()
        self._results = Results(folder, fields)
        self._schema = schema
        self._rules = rules
        self._first_schema = prompts.first_schema(fields)
        self._asked = digest((prompts.prompt(fields, "", ""), self._first_schema))[:6]
        self._parts = lru_cache(maxsize=64)(self._read_parts)
        # By their way from the job, which stays the same wherever the command is run.
        self._files = {os.path.relpath(path, folder): InputFile(path) for path in files}
        with observer.progress("Reading documents", len(files)) as advance:
            for file in self._files.values():
                _look_over(file)
                advance(1)
        usual = Counter(name for file in self._files.values() for name in file.conventions)
        settle = cache(lambda shown: settled(shown, conventions, usual))
        for file in self._files.values():
            file.conventions = settle(file.conventions)

    def problems(self) -> Iterator[str]:
        """Of the files that cannot be read, or not all of them."""
        for file in self._files.values():
            if file.problem or file.scanned_pages:
                yield file.problem or f"{file.path} has {scanned(file.scanned_pages)}."

    def inputs(self) -> Iterator[Path]:
        return (Path(file.path) for file in self._files.values() if file.parts)

    def inputs_of(self, step: str) -> list[str]:
        return [self._files[self._split(step)[0]].path]

    def pending(self, state: State) -> Iterator[str]:
        return (step for name in self._files for step in self._first_steps(name))

    def steps_after(self, step: str, state: State) -> list[str]:
        name, _, field = self._split(step)
        if field or not all(each in state for each in self._first_steps(name)):
            return []
        # From the first answers alone, so that a resume reaches the same steps in any order.
        findings = self._findings(name, state, with_second=False)
        return [
            self._step(name, part, index)
            for index, each in enumerate(self.fields)
            for part in findings[each.name].ask_again
        ]

    def evidence(self, step: str, state: State) -> Evidence:
        name, part, field = self._split(step)
        question = prompts.second_question(field) if field else prompts.FIRST_QUESTION
        asked = [field] if field else self.fields
        budget = sum(_TOKENS_FOR_A_LIST if each.columns else _TOKENS_FOR_A_VALUE for each in asked)
        return Evidence(
            prompts.prompt(self.fields, self._part(name, part).text, question),
            prompts.INSTRUCTIONS,
            Settings(temperature=0, max_tokens=budget),
            # Only a list can honestly need more. Other replies that are cut have lost their way.
            token_ceiling=4 * budget if any(each.columns for each in asked) else budget,
            examples=[prompts.EXAMPLE],
            echo_rejected=False,
            retry_temperature=0.5,
            probabilities=True,
            needs_no_thought=True,
            is_hard=field is not None,
        )

    def schema(self, step: str) -> dict[str, Any]:
        field = self._split(step)[2]
        return prompts.second_schema(field) if field else self._first_schema

    def verify(
        self, step: str, proposal: Any, state: State, probabilities: dict[str, float] | None = None
    ) -> bytes:
        name, number, only = self._split(step)
        part, readings = self._part(name, number), []
        for field in [only] if only else self.fields:
            key, line = ("value", proposal.get("line")) if only else (field.name, "")
            if field.columns:
                reading = read_list(part, field, self.fields, proposal[key] or [])
            else:
                reading = read_value(part, field, self.fields, proposal[key], line or "")
            # A value copied from a line that was just chosen is only as sure as that choice.
            sure = probabilities or {}
            reading.probability = min(sure.get(key, 0), sure.get("line", 1) if only else 1)
            readings.append(reading)
        return msgspec.msgpack.encode(readings)

    def partial_result(self, state: State, stuck: Sequence[Unsolved]) -> Counts:
        why = {each.step: each.reason for each in stuck}
        rows = (self._row(name, state, why) for name in self._files)
        self.counts = self._results.write(with_settlements(rows, self.folder, self.fields, Path()))
        describe_extraction(self.folder, self._schema)
        return self.counts

    def result(self, state: State) -> Counts:
        return self.partial_result(state, ())

    def _row(self, name: str, state: State, stuck: dict[str, str]) -> ResultRow:
        file, steps = self._files[name], self._first_steps(name)
        if file.problem:
            return row_without_values(file.path, self.fields, "unreadable", file.problem)
        if not (missing := [step for step in steps if step not in state]):
            missing = [step for step in self.steps_after(steps[0], state) if step not in state]
            row = row_of(file.path, self.fields, self._findings(name, state), file.scanned_pages)
        else:
            row = row_without_values(file.path, self.fields, "pending", "It has not been read yet.")
        if reasons := [stuck[step] for step in missing if step in stuck]:
            row.status = "stuck"
            if missing[0] in steps:
                row.review = dict.fromkeys(row.review, f"The model gave no answer: {reasons[0]}")
        elif missing:
            row.status = "pending"
        return row

    def _findings(
        self, name: str, state: State, with_second: bool = True
    ) -> dict[str, FieldOutcome]:
        answers: dict[str, list[Answers]] = {field.name: [] for field in self.fields}
        for part, step in enumerate(self._first_steps(name), 1):
            for index, first in enumerate(_UNPACK(state[step])):
                again = with_second and state.get(self._step(name, part, index))
                second = _UNPACK(again)[0] if again else None
                answers[self.fields[index].name].append(Answers(part, first, second))
        return decide(self.fields, self._rules, answers)

    def _first_steps(self, name: str) -> list[str]:
        return [self._step(name, part + 1) for part in range(self._files[name].parts)]

    def _step(self, name: str, part: int, field: int | None = None) -> str:
        return f"{name}|{self._asked}|{part}|{'all' if field is None else field}"

    def _split(self, step: str) -> tuple[str, int, Field | None]:
        name, _, part, field = step.rsplit("|", 3)
        return name, int(part), None if field == "all" else self.fields[int(field)]

    def _part(self, name: str, number: int) -> DocumentPart:
        return self._parts(name)[number - 1]

    def _read_parts(self, name: str) -> list[DocumentPart]:
        file = self._files[name]
        parts = parts_of(read_document(Path(file.path)), file.conventions)
        if len(parts) != file.parts:
            raise InputError(f"While the job ran, {file.path} has changed. Run it again.")
        return parts


def _look_over(file: InputFile) -> None:
    try:
        if file.path != (shown := file.path.encode(errors="backslashreplace").decode()):
            file.path = shown
            raise InputError(f"The name {shown} is not text. Rename the file.")
        if not Path(file.path).is_file():  # A pipe could be read only once.
            raise InputError(f"{file.path} is not a file.")
        contents = read_document(Path(file.path))
    except InputError as error:
        file.problem = str(error)
        return
    file.parts, file.scanned_pages = len(parts_of(contents, frozenset())), contents.scanned_pages
    file.conventions = _shared(conventions_shown(contents.text))


@cache
def _shared(conventions: frozenset[str]) -> frozenset[str]:
    return conventions
