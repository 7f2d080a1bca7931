"""The figures of `eval pr`. Those from knowledge that predates the requests come first."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from assay.evals.results.metrics import Metric
from assay.qualify.pr.replay import Replayed
from assay.qualify.repository.base import switched_off

LEAST_HIT_RATE = 0.5

_LEAKED = "LEAKED: after ingesting the request's own discussion"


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
