"""An entity page for each file of code in a repository, kept in step with it."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from assay.core.encoding import digest
from assay.core.errors import ExitCode, InputError
from assay.core.files.documents import documents_in
from assay.core.files.text import read_text
from assay.core.observer import Observer
from assay.core.pages.record import Extractor, Page, scope_of, slug
from assay.knowledge.ingest.definitions import LANGUAGES, CodeOutline, Definition, outline
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.sources import Sources
from assay.runtime.privacy.projects import Privacy

MAX_FILES = 50_000
MAX_FILE_BYTES = 2**20
MAX_DEFINITIONS = 2_000

_EXTRACTOR = Extractor(model="tree-sitter")
_NOT_OURS = ("vendor", "__pycache__")
_LIST = re.compile(r"^<!-- symbols -->$.*?^<!-- /symbols -->$", re.MULTILINE | re.DOTALL)


class SymbolReport(Struct):
    files: int = 0
    symbols: int = 0
    written: int = 0
    unchanged: int = 0
    stale: int = 0  # Pages whose file is gone.
    partial: list[str] = []  # Files with syntax errors, of which a part may be missing.
    skipped: list[str] = []

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.PASSED if self.files or self.stale else ExitCode.NOTHING_RAN


def index_symbols(
    base: KnowledgeBase, repository: Path, project: str | None, observer: Observer
) -> SymbolReport:
    repository, scope, report = repository.resolve(), scope_of(project), SymbolReport()
    files = _code_files(repository, [base.folder])
    ours = [page for page in base if page.type == "entity" and page.extracted_by == _EXTRACTOR]
    known = {page.source: page for page in ours if page.scope == scope}
    private = _private_owners(base, ours)
    sources, seen = Sources(base), set()
    with observer.progress("Indexing code", len(files)) as advance:
        for file in files:
            advance(1)
            name = sources.name_of(file)
            try:
                found = _outline_of(_code_in(file, name), name, file.suffix)
            except InputError as error:
                report.skipped.append(str(error))
                continue
            seen.add(name)
            shown = file.relative_to(repository).as_posix() if name.startswith("..") else name
            page = _page(known.get(name), scope, name, shown, found)
            origins = {*page.origins, *private.get(name, ())} - {page.project}
            page = structs.replace(page, origins=tuple(sorted(filter(None, origins))))
            _save(base, page, known.get(name), report)
            report.files += 1
            report.symbols += len(found.definitions)
            report.partial += [name] if found.has_errors else []
    for gone, page in known.items():
        is_here = (base.config.root / (gone or "")).resolve().is_relative_to(repository)
        if is_here and gone not in seen and page.status == "active":
            base.save(structs.replace(page, status="stale"))
            report.stale += 1
    return report


class CodePages:
    """The pages that `index_symbols` would write in a new base, for many versions of one tree."""

    def __init__(self, project: str) -> None:
        self._scope = scope_of(project)
        self._latest: dict[str, tuple[bytes, Page]] = {}

    def of(self, tree: Path) -> Iterator[Page]:
        tree = tree.resolve()
        for file in _code_files(tree, []):
            with suppress(InputError):
                yield self._page_of(file, file.relative_to(tree).as_posix())

    def _page_of(self, file: Path, name: str) -> Page:
        code = _code_in(file, name)
        version, known = hashlib.sha256(code.encode()).digest(), self._latest.get(name)
        if not known or known[0] != version:
            page = _page(None, self._scope, name, name, _outline_of(code, name, file.suffix))
            self._latest[name] = known = version, page
        return known[1]


def _private_owners(base: KnowledgeBase, pages: list[Page]) -> dict[str | None, set[str]]:
    """A private project's code stays private when it is indexed again under another name."""
    privacy, owners = Privacy(base.config, base.folder), dict[str | None, set[str]]()
    for page in pages:
        secrecy = privacy.of_pages([page], base.all_with)
        owners.setdefault(page.source, set()).update(secrecy.projects)
    return owners


def _code_files(repository: Path, skipped: list[Path]) -> list[Path]:
    files = []
    for file in documents_in(repository, skipped, _is_code):
        files.append(file)
        if len(files) > MAX_FILES:
            raise InputError(
                f"{repository} has over {MAX_FILES:,} files of code. Name a part of it."
            )
    return files


def _is_code(path: Path) -> bool:
    if path.is_dir():
        return path.name not in _NOT_OURS
    return path.is_file() and path.suffix.lower() in LANGUAGES and ".min." not in path.name


def _code_in(file: Path, name: str) -> str:
    if not name.isprintable():
        raise InputError(f"The name {name!a} cannot be written in a page. Rename the file.")
    return read_text(file, MAX_FILE_BYTES)


def _outline_of(code: str, name: str, suffix: str) -> CodeOutline:
    found = outline(code, suffix.lower())
    if len(found.definitions) > MAX_DEFINITIONS:
        raise InputError(
            f"{name} has over {MAX_DEFINITIONS:,} definitions, as generated code does."
        )
    return found


def _page(before: Page | None, scope: str, name: str, shown: str, found: CodeOutline) -> Page:
    """What a person wrote outside the marked list is kept, and so is a status that they set."""
    lines = [*filter(None, [found.summary]), *map(_line, found.definitions)]
    listing = "\n".join(["<!-- symbols -->", *lines, "<!-- /symbols -->"])
    # The slash tells the path from a symbol, also for a file at the top.
    symbols = tuple(dict.fromkeys([f"./{shown}", *(each.name for each in found.definitions)]))
    if not before:
        return Page(
            id=f"code-{slug(shown[-48:])}-{digest((scope, name))[:6]}",
            type="entity",
            scope=scope,
            source=name,
            extracted_by=_EXTRACTOR,
            symbols=symbols,
            body=f"# {shown}\n\n{listing}",
        )
    body, replaced = _LIST.subn(lambda _: listing, before.body, count=1)
    return structs.replace(
        before,
        status="active" if before.status == "stale" else before.status,
        symbols=symbols,
        body=body if replaced else f"{body}\n\n{listing}",
    )


def _line(definition: Definition) -> str:
    lines = f"L{definition.first_line}-L{definition.last_line}"
    summary = f": {definition.summary}" if definition.summary else ""
    return f"- `{definition.name}` ({definition.kind}, {lines}){summary}"


def _save(base: KnowledgeBase, page: Page, before: Page | None, report: SymbolReport) -> None:
    if page == before:
        report.unchanged += 1
    else:
        base.save(page)
        report.written += 1
