"""Recipes: the steps of an agent's work, as YAML. A user's own come before the shipped ones."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from assay.agent.tools.base import TOOLS
from assay.core.errors import InputError, likely_meant
from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.scalars import Name, as_seconds, as_text
from assay.core.files.yaml_reader import read_yaml
from assay.core.templates.errors import TemplateError
from assay.core.templates.rendering import names_in
from assay.models.settings import Settings, read_settings

AUTO = "auto"
USER_FOLDER = "recipes"
_SHIPPED = Path(__file__).parent / "shipped"
_GIVEN_VARIABLES = ("instruction", "previous")

StepKind = Literal["answer", "tool_loop", "draft_and_critique"]
OnError = Literal["abort", "continue", "fallback", "ask"]


class RunLimits(Struct, frozen=True):
    """For a whole run. A step here is one decision of the model: tool calls, or an answer."""

    steps: int = 40
    tokens: int = 500_000
    seconds: float = 1800


class Step(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    paradigm: StepKind
    system: str
    prompt: str
    tools: tuple[str, ...]
    criteria: tuple[str, ...]
    settings: Settings
    on_error: OnError
    fallback: "Step | None"
    rewrites: int = 0


class Recipe(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    is_shipped: bool
    description: str
    triggers: tuple[str, ...]
    bounds: RunLimits
    steps: tuple[Step, ...]
    verify: str | None = None

    def all_steps(self) -> list[Step]:
        return [one for step in self.steps for one in (step, step.fallback) if one]

    @property
    def tools(self) -> set[str]:
        return {tool for step in self.all_steps() for tool in step.tools}

    @property
    def can_write(self) -> bool:
        return not self.tools.isdisjoint(("write", "edit"))

    @property
    def needs_judge(self) -> bool:
        return any(step.criteria for step in self.all_steps())


class _WrittenLimits(Struct, forbid_unknown_fields=True):
    steps: Annotated[int, Meta(ge=1)] = RunLimits().steps
    tokens: Annotated[int, Meta(ge=1)] = RunLimits().tokens
    time: Name = RunLimits().seconds


class _WrittenStep(Struct, forbid_unknown_fields=True):
    paradigm: StepKind
    name: Name | None = None
    system: Name = ""
    prompt: Name = "{{ instruction }}"
    tools: list[str] | None = None
    criteria: list[Name] | str = []
    settings: dict[str, Any] = {}
    on_error: OnError = "abort"
    fallback: dict[str, Any] | None = None
    rewrites: Annotated[int, Meta(ge=0)] = 0


class _WrittenRecipe(Struct, forbid_unknown_fields=True):
    steps: Annotated[list[Any], Meta(min_length=1, max_length=100)]
    name: Name | None = None
    description: Name = ""
    triggers: list[Name] = []
    limits: dict[str, Any] = {}
    verify: Name | None = None


class RecipeFinder:
    """The recipes in the `recipes/` of some folders, the first of which wins, and ours."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._base = folders[0]
        self._read = cache(read_recipe)
        self._files = {
            path.stem: path
            for home in (_SHIPPED, *(folder / USER_FOLDER for folder in reversed(folders)))
            for path in sorted(home.glob("[!.]*"))
            if path.suffix.lower() in YAML_SUFFIXES
        }

    def all(self) -> list[Recipe]:
        return [self._read(path) for path in self._files.values()]

    def get(self, wanted: str) -> Recipe:
        """By its name, or by the path of its file."""
        if is_recipe_file(wanted):
            return self._read(self._base / wanted)
        if wanted not in self._files:
            raise InputError(f"There is no recipe {wanted!r}. {likely_meant(wanted, self._files)}")
        return self._read(self._files[wanted])


def is_recipe_file(wanted: str) -> bool:
    return Path(wanted).suffix.lower() in YAML_SUFFIXES


