"""Fixtures: pages, a task, what its manifest must deliver, and a question for a model."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, get_args

from msgspec import Meta, Struct, structs

from assay.core.encoding import digest, to_json_text
from assay.core.errors import InputError, likely_meant
from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.scalars import as_data, as_text
from assay.core.files.yaml_reader import read_yaml
from assay.core.pages.reading import parse_page
from assay.core.pages.record import Page, body_of, folded
from assay.knowledge.retrieve.budget import MAX_PAGES, ManifestBudget
from assay.knowledge.retrieve.eligibility import Audience, Priority
from assay.knowledge.retrieve.relevance import checked_task

DATA = Path(__file__).with_name("data")
OWN_FOLDER = "fixtures"  # Within the knowledge folder.

_PAGE_KEYS = ("title", *(key for key in Page.__struct_fields__ if key not in ("extra", "path")))

Count = Annotated[int, Meta(ge=1)]
Phrase = tuple[str, ...]  # Any one of these wordings.


class Expectations(Struct, frozen=True, kw_only=True):
    selected: dict[str, str | None] = {}  # By id: the priority, if it matters.
    excluded: dict[str, str | None] = {}  # By id: part of the reason, if it matters.
    not_selected: tuple[str, ...] = ()
    gap: bool | None = None
    text_contains: tuple[Phrase, ...] = ()
    text_lacks: tuple[Phrase, ...] = ()
    receipt: bool = False

    @property
    def ids(self) -> Iterator[tuple[str, str]]:
        for key in ("selected", "excluded", "not_selected"):
            yield from ((key, page_id) for page_id in getattr(self, key))


class Quiz(Struct, frozen=True):
    question: str
    must_contain: tuple[Phrase, ...]
    must_not_contain: tuple[Phrase, ...]


class BehaviorFixture(Struct, frozen=True, kw_only=True):
    id: str
    place: Place
    pages: tuple[Page, ...] | None  # None stands for the user's own.
    task: str
    audience: Audience
    budget: ManifestBudget
    expect: Expectations
    quiz: Quiz | None

    @property
    def digest(self) -> str:
        """The same wherever its file is."""
        return digest([value for key, value in structs.asdict(self).items() if key != "place"])

    def require_ids_among(self, pages: Iterable[Page]) -> None:
        """A misspelt id is never selected, so `not_selected` would hold whatever happened."""
        known = {folded(page.id) for page in pages}
        for key, page_id in self.expect.ids:
            # The user's own base may have lost a page. That is a result, and no slip.
            if page_id not in known and (self.pages is not None or key == "not_selected"):
                problem = f"No page has the id {page_id!r}. {likely_meant(page_id, sorted(known))}"
                raise (self.place / "expect" / key).error(problem)


class _Written(Struct, forbid_unknown_fields=True):
    task: Any
    expect: dict[str, Any]
    id: Any = None
    pages: list[dict[str, Any]] | None = None
    project: Any = None
    domains: Any = None
    max_pages: Count = MAX_PAGES
    max_tokens: Count | None = None
    question: Any = None
    must_contain: Any = None
    must_not_contain: Any = None


class _WrittenExpectations(Struct, forbid_unknown_fields=True):
    selected: Any = None
    excluded: Any = None
    not_selected: Any = None
    gap: bool | None = None
    text_contains: Any = None
    text_lacks: Any = None
    receipt: bool = False


def shipped_fixtures() -> list[BehaviorFixture]:
    return read_fixtures([DATA / "fixtures"])


def fixtures_to_run(paths: Iterable[Path], knowledge: Path) -> list[BehaviorFixture]:
    """Those that are named, or else the shipped ones and those kept with the knowledge."""
    usual = [DATA / "fixtures", *_files_in(knowledge / OWN_FOLDER)]
    return read_fixtures([*paths] or usual)


def read_fixtures(paths: Iterable[Path]) -> list[BehaviorFixture]:
    """Each is a folder, or a file with one fixture or a list of them."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not (found := _files_in(path) if path.is_dir() else [path]):
            raise InputError(f"{path} holds no .yaml file. Write one for each fixture.")
        files |= {file.resolve(): file for file in found}
    fixtures: dict[str, BehaviorFixture] = {}
    for fixture in (fixture for file in files.values() for fixture in _read_file(file)):
        if (first := fixtures.setdefault(fixture.id, fixture)) is not fixture:
            problem = f"The fixture at {first.place} is named {fixture.id!r} too."
            raise fixture.place.error(f"{problem} Give this one an `id` of its own.")
    return list(fixtures.values())


def _files_in(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("[!.]*") if p.suffix.lower() in YAML_SUFFIXES)


def _read_file(path: Path) -> list[BehaviorFixture]:
    place = Place(path)
    if not (written := read_yaml(path)):
        raise place.error("There is no fixture here. One needs `task` and `expect`.")
    if not isinstance(written, list):
        return [_read_fixture(written, place, path.stem)]
    return [_read_fixture(one, place / n, f"{path.stem}-{n + 1}") for n, one in enumerate(written)]


