"""A case as a layer over its suite: read, inherited, but not yet rendered."""

from fractions import Fraction
from typing import Any

from msgspec import Struct, structs

from assay.files.place import Place
from assay.files.scalars import as_data, as_text
from assay.ledger.records import Tier
from assay.models.records import Tool
from assay.models.settings import UNSET, Settings, read_settings
from assay.suites.checks.base import Check
from assay.suites.extensions import Extensions
from assay.suites.folder import Folder, is_file_reference
from assay.suites.format import Inheritable, WrittenTool
from assay.suites.prompts import Line, Prompt, read_line, read_prompts
from assay.suites.targets.base import Target
from assay.suites.templates import TemplateError, names_in, texts_in


class CheckTemplate(Struct, frozen=True, gc=False):
    """A check whose value holds variables, so that each case has its own."""

    kind: type[Check]
    value: Any
    place: Place
    folder: Folder


class TargetTemplate(Struct, frozen=True):
    kind: type[Target]
    written: dict[str, Any]
    place: Place
    folder: Folder


class ModelChoice(Struct, frozen=True):
    references: tuple[str, ...]
    place: Place


class Case(Struct, frozen=True, kw_only=True):
    place: Place
    id: str = ""
    models: ModelChoice | None = None
    judge: str | None = None
    tier: Tier = "stable"
    tags: tuple[str, ...] = ()
    settings: Settings = UNSET
    repeats: int = 1
    min_pass_rate: Fraction = Fraction(1)
    variables: dict[str, Any] = {}
    system: Line | None = None
    prompts: dict[str | None, Prompt] | None = None
    tools: tuple[Tool, ...] = ()
    target: TargetTemplate | None = None
    checks: tuple[Check | CheckTemplate, ...] = ()

    def variables_used(self) -> set[str]:
        """Also finds any template that does not compile."""
        parts = [self.system, *(part for parts in (self.prompts or {}).values() for part in parts)]
        templates: list[tuple[Any, Place]] = [(part.text, part.place) for part in parts if part]
        templates += [(c.value, c.place) for c in self.checks if isinstance(c, CheckTemplate)]
        if self.target:
            templates.append((self.target.written, self.target.place))
        names: set[str] = set()
        for value, place in templates:
            try:
                names |= names_in(value)
            except TemplateError as error:
                raise place.error(str(error)) from None
        return names


def read_share(value: object, place: Place) -> Fraction:
    """`0.8`, `80%` or `4/5`, exactly."""
    text = as_text(value).strip()
    try:
        share = Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)
    except (ValueError, ZeroDivisionError):
        share = Fraction(0)
    if not 0 < share <= 1:
        raise place.error(f"Expected a share above 0 and at most 1, like 0.8 or 80%, not {text!r}.")
    return share


def inherit(
    parent: Case, written: Inheritable, place: Place, folder: Folder, extensions: Extensions
) -> Case:
    """`parent` with what `written` sets: checks and tags add up, settings and vars merge."""
    own = _overrides(written, place, folder, extensions)
    if written.tags:
        tags = written.tags if isinstance(written.tags, list) else [written.tags]
        own["tags"] = tuple(dict.fromkeys([*parent.tags, *map(as_text, tags)]))
    if written.settings:
        settings = _read_settings(written.settings, place / "settings", folder)
        own["settings"] = settings.over(parent.settings)
    if written.vars:
        own["variables"] = parent.variables | read_variables(written.vars, place / "vars", folder)
    if written.checks:
        checks = read_checks(written.checks, place / "checks", folder, extensions)
        own["checks"] = parent.checks + checks
    return structs.replace(parent, place=place, **own)


def _overrides(
    written: Inheritable, place: Place, folder: Folder, extensions: Extensions
) -> dict[str, Any]:
    own: dict[str, Any] = {
        "judge": written.judge_model,
        "tier": written.tier,
        "repeats": written.repeats,
        "prompts": read_prompts(written, place, folder),
    }
    if written.model is not None or written.models is not None:
        own["models"] = _read_models(written, place)
    if written.min_pass_rate is not None:
        own["min_pass_rate"] = read_share(written.min_pass_rate, place / "min_pass_rate")
    if written.system is not None:
        own["system"] = read_line("system", written.system, place / "system", folder)
    if written.tools is not None:
        own["tools"] = _read_tools(folder.data(written.tools, place / "tools"), place / "tools")
    if written.target is not None:
        kind = extensions.target(written.target, place / "target")
        own["target"] = TargetTemplate(kind, written.target, place / "target", folder)
    return {name: value for name, value in own.items() if value is not None}


def read_variables(written: dict[str, Any], place: Place, folder: Folder) -> dict[str, Any]:
    return {
        name: folder.text(value, place / name) if is_file_reference(value) else value
        for name, value in written.items()
    }


def _read_models(written: Inheritable, place: Place) -> ModelChoice:
    if written.model is not None:
        if written.models is not None:
            raise (place / "models").error("Use `model` or `models`, not both.")
        return ModelChoice((written.model,), place / "model")
    references = tuple(written.models or ())
    if not references or len(set(references)) != len(references):
        raise (place / "models").error("List at least one model, and each only once.")
    return ModelChoice(references, place / "models")


def _read_settings(written: dict[str, Any], place: Place, folder: Folder) -> Settings:
    if "schema" in written:
        written = written | {"schema": folder.data(written["schema"], place / "schema")}
    return read_settings(written, place)


def _read_tools(written: Any, place: Place) -> tuple[Tool, ...]:
    tools = []
    for index, item in enumerate(place.read(written, list[dict[str, Any]])):
        tool = (place / index).read(item, WrittenTool)
        parameters = as_data(tool.parameters) or {"type": "object", "properties": {}}
        tools.append(Tool(tool.name, tool.description, parameters))
    return tuple(tools)


def read_checks(
    written: list[Any], place: Place, folder: Folder, extensions: Extensions
) -> tuple[Check | CheckTemplate, ...]:
    checks: list[Check | CheckTemplate] = []
    for index, item in enumerate(written):
        here = place / index
        if isinstance(item, str):
            item = {item: ""}
        if not isinstance(item, dict) or len(item) != 1:
            raise here.error("Write each check on its own, like `- contains: refund`.")
        [(name, value)] = item.items()
        here /= name
        kind = extensions.check(name, here)
        if texts_in(value):
            checks.append(CheckTemplate(kind, value, here, folder))
        else:
            checks.append(kind.read(value, here, folder))
    return tuple(checks)
