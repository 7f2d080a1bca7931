"""A case as a layer over its suite: read, inherited, but not yet rendered."""

import re
from fractions import Fraction
from typing import Any

from msgspec import Struct, structs

from assay.core.errors import Cause
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.templates.errors import TemplateError
from assay.core.templates.rendering import names_in, texts_in
from assay.evals.cases.keys import Inheritable, WrittenManifest, WrittenTurn
from assay.evals.cases.prompts import MessageTemplate, Prompt, read_line, read_prompts
from assay.evals.cases.tools import Tools, read_tools
from assay.evals.checks.base import Check, name_and_value
from assay.evals.checks.catalogue import check_kind, read_check
from assay.evals.folder import Folder, is_file_reference
from assay.evals.targets.base import Target
from assay.evals.targets.catalogue import target_kind
from assay.ledger.records import Tier
from assay.models.settings import UNSET, Settings, read_settings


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


class Turn(Struct, frozen=True):
    line: MessageTemplate
    checks: tuple[Check | CheckTemplate, ...]


class Images(Struct, frozen=True):
    paths: list[str]
    place: Place
    folder: Folder


class ModelChoice(Struct, frozen=True):
    references: tuple[str, ...]
    place: Place


class Case(Struct, frozen=True, kw_only=True):
    place: Place
    id: str = ""
    numbered: bool = False  # Its id only tells where it stands among the others.
    models: ModelChoice | None = None
    judge: str | None = None
    tier: Tier = "stable"
    tags: tuple[str, ...] = ()
    fills_tags: bool = False  # Some are templates. Those made of data never are.
    settings: Settings = UNSET
    repeats: int = 1
    min_pass_rate: Fraction = Fraction(1)
    variables: dict[str, Any] = {}
    system: MessageTemplate | None = None
    prompts: dict[str | None, Prompt] | None = None
    allows_empty_prompt: bool = False
    turns: tuple[Turn, ...] = ()
    images: Images | None = None
    tools: Tools = Tools()
    manifest: WrittenManifest | None = None
    skip: Cause | None = None  # Why the case cannot be run at all.
    target: TargetTemplate | None = None
    beside_target: dict[str, Any] = {}  # Keys of the target that were written next to it.
    checks: tuple[Check | CheckTemplate, ...] = ()
    truth: MessageTemplate | None = None  # Its right label; of an example, its answer.

    def variables_used(self) -> set[str]:
        """Also finds any template that does not compile."""
        parts = [self.system, *(part for parts in (self.prompts or {}).values() for part in parts)]
        parts += [
            *(turn.line for turn in self.turns),
            *self.tools.results.values(),
            self.tools.source,
            self.truth,
        ]
        checks = [*self.checks, *(check for turn in self.turns for check in turn.checks)]
        templates: list[tuple[Any, Place]] = [(part.text, part.place) for part in parts if part]
        templates += [(c.value, c.place) for c in checks if isinstance(c, CheckTemplate)]
        if self.fills_tags:
            templates.append((self.tags, self.place))
        if self.images:
            templates.append((self.images.paths, self.images.place))
        if self.target:
            templates.append((self.target.written | self.beside_target, self.target.place))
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
        if re.search(r"[eE][-+]?[\d_]{3}", text):  # Exact arithmetic on 1e999999999 never ends.
            raise ValueError
        share = Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)
    except (ValueError, ZeroDivisionError):
        share = Fraction(0)
    if not 0 < share <= 1:
        raise place.error(f"Expected a share above 0 and at most 1, like 0.8 or 80%, not {text!r}.")
    return share