def _read_fixture(value: object, place: Place, name: str) -> BehaviorFixture:
    written = place.read(value, _Written)
    project = None if written.project is None else _text(written.project, place / "project")
    fixture = BehaviorFixture(
        id=name if written.id is None else _text(written.id, place / "id"),
        place=place,
        pages=None if written.pages is None else _read_pages(written.pages, place / "pages"),
        task=checked_task(_text(written.task, place / "task")),
        audience=Audience(project=project, domains=_texts(written.domains, place / "domains")),
        budget=ManifestBudget(written.max_pages, written.max_tokens),
        expect=_read_expectations(written.expect, place / "expect"),
        quiz=_read_quiz(written, place),
    )
    if fixture.pages is not None:
        fixture.require_ids_among(fixture.pages)
    return fixture


def _read_expectations(value: dict[str, Any], place: Place) -> Expectations:
    written = place.read(value, _WrittenExpectations)
    expect = Expectations(
        selected=_by_id(written.selected, place / "selected"),
        excluded=_by_id(written.excluded, place / "excluded"),
        not_selected=tuple(map(folded, _texts(written.not_selected, place / "not_selected"))),
        gap=written.gap,
        text_contains=_phrases(written.text_contains, place / "text_contains"),
        text_lacks=_phrases(written.text_lacks, place / "text_lacks"),
        receipt=written.receipt,
    )
    for page_id, priority in expect.selected.items():
        if priority and priority.upper() not in get_args(Priority):
            raise (place / "selected" / page_id).error(
                f"{priority!r} is no priority. Write P1, P2 or P3."
            )
    if expect == Expectations():
        raise place.error("This expects nothing, so it could not fail. Add `selected` or `gap`.")
    return expect


def _read_quiz(written: _Written, place: Place) -> Quiz | None:
    wanted = _phrases(written.must_contain, place / "must_contain")
    unwanted = _phrases(written.must_not_contain, place / "must_not_contain")
    if written.question is None:
        if wanted or unwanted:
            key = "must_contain" if wanted else "must_not_contain"
            raise (place / key).error(
                f"`{key}` grades the answer to a `question`, and there is none. For the "
                "manifest, write `text_contains` or `text_lacks` under `expect`."
            )
        return None
    if not (wanted or unwanted):
        problem = "Nothing grades the answer. Add `must_contain` or `must_not_contain`."
        raise (place / "question").error(problem)
    return Quiz(_text(written.question, place / "question"), wanted, unwanted)


def _read_pages(written: list[dict[str, Any]], place: Place) -> tuple[Page, ...]:
    pages: dict[str, Page] = {}
    for number, keys in enumerate(written):
        page = _read_page(keys, place / number)
        if pages.setdefault(folded(page.id), page) is not page:
            raise (place / number).error(f"The id {page.id!r} is repeated. Give each its own.")
    return tuple(pages.values())


def _read_page(written: dict[str, Any], place: Place) -> Page:
    """It is read as its file would be, with a key on each line so that a line names its key."""
    for key in written:
        if key not in _PAGE_KEYS:
            raise (place / key).error(f"Unknown key {key!r}. {likely_meant(key, _PAGE_KEYS)}")
    keys = {"status": "active"} | written
    title, details = _text(keys.pop("title", None), place / "title"), keys.pop("body", None)
    if "vetted" in keys:
        keys["vetted"] = as_data(keys["vetted"])
    header = "".join(f"{key}: {to_json_text(value)}\n" for key, value in keys.items())
    body = body_of(title, "" if details is None else as_text(details))
    try:
        return parse_page(f"---\n{header}---\n{body}\n", Path("page"))
    except InputError as error:
        where, _, problem = str(error).partition(": ")
        key_at = {f"page:{line}": key for line, key in enumerate(keys, 2)}
        raise (place / key_at.get(where, "body")).error(problem) from None


def _text(value: object, place: Place) -> str:
    if value is None or isinstance(value, list | dict) or not as_text(value).strip():
        key = next(key for key in reversed(place.keys) if isinstance(key, str))
        raise place.error(f"`{key}` needs a text here. Put it in quotes if it holds ': '.")
    return as_text(value).strip()


def _items(value: object, place: Place) -> list[tuple[object, Place]]:
    """One value may stand for a list of one."""
    if isinstance(value, list):
        return [(item, place / number) for number, item in enumerate(value)]
    return [] if value is None else [(value, place)]


def _texts(value: object, place: Place) -> tuple[str, ...]:
    return tuple(_text(*item) for item in _items(value, place))


def _phrases(value: object, place: Place) -> tuple[Phrase, ...]:
    return tuple(_texts(item, at) or (_text(None, at),) for item, at in _items(value, place))


def _by_id(value: object, place: Place) -> dict[str, str | None]:
    """From ids, from a mapping of ids, or from a list of both."""
    found: dict[str, str | None] = {}
    for item, at in _items(value, place):
        pairs = item if isinstance(item, dict) else {_text(item, at): None}
        found |= {folded(k): None if v is None else _text(v, at / k) for k, v in pairs.items()}
    return found
