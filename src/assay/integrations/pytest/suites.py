"""A suite or skill as a pytest file, with a test for each case, prompt and model."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from msgspec import structs

from assay.core.errors import AssayError
from assay.core.views.text import one_line, printable
from assay.evals.cases.case import Case
from assay.evals.formats.discovery import load_suites
from assay.evals.running.plan import Plan
from assay.integrations.pytest.batch import Batch, Wanted, run_batch
from assay.integrations.pytest.options import in_pytests_words, read_flags
from assay.integrations.pytest.verdicts import Key, budget_key
from assay.runtime.session import Session

_batch = pytest.StashKey[Batch]()


class _Planned(NamedTuple):
    position: int
    key: Key
    words: tuple[str, ...]  # For -k.


class SuiteFile(pytest.File):
    planned = 0

    def collect(self) -> Iterator[pytest.Item]:
        try:
            yield from self._items()
        except AssayError as error:
            raise self.CollectError(in_pytests_words(str(error))) from None

    def _items(self) -> Iterator[pytest.Item]:
        setup, selection = read_flags(self.config)
        [suite] = load_suites([self.path], setup.config.root)
        quarantined: list[str] = []

        def noted(cases: Iterable[Case]) -> Iterator[Case]:
            for case in cases:
                if case.tier == "quarantined":
                    quarantined.append(case.id)
                yield case

        # Planning finds every mistake in the suite, and contacts nothing.
        suites = [structs.replace(suite, cases=noted(suite.cases))]
        with closing(Plan(suites, selection, Session(setup))) as plan:
            jobs = sorted(
                _Planned(position, job.key, (job.tier, *job.tags))
                for turn in plan.turns
                for position, _, job in plan.jobs_of(turn)
            )
        self.planned = len(jobs)
        variants = Counter((case, prompt) for _, (_, case, _, prompt), _ in jobs)
        for _, key, words in jobs:
            _, case, model, prompt = key
            parts = [part for part in (prompt, variants[case, prompt] > 1 and model) if part]
            yield self._item(f"{case}[{'-'.join(parts)}]" if parts else str(case), key, words)
        if jobs and (suite.rules.max_tokens or suite.rules.max_calls):
            yield self._item("(budget)", budget_key(suite.rules.name), ())
        for case in quarantined if suite.rules.quarantined else ():
            item = self._item(case, None, ("quarantined",))
            item.add_marker(pytest.mark.skip("quarantined; --assay-include-quarantined runs it"))
            yield item

    def _item(self, name: str, key: Key | None, words: tuple[str, ...]) -> "CaseItem":
        item = CaseItem.from_parent(self, name=one_line(name).replace("::", ":"), key=key)
        item.add_marker("assay")
        item.extra_keyword_matches.update(words)
        return item


class CaseItem(pytest.Item):
    def __init__(self, *, key: Key | None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.key = key

    def runtest(self) -> None:
        assert self.key
        if _batch not in self.session.stash:
            self.session.stash[_batch] = run_batch(self.config, _wanted(self.session.items))
        verdict = self.session.stash[_batch].verdict(self.key)
        message = printable(verdict.message)
        if verdict.outcome == "fail":
            pytest.fail(message, pytrace=False)
        if verdict.outcome == "xfail":
            pytest.xfail(message)
        if verdict.outcome == "skip":
            raise pytest.skip.Exception(message, _use_item_location=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _wanted(items: Iterable[pytest.Item]) -> Wanted:
    """What is left after -k, -m, --lf and the like."""
    chosen: dict[SuiteFile, set[Key]] = {}
    for item in items:
        if isinstance(item, CaseItem) and isinstance(item.parent, SuiteFile) and item.key:
            if item.get_closest_marker("skip"):
                continue
            keys = chosen.setdefault(item.parent, set())
            if item.key != budget_key(item.key[0]):
                keys.add(item.key)
    # A budget that is selected without any case is that of the whole suite.
    return {
        file.path: keys if 0 < len(keys) < file.planned else None for file, keys in chosen.items()
    }