def inherit(parent: Case, written: Inheritable, place: Place, folder: Folder) -> Case:
    """`parent` with what `written` sets: checks and tags add up, settings and vars merge."""
    own = _overrides(written, place, folder)
    if "models" in own and parent.target and not parent.target.kind.uses_model:
        own.setdefault("target", None)  # The case wants its model, not the suite's program.
    if written.manifest is not None:
        own["manifest"] = (place / "manifest").read(written.manifest, WrittenManifest)
        if folder.confined and own["manifest"].kb:
            raise place.error("`kb` gives access to a folder, and cannot stand in a file of cases.")
    if written.tags:
        tags = written.tags if isinstance(written.tags, list) else [written.tags]
        own["tags"] = tuple(dict.fromkeys([*parent.tags, *map(as_text, tags)]))
        own["fills_tags"] = bool(texts_in(own["tags"]))
    if written.settings:
        settings = _read_settings(written.settings, place / "settings", folder)
        own["settings"] = settings.over(parent.settings)
    if written.vars:
        own["variables"] = parent.variables | read_variables(written.vars, place / "vars", folder)
    if written.checks:
        checks = read_checks(written.checks, place / "checks", folder)
        own["checks"] = parent.checks + checks
    if written.target or written.workspace is not None or written.allow is not None:
        own["beside_target"] = _beside_target(parent, written, place)
    return structs.replace(parent, place=place, **own)


def _beside_target(parent: Case, written: Inheritable, place: Place) -> dict[str, Any]:
    """What a case says wins over its suite, whether under `target` or beside it."""
    under = written.target or {}
    keys = {key: value for key, value in parent.beside_target.items() if key not in under}
    for key, value in (("workspace", written.workspace), ("allow", written.allow)):
        if value is None:
            continue
        if place.path != parent.place.path:
            raise place.error(
                f"`{key}` gives access, and cannot stand in a file of cases. If it is a "
                "variable, put it under `vars`."
            )
        if key in under:
            raise (place / key).error(f"`{key}` is under `target` too. Keep one of them.")
        keys[key] = value
    return keys


def _overrides(written: Inheritable, place: Place, folder: Folder) -> dict[str, Any]:
    own: dict[str, Any] = {
        "judge": written.judge_model,
        "tier": written.tier,
        "repeats": written.repeats,
        "prompts": read_prompts(written, place, folder),
    }
    if written.turns is not None:
        if own["prompts"]:
            raise (place / "turns").error("`turns` takes the place of a prompt. Use one of them.")
        own["turns"] = turns = _read_turns(written.turns, place / "turns", folder)
        own["prompts"] = {None: (turns[0].line,)}
    elif own["prompts"]:
        own["turns"] = ()
    if written.images is not None:
        paths = [written.images] if isinstance(written.images, str) else written.images
        own["images"] = Images(paths, place / "images", folder)
    if written.model is not None or written.models is not None:
        own["models"] = _read_models(written, place)
    if written.min_pass_rate is not None:
        own["min_pass_rate"] = read_share(written.min_pass_rate, place / "min_pass_rate")
    if written.system is not None:
        own["system"] = read_line("system", written.system, place / "system", folder)
    if written.tools is not None:
        own["tools"] = read_tools(written.tools, place / "tools", folder)
    if written.target is not None:
        kind = target_kind(written.target, place / "target")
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


def _read_turns(written: list[Any], place: Place, folder: Folder) -> tuple[Turn, ...]:
    if not written:
        raise place.error("`turns` is empty. Add one as `- user: text`.")
    turns = []
    for index, item in enumerate(written):
        here = place / index
        turn = here.read(item, WrittenTurn) if isinstance(item, dict) else WrittenTurn(item)
        line = read_line("user", turn.user, here, folder)
        turns.append(Turn(line, read_checks(turn.checks, here / "checks", folder)))
    return tuple(turns)


def read_checks(
    written: list[Any], place: Place, folder: Folder
) -> tuple[Check | CheckTemplate, ...]:
    checks: list[Check | CheckTemplate] = []
    for index, item in enumerate(written):
        if isinstance(item, Check):
            checks.append(item)
            continue
        here = place / index
        name, value = name_and_value(item, here)
        here /= name
        kind = check_kind(name, here)
        if texts_in(value):
            checks.append(CheckTemplate(kind, value, here, folder.for_template(value)))
        else:
            checks.append(read_check(kind, value, here, folder))
    return tuple(checks)
