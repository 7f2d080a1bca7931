"""From what stands under `cases` to the cases, which stream."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from msgspec import structs

from assay.core.config import load_config
from assay.core.files.formats.frames import as_plain
from assay.core.files.formats.options import RowOptions, columns_advice
from assay.core.files.names import fold_name, renamed
from assay.core.files.place import Place
from assay.core.files.rows import Row, is_table, read_rows
from assay.core.files.scalars import NO_VALUE, as_text
from assay.core.files.text import format_of
from assay.evals.cases.case import Case, inherit, read_variables
from assay.evals.cases.keys import WrittenCase, read_keys
from assay.evals.cases.logs import LOG_SUFFIXES, RECORDED, is_logged, read_logged
from assay.evals.cases.prompts import History
from assay.evals.cases.tools import Tools
from assay.evals.checks.base import Check
from assay.evals.folder import Folder
from assay.models.references import PROVIDERS

_PROMPTING = {"prompt", "prompts", "messages", "turns"}
_LIKE_CHECKS = {"check", "assert", "asserts", "assertions"}
_CASE_KEYS = frozenset(WrittenCase.__struct_fields__)
_WORDS_IN_A_LONG_NAME = 5
_CALL_IN_A_LOG = ("messages", "tools", "request", "body", "response")
_KEYS_IN_A_LOG = _CASE_KEYS - {"model", *_CALL_IN_A_LOG}
_PROVIDER = re.compile(f"({'|'.join(PROVIDERS)}):")


class WrittenRows(RowOptions, frozen=True, kw_only=True):
    """A file of rows, with what it takes to read it."""

    file: str


class CaseReader:
    def __init__(self, defaults: Case, folder: Folder) -> None:
        self._defaults = defaults
        self._folder = folder
        self._used = defaults.variables_used() - {"id"}
        self._wanted = {fold_name(name): name for name in (*defaults.variables, *self._used)}
        self._wanted["id"] = "id"
        self._spellings = {*self._wanted.values(), *self._used}
        self._columns: set[str] = set()  # Variables that have the name of a case's key.
        self._names = lru_cache(maxsize=64)(self._find_names)
        self._reads_variables = any(
            isinstance(c, Check) and c.reads_variables for c in defaults.checks
        )

    def cases(self, written: Any, place: Place) -> Iterator[Case]:
        """`written` is a list of cases, a file, or any other iterable of rows."""
        cases: Iterable[Case]
        if isinstance(written, str) and written:
            written = {"file": written}
        if isinstance(written, dict) and "file" in written:
            cases = self._from_file(place.read(written, WrittenRows), place)
        elif callable(written) or isinstance(written, list):
            items = written() if callable(written) else written
            cases = (self._full(item, place / i, self._folder) for i, item in enumerate(items))
        elif not isinstance(written, dict | str | int | float | None):
            cases = self._from_python(written, place)
        elif not written:
            cases = ()
        else:
            raise place.error("`cases` is a list, with `- ` before each case, or a file's path.")
        ids: set[str] = set()
        for number, case in enumerate(cases, 1):
            if not case.id:
                case = structs.replace(case, id=str(number), numbered=True)
            if case.id in ids:
                raise case.place.error(f"The id {case.id!r} is repeated. Give each case its own.")
            ids.add(case.id)
            yield case
        if not ids:
            raise place.error("This suite has no cases. Add one under `cases`.")

    def _full(self, item: Any, place: Place, folder: Folder) -> Case:
        if isinstance(item, dict) and (strays := (item.keys() - _CASE_KEYS) & {*self._wanted}):
            stray = min(strays)
            raise (place / stray).error(f"Unknown key {stray!r}. Put variables under `vars`.")
        written = read_keys(item, WrittenCase, place)
        case = inherit(self._defaults, written, place, folder)
        return structs.replace(case, id=as_text(written.id).strip())

    def _from_file(self, written: WrittenRows, place: Place) -> Iterator[Case]:
        path = self._folder.file(written.file, place)
        rows = read_rows(path, self._wanted, written)
        if (first := next(rows, None)) is None:
            raise place.error(f"{written.file} has no cases: it is empty, or is only a header.")
        if is_table(path) and not written.columns:
            self._require_a_header(*first)
        folder = self._folder.for_data(path.parent)
        rows = chain([first], rows)
        if format_of(path) in LOG_SUFFIXES and not (
            self._defaults.prompts or self._defaults.target
        ):
            return self._from_log(rows, folder)
        return self._from_rows(rows, folder, are_texts=is_table(path))

    def _from_log(self, rows: Iterable[Row], folder: Folder) -> Iterator[Case]:
        """What users said is data, and so is not rendered."""
        config = load_config(folder.project)
        for place, row in rows:
            if not is_logged(row, self._defaults.variables):
                yield from self._from_rows([(place, row)], folder, are_texts=False)
                continue
            call = read_logged(row, place)
            own = {k: v for k, v in row.items() if k in _KEYS_IN_A_LOG and v is not None}
            own.setdefault("id", row.get("custom_id") or "")
            name = row.get("model")  # Mostly a name that only the application's server knows.
            if isinstance(name, str) and (name in config.aliases or _PROVIDER.match(name)):
                own["model"] = name
            case = self._full(own, place, folder)
            rest = {k: v for k, v in row.items() if k not in (*own, *_CALL_IN_A_LOG)}
            told = {"input": call.input, RECORDED: call.reply}
            yield structs.replace(
                case,
                prompts={None: (History("", place, call.request.messages),)},
                tools=Tools(call.request.tools) if call.request.tools else case.tools,
                settings=call.request.settings.over(case.settings),
                variables=case.variables | told | self._variables(rest, place),
            )

    def _from_python(self, source: Iterable[Any], place: Place) -> Iterator[Case]:
        rows = [_plain_row(row, place / index) for index, row in enumerate(source)]
        if self._defaults.prompts:
            # A prompt in every row would leave the suite's own unused, so that is a column of data.
            self._columns = {
                key for key in _PROMPTING if all(row.get(key) and "vars" not in row for row in rows)
            }
        placed = ((place / index, row) for index, row in enumerate(rows))
        return self._from_rows(placed, self._folder, are_texts=False)

    def _require_a_header(self, place: Place, row: dict[str, Any]) -> None:
        """Most of the columns are missing, and what was taken for their names reads like data."""
        missing = self._used - self._defaults.variables.keys() - {*self._names(tuple(row))}
        if len(missing) * 2 > len(self._used) and any(
            name[0].isdigit() or name.count("_") >= _WORDS_IN_A_LONG_NAME - 1 for name in row
        ):
            problem = f"No header names the column {min(missing)!r}."
            raise place.error(f"{problem} {columns_advice(place.path)}")

    def _from_rows(self, rows: Iterable[Row], folder: Folder, *, are_texts: bool) -> Iterator[Case]:
        for place, row in rows:
            if are_texts:
                variables = dict(zip(self._names(tuple(row)), row.values(), strict=True))
            elif not self._is_full_form(row, place):
                variables = read_variables(self._variables(row, place), place, folder)
            elif folder.confined and "target" in (row := self._gathered(row, place)):
                raise place.error("A target is code, and cannot stand in a file of cases.")
            else:
                yield self._full(self._gathered(row, place), place, folder)
                continue
            case_id = variables.pop("id", None)
            yield structs.replace(
                self._defaults,
                place=place,
                id="" if case_id is None else as_text(case_id).strip(),
                variables=self._defaults.variables | variables,
            )

    def _find_names(self, keys: tuple[str, ...]) -> list[str]:
        """The spellings of the columns that the suite's templates use."""
        spelling = renamed(keys, self._spellings)
        return [spelling.get(key, key) for key in keys]

    def _variables(self, row: dict[str, Any], place: Place) -> dict[str, Any]:
        try:
            variables = dict(zip(self._names(tuple(row)), row.values(), strict=True))
        except ValueError as error:
            raise place.error(str(error)) from None
        for name in self._used:
            if variables.get(name, "") is None:  # It is how a data frame writes an empty cell.
                variables[name] = NO_VALUE
        return variables

    def _is_full_form(self, row: dict[str, Any], place: Place) -> bool:
        """It has `vars`, `checks` or its own prompt, or nothing that could serve as a variable."""
        own_keys = {key for key in row if not self._is_variable(key, row[key])}
        if own_keys & {"vars", "checks"}:
            return True
        if self._defaults.target:
            return False
        unread = set() if self._reads_variables else row.keys() - self._wanted.keys()
        if lists := [key for key in unread & _LIKE_CHECKS if isinstance(row[key], list)]:
            raise place.error(f"Nothing reads {lists[0]!r}. Did you mean 'checks'?")
        has_only_own_keys = own_keys == row.keys()
        if not (prompting := own_keys & _PROMPTING):
            return has_only_own_keys and not self._reads_variables
        if self._defaults.prompts and not has_only_own_keys:
            raise place.error(
                f"{min(prompting)!r} could be this case's prompt, or a variable that the suite's "
                "prompt does not use. Put the variables under `vars`."
            )
        return True

    def _is_variable(self, key: str, value: Any) -> bool:
        if key == "target" and not isinstance(value, dict):
            return True  # Many data sets call the right answer so.
        return key != "id" and (
            key not in _CASE_KEYS or key in self._wanted or key in self._columns
        )

    def _gathered(self, row: dict[str, Any], place: Place) -> dict[str, Any]:
        """A case in full, with its variables under `vars`."""
        if "vars" in row:
            return row
        variables = {k: v for k, v in row.items() if self._is_variable(k, v)}
        own = {k: v for k, v in row.items() if k not in variables}
        return own | {"vars": self._variables(variables, place)}


def _plain_row(row: Any, place: Place) -> dict[str, Any]:
    try:
        plain = as_plain(row.to_dict() if hasattr(row, "to_dict") else row)
    except ValueError as error:
        raise place.error(f"This row cannot be read: {error}.") from None
    if not isinstance(plain, dict):
        raise place.error("Each row must be a mapping of names to values.")
    return plain
