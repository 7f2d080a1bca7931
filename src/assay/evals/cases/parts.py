"""Checks whose values name parts of the answer, and so are filled in only once it has come."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from msgspec import structs

from assay.core.errors import InputError, likely_meant
from assay.core.files.place import Place
from assay.core.templates.errors import TemplateError, missing_variable
from assay.core.templates.rendering import Variables, names_in
from assay.evals.cases.case import Case, CheckTemplate
from assay.evals.cases.filling import fill_value
from assay.evals.checks.base import Answer, Check, name_and_value
from assay.evals.checks.catalogue import check_kind
from assay.evals.checks.combined import Combined
from assay.evals.folder import Folder
from assay.evals.targets.shape import WrittenShape, part_paths
from assay.ledger.records import CheckResult


class _OwnFilesOnly(Folder):
    """What a program returns may come from a model, and so can name no file."""

    def _refuse_outside(self, path: Path, place: Place) -> None:
        raise place.error("A part of an answer cannot name a file.")


class FromParts(Check, frozen=True, tag="from_parts"):
    name: str
    value: Any
    variables: dict[str, Any]  # Those of the case that the value names.
    folder: str
    # Read with its slots unfilled, if it can be: it tells of a judge, a model and files it needs.
    unfilled: tuple[Check, ...]

    @property
    def kind(self) -> str:
        return self.name

    def parts(self) -> tuple[Check, ...]:
        return self.unfilled

    def expected(self) -> str:
        return self.unfilled[0].expected() if self.unfilled else f"{self.name}: {self.value}"

    async def grade(self, answer: Answer) -> CheckResult:
        place, parts = Place(Path(self.name)), answer.sample.parts
        kind = check_kind(self.name, place)
        folder = _OwnFilesOnly(Path(self.folder), Path(self.folder)).for_template(self.value)
        try:
            check = kind.read(
                fill_value(self.name, self.value, self.variables | parts), place, folder
            )
        except (InputError, TemplateError) as error:
            empty = sorted(name for name in names_in(self.value) if not parts.get(name, True))
            if empty and kind.fails_on_empty_parts:
                return self.verdict(False, f"the target gave no {empty[0]}")
            return self.undecided(f"The answer's parts do not fit this check. {error}")
        return await check.grade(answer)


def part_names(case: Case) -> Collection[str]:
    if not case.target or "parts" not in case.target.written:
        return ()
    written = {"parts": case.target.written["parts"]}
    return part_paths(case.target.place.read(written, WrittenShape))


def advice_on_parts(error: TemplateError, case: Case) -> str:
    """What to add where a check of a program's answer names a variable that the case lacks."""
    if not (case.target and "is missing" in str(error)) or case.target.kind.uses_model:
        return ""
    if names := part_names(case):
        return f" The answer's parts are {', '.join(map(repr, names))}."
    return " If the target returns it, list it under the target's `parts`."


def require_parts(case: Case, checks: Iterable[Check]) -> None:
    for check in checks:
        if (name := check.part_needed) and name not in (names := part_names(case)):
            advice = likely_meant(name, names) if names else f"Add `parts: [{name}]` to the target."
            raise case.place.error(
                f"The answer to the case {case.id!r} has no part {name!r}. {advice}"
            )


def with_parts_put_off(
    check: CheckTemplate, case: Case, variables: Variables
) -> Check | CheckTemplate:
    """A check that names a part waits for the answer. In a combination, that one alone does."""
    parts, names = part_names(case), names_in(check.value)
    if names.isdisjoint(parts):
        return check

    def item(written: Any) -> Any:
        if isinstance(written, Check) or names_in(written).isdisjoint(parts):
            return written
        name, value = name_and_value(written, check.place)
        inner = structs.replace(check, kind=check_kind(name, check.place), value=value)
        found = with_parts_put_off(inner, case, variables)
        return found if isinstance(found, Check) else {name: found.value}

    if issubclass(check.kind, Combined):
        value = [*map(item, check.value)] if isinstance(check.value, list) else item(check.value)
        return structs.replace(check, value=value)
    if unknown := sorted(names - {*parts, *variables}):
        raise missing_variable(unknown[0], {*parts, *variables})
    try:
        unfilled: tuple[Check, ...] = (check.kind.read(check.value, check.place, check.folder),)
    except InputError:
        if check.kind.needs_judge:
            raise
        unfilled = ()
    used = {name: variables[name] for name in sorted(names) if name in variables}
    name = str(check.kind.__struct_config__.tag)
    return FromParts(name, check.value, used, str(check.folder.path.absolute()), unfilled)
