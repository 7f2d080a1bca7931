"""What a base built just before each request would have told an agent, and the figures."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec import Struct

from assay.core.pages.record import Page, slug
from assay.evals.results.metrics import Metric
from assay.knowledge.text.words import stems
from assay.qualify.pr.history import ChangedFiles, MergedRequest
from assay.qualify.repository.base import RepositoryBase, code_pages, passage_pages, switched_off
from assay.qualify.repository.docs import Document, manual_of, slice_of
from assay.qualify.repository.files import Export, is_code

LEAST_HIT_RATE = 0.5
_LEAKED = "LEAKED: after ingesting the request's own discussion"


class Replayed(Struct, kw_only=True):
    """A term coverage is None if the request has no words to cover, or it was not measured."""

    id: str
    title: str
    base: str
    term_coverage: float | None = None
    term_coverage_docs_alone: float | None = None
    term_coverage_by_chance: float | None = None
    selected: list[str] = []  # The sources of the pages that predate it.
    selected_docs_alone: list[str] = []
    touched_docs: list[str] = []  # Those that are in the slice.
    touched_code: list[str] = []
    with_symbols: list[str] = []  # Of `touched_code`.
    added_files: list[str] = []
    other_files: list[str] = []
    leaked_term_coverage: float | None = None
    leaked_term_coverage_claims: float | None = None


class Versions:
    """The pages of a repository at each commit. What stays the same is made into pages once."""

    def __init__(self, export: Export, project: str, max_chars: int, *, symbols: bool) -> None:
        self._export, self._project, self._max_chars = export, project, max_chars
        self._code = code_pages(project) if symbols else None
        self._cut: dict[tuple[str, str], list[Page]] = {}

    def at(self, commit: str) -> tuple[list[Page], list[Page]]:
        """Those of its documents, and those of its code."""
        tree, docs = self._export.at(commit), []
        # The slice must not know which documents the request went on to change.
        for document in slice_of(tree, manual_of(tree), self._max_chars):
            if (key := (document.name, document.text)) not in self._cut:
                self._cut[key] = passage_pages(document, self._project)
            docs += self._cut[key]
        return docs, list(self._code.of(tree)) if self._code else []


class Replay:
    """All requests share one base. Each step first makes it hold what predates this request."""

    def __init__(self, request: MergedRequest, touched: ChangedFiles, base: RepositoryBase) -> None:
        self.request, self.base = request, base
        self._touched = touched
        self._earlier: list[Page] = []
        self.discussion = Document.of(f"request {slug(request.id)}", request.discussion)
        self.found = Replayed(id=request.id, title=request.title, base=request.base)

    def measure_docs_alone(self, versions: Versions) -> None:
        found, touched = self.found, self._touched
        docs, code = versions.at(self.request.base)
        self._earlier = [*docs, *code]
        self.base.base.hold(docs)
        found.selected_docs_alone, found.term_coverage_docs_alone = self.ask()

        known = {page.source for page in docs}
        listed = {page.source for page in code if len(page.symbols) > 1}
        found.touched_docs = [name for name in touched.existing if name in known]
        found.touched_code = [name for name in touched.existing if is_code(name)]
        found.with_symbols = [name for name in found.touched_code if name in listed]
        found.other_files = [n for n in touched.existing if not (n in known or is_code(n))]
        found.added_files = touched.added

    def measure(self, control: str | None) -> None:
        """After `measure_docs_alone`. `control` is another request's title."""
        found = self.found
        self.rewind()
        found.selected, found.term_coverage = self.ask()
        if control:
            _, found.term_coverage_by_chance = self.ask(control)
        self.base.cut(self.discussion)
        _, found.leaked_term_coverage = self.ask()

    def rewind(self) -> None:
        self.base.base.hold(self._earlier)

    def ask(self, task: str | None = None) -> tuple[list[str], float | None]:
        """The sources that a task, by default the title, selects, and their term coverage."""
        [pages] = self.base.selected([task or self.request.title])
        sources = list(dict.fromkeys(page.source or "" for page in pages))
        return sources, _coverage(self.request.vocabulary, pages)


def _coverage(vocabulary: set[str], pages: Sequence[Page]) -> float | None:
    texts = (f"{page.body}\n{page.quote or ''}" for page in pages)
    held = {stem for text in texts for stem in stems(text)}
    return len(vocabulary & held) / len(vocabulary) if vocabulary else None


def hit_rate(replayed: Sequence[Replayed]) -> Metric:
    hits = sum(bool(each.selected_docs_alone) for each in replayed)
    note = "titles that select any page"
    return Metric.share("hit_rate_docs_alone", hits, len(replayed), bar=LEAST_HIT_RATE, note=note)


def predating(replayed: Sequence[Replayed], symbols_off: str | None) -> list[Metric]:
    on_docs = [each for each in replayed if each.touched_docs]
    return [
        _mean(
            "term_coverage",
            (each.term_coverage for each in replayed),
            "from knowledge that predates the request",
        ),
        _mean("term_coverage_docs_alone", (each.term_coverage_docs_alone for each in replayed)),
        _mean(
            "term_coverage_by_chance",
            (each.term_coverage_by_chance for each in replayed),
            "from the pages for another request's title",
        ),
        hit_rate(replayed),
        Metric.share(
            "touched_doc_selected",
            sum(bool({*each.touched_docs} & {*each.selected_docs_alone}) for each in on_docs),
            len(on_docs),
            note="of the requests that change a document",
        ),
        *([switched_off("symbols", symbols_off)] if symbols_off else _of_symbols(replayed)),
        Metric(
            name="added_files",
            value=sum(len(each.added_files) for each in replayed),
            note="which nothing earlier can cover",
        ),
        Metric(
            name="other_files",
            value=sum(len(each.other_files) for each in replayed),
            note="touched, and neither code nor in the slice",
        ),
    ]


def _of_symbols(replayed: Sequence[Replayed]) -> list[Metric]:
    on_code = [each for each in replayed if each.touched_code]
    return [
        Metric.share(
            "symbol_coverage",
            sum(len(each.with_symbols) for each in on_code),
            sum(len(each.touched_code) for each in on_code),
            note="of the touched files of code that existed",
        ),
        Metric.share(
            "touched_code_selected",
            sum(bool({*each.touched_code} & {*each.selected}) for each in on_code),
            len(on_code),
            note="of the requests that change code",
        ),
    ]


def leaked(replayed: Sequence[Replayed]) -> Metric:
    return _mean("leaked_term_coverage", (each.leaked_term_coverage for each in replayed), _LEAKED)


def leaked_by_claims(replayed: Sequence[Replayed]) -> Metric:
    coverages = (each.leaked_term_coverage_claims for each in replayed)
    return _mean("leaked_term_coverage_claims", coverages, f"{_LEAKED}, as a model's claims")


def _mean(name: str, values: Iterable[float | None], note: str = "") -> Metric:
    measured = [value for value in values if value is not None]
    return Metric(name=name, value=fmean(measured) if measured else None, note=note)
