"""Finding each case's baseline, after its row has moved or its model or prompt was replaced."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import structs

from assay.evals.comparison.pairing import DISPLACED, CaseName, CaseTracker, nearest, with_content
from assay.ledger.database import Ledger
from assay.ledger.queries import CaseKey
from assay.ledger.records import CaseContent, CaseRecord
from assay.ledger.tables import CASES
from assay.watch.state import WATCHED, ModelSource, Watched


def carry_over(ledger: Ledger, cases: Sequence[CaseRecord], source: ModelSource) -> None:
    """Store the baselines that these cases have under the keys that the cases have now."""
    suites = {case.suite for case in cases}
    columns: dict[CaseName, list[CaseRecord]] = defaultdict(list)
    for case in cases:
        columns[case.suite, case.id].append(case)
    with ledger.transaction():
        stored = {w.key: w for w in WATCHED.all(ledger) if w.suite in suites}
        known = [_completed(ledger, watched) for watched in stored.values()]
        tracks = CaseTracker()
        before, now = tracks.follow(known), tracks.follow(cases)
        names = {track: name for name, track in now.items()}
        by_case: dict[CaseName, list[Watched]] = defaultdict(list)
        for watched in known:
            name = names.get(before[watched.suite, watched.id])
            if name is None and watched.content and (watched.suite, watched.id) in now:
                # Another case has its number. This one was deleted, or only not selected.
                name = watched.suite, f"{DISPLACED}{watched.id} ({watched.content.sent[:6]})"
            by_case[name or (watched.suite, watched.id)].append(watched)
        wanted: dict[CaseKey, Watched] = {}
        for name, olds in by_case.items():
            for watched in _succession(olds, columns[name], source) if name in now else olds:
                watched.id = name[1]
                wanted[watched.key] = watched
        for key in stored.keys() - wanted.keys():
            WATCHED.forget(ledger, key)
        for key, watched in wanted.items():
            if watched != stored.get(key):
                WATCHED.put(ledger, key, watched)


def _completed(ledger: Ledger, watched: Watched) -> Watched:
    """A copy, with what was not stored before the ledger's format 3."""
    watched = structs.replace(watched)
    if watched.content is None and watched.id[:1].isdigit():
        watched.content = _last_content(ledger, watched)
    if (basis := watched.basis) and basis.model_digest and not basis.model:
        watched.basis = structs.replace(basis, model=watched.model)
    if (green := watched.last_green) and green.basis.model_digest and not green.basis.model:
        basis = structs.replace(green.basis, model=watched.model)
        watched.last_green = structs.replace(green, basis=basis)
    return watched


def _last_content(ledger: Ledger, watched: Watched) -> CaseContent | None:
    clause = (
        "INDEXED BY cases_history WHERE suite = ? AND id = ? AND model IS ? AND prompt IS ? "
        "AND run IN (SELECT number FROM runs WHERE command = 'watch') "
        "AND coalesce(json_extract(content, '$[0]'), '') = '' ORDER BY run DESC"
    )
    last = ledger.first(CASES, clause, *watched.key)
    return with_content(ledger, [last])[0].content if last else None


def _succession(
    olds: list[Watched], news: list[CaseRecord], source: ModelSource
) -> Iterator[Watched]:
    """A model or prompt that took another's place in the suite takes over its baseline.

    A model that `--model` names has its own, since another watcher may still run the old one.
    """
    by_column = {(old.model, old.prompt): old for old in olds}
    present = {(new.model, new.prompt) for new in news}
    models = {new.model for new in news}
    replaced = [
        old
        for column, old in by_column.items()
        if column not in present
        and source in old.chosen_by
        and (source == "suite" or old.model in models)
    ]
    succeeded = []
    for new in news:
        watched = by_column.pop((new.model, new.prompt), None)
        candidates = [
            old
            for old in nearest(replaced, new)
            if old.standing.baseline and (source == "suite" or old.model == new.model)
        ]
        if candidates and not (watched and source in watched.chosen_by):
            succeeded += candidates
            chosen_by = watched.chosen_by if watched else set()
            # Where several went at once, a fall is one below them all.
            watched = copy.deepcopy(min(candidates, key=_baseline_rate))
            watched.model, watched.prompt, watched.chosen_by = new.model, new.prompt, chosen_by
        if watched:
            watched.content, watched.chosen_by = new.content, watched.chosen_by | {source}
            yield watched
    for old in by_column.values():
        if old in replaced:
            old.chosen_by = old.chosen_by - {source}
        if old.chosen_by or not any(old is other for other in succeeded):
            yield old


def _baseline_rate(watched: Watched) -> float:
    baseline = watched.standing.baseline
    return baseline.passed / baseline.trials if baseline else 0