def read_recipe(path: Path) -> Recipe:
    place = Place(path)
    written = place.read(read_yaml(path) or {}, _WrittenRecipe)
    if written.name is not None and as_text(written.name) != path.stem:
        raise (place / "name").error(f"A recipe is named by its file, so this is {path.stem!r}.")
    steps: list[Step] = []
    for index, item in enumerate(written.steps):
        known = [*_GIVEN_VARIABLES, *(step.name for step in steps)]
        steps.append(_read_step(item, place / "steps" / index, f"step_{index + 1}", known))
    with (place / "verify").blamed_for(InputError):
        verify = read_command(written.verify)
    return Recipe(
        name=path.stem,
        is_shipped=path.parent == _SHIPPED,
        description=as_text(written.description),
        triggers=tuple(map(as_text, written.triggers)),
        bounds=_read_bounds(written.limits, place / "limits"),
        steps=tuple(steps),
        verify=verify,
    )


def read_command(written: Name | None) -> str | None:
    """A shell passes an empty command, so one that came out empty must not get there."""
    if written is None:
        return None
    command = as_text(written).strip()
    if "\0" in command or all(line.strip()[:1] in ("", "#") for line in command.splitlines()):
        raise InputError("There is no command to verify with. Give one, like `pytest -q`.")
    return command


def _read_bounds(item: dict[str, Any], place: Place) -> RunLimits:
    written = place.read(item, _WrittenLimits)
    with (place / "time").blamed_for(ValueError):
        return RunLimits(written.steps, written.tokens, as_seconds(written.time))


def _read_step(item: Any, place: Place, default_name: str, known: list[str]) -> Step:
    written = place.read(item, _WrittenStep)
    name = default_name if written.name is None else as_text(written.name)
    if name in known:
        raise (place / "name").error(f"The name {name!r} is taken. Give the step another.")
    criteria = [written.criteria] if isinstance(written.criteria, str) else written.criteria
    step = Step(
        name=name,
        paradigm=written.paradigm,
        system=as_text(written.system),
        prompt=as_text(written.prompt),
        tools=_read_tools(written, place / "tools"),
        criteria=tuple(text for text in map(as_text, criteria) if text.strip()),
        settings=read_settings(written.settings, place / "settings"),
        on_error=written.on_error,
        fallback=None,
        rewrites=written.rewrites,
    )
    if step.rewrites and (step.paradigm != "tool_loop" or {"write", "edit"}.isdisjoint(step.tools)):
        raise (place / "rewrites").error("This needs a tool loop that has `write` or `edit`.")
    if bool(step.criteria) != (step.paradigm == "draft_and_critique"):
        raise place.error("A draft_and_critique step needs `criteria`, and no other takes them.")
    for key in ("system", "prompt", "criteria"):
        _require_known_variables(getattr(step, key), known, place / key)
    return structs.replace(step, fallback=_read_fallback(written, step, place, known))


def _read_tools(written: _WrittenStep, place: Place) -> tuple[str, ...]:
    if written.tools is None:
        return ("list", "read", "search") if written.paradigm == "tool_loop" else ()
    if written.tools and written.paradigm == "answer":
        raise place.error("A plain answer has no tools. Use `paradigm: tool_loop`.")
    if not written.tools and written.paradigm == "tool_loop":
        raise place.error("A tool loop needs a tool. Name one, or use `paradigm: answer`.")
    for name in written.tools:
        if name not in TOOLS:
            raise place.error(f"There is no tool {name!r}. {likely_meant(name, TOOLS)}")
    return tuple(dict.fromkeys(written.tools))


def _read_fallback(
    written: _WrittenStep, step: Step, place: Place, known: list[str]
) -> Step | None:
    name = f"{step.name}_fallback"
    if written.on_error != "fallback":
        if written.fallback is not None:
            raise (place / "fallback").error("This is used only with `on_error: fallback`.")
        return None
    if written.fallback is None:
        return structs.replace(
            step, name=name, paradigm="answer", tools=(), criteria=(), on_error="abort", rewrites=0
        )
    if written.fallback.get("on_error") == "fallback":
        raise (place / "fallback").error("A fallback cannot have a fallback of its own.")
    inherited = {"paradigm": "answer", "system": step.system, "prompt": step.prompt}
    return _read_step(inherited | written.fallback, place / "fallback", name, known)


def _require_known_variables(templates: object, known: list[str], place: Place) -> None:
    with place.blamed_for(TemplateError):
        unknown = names_in(templates) - {*known}
    if name := min(unknown, default=None):
        raise place.error(f"There is no variable {name!r} here. {likely_meant(name, known)}")
