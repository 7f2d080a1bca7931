"""From what stands under `cases` to the cases, which stream."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import structs

from assay.core.files.place import Place
from assay.core.files.rows import TABLE_READERS, read_rows
from assay.core.files.scalars import as_text
from assay.core.files.tables import fold_name
from assay.evals.cases.case import Case, inherit, read_variables
from assay.evals.cases.folder import Folder
from assay.evals.cases.keys import WrittenCase
from assay.evals.checks.base import Check

_PROMPTING = {"prompt", "prompts", "messages", "turns"}
_LIKE_CHECKS = {"check", "assert", "asserts", "assertions"}
_CASE_KEYS = frozenset(WrittenCase.__struct_fields__)


class CaseReader:
    def __init__(self, defaults: Case, folder: Folder) -> None:
        self._defaults = defaults
        self._folder = folder
        self._wanted = {fold_name(name): name for name in defaults.variables}
        self._wanted |= {fold_name(name): name for name in defaults.variables_used()}
        self._wanted["id"] = "id"
        self._reads_variables = any(
            isinstance(c, Check) and c.reads_variables for c in defaults.checks
        )

    def cases(self, written: Any, place: Place) -> Iterator[Case]:
        if isinstance(written, dict) and written.keys() == {"file"}:
            written = written["file"]
        cases: Iterable[Case]
        if callable(written) or isinstance(written, list):
            items = written() if callable(written) else written
            cases = (self._full(item, place / i, self._folder) for i, item in enumerate(items))
        elif isinstance(written, str) and written:
            cases = self._from_file(self._folder.file(written, place))
        elif not written:
            cases = ()
        else:
            raise place.error("`cases` is a list, with `- ` before each case, or a file's path.")
        ids: set[str] = set()
        for number, case in enumerate(cases, 1):
            if not case.id:
                case = structs.replace(case, id=str(number))
            if case.id in ids:
                raise case.place.error(f"The id {case.id!r} is repeated. Give each case its own.")
            ids.add(case.id)
            yield case
        if not ids and isinstance(written, str) and written:
            raise place.error(f"{written} has no cases: it is empty, or is only a header.")
        if not ids:
            raise place.error("This suite has no cases. Add one under `cases`.")

    def _full(self, item: Any, place: Place, folder: Folder) -> Case:
        if isinstance(item, dict) and (strays := (item.keys() - _CASE_KEYS) & {*self._wanted}):
            stray = min(strays)
            raise (place / stray).error(f"Unknown key {stray!r}. Put variables under `vars`.")
        written = place.read(item, WrittenCase)
        case = inherit(self._defaults, written, place, folder)
        return structs.replace(case, id=as_text(written.id).strip())

    def _from_file(self, path: Path) -> Iterator[Case]:
        folder = self._folder.for_data(path.parent)
        is_table = path.suffix.lower() in TABLE_READERS
        for place, row in read_rows(path, self._wanted):
            if not is_table and self._is_full_form(row, place):
                if "target" in row:
                    raise place.error("A target is code, and cannot stand in a file of cases.")
                yield self._full(self._with_variables_gathered(row), place, folder)
                continue
            variables = {self._name_of(key, row): value for key, value in row.items()}
            if not is_table:
                variables = read_variables(variables, place, folder)
            case_id = variables.pop("id", None)
            yield structs.replace(
                self._defaults,
                place=place,
                id="" if case_id is None else as_text(case_id).strip(),
                variables=self._defaults.variables | variables,
            )

    def _name_of(self, key: str, row: dict[str, Any]) -> str:
        """The spelling of a column that the suite's templates use."""
        name = self._wanted.get(key) or self._wanted.get(fold_name(key), key)
        return key if name in row else name

    def _is_full_form(self, row: dict[str, Any], place: Place) -> bool:
        """It has `vars`, `checks` or its own prompt, or nothing that could serve as a variable."""
        own_keys = {key for key in row if not self._is_variable(key)}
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

    def _is_variable(self, key: str) -> bool:
        return key != "id" and (key not in _CASE_KEYS or key in self._wanted)

    def _with_variables_gathered(self, row: dict[str, Any]) -> dict[str, Any]:
        if "vars" in row:
            return row
        variables = {self._name_of(k, row): v for k, v in row.items() if self._is_variable(k)}
        return {k: v for k, v in row.items() if not self._is_variable(k)} | {"vars": variables}
