"""Which cases of two runs are the same case.

One with an id of its own is known by that. One without is known by its content, and failing that
by its place among the others, so that neither sorting a file nor editing a row loses its history.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Generic, NamedTuple, Protocol, TypeVar

from msgspec import structs

from assay.evals.cases.content import digest_without_id
from assay.ledger.database import Ledger
from assay.ledger.queries import CaseKey, cases_of, samples_of
from assay.ledger.records import CaseContent, CaseRecord

CaseName = tuple[str, str]  # Suite and id.
Track = tuple[str, int]  # Suite, and a number that a case keeps from run to run.

DISPLACED = "was "  # Starts the id of a case whose number another has taken. It has no place.

# The parts of their content that two cases must share, from the surest sign to the weakest.
_LIKENESSES = (
    ("own", "sent", "grading"),
    ("sent", "grading"),
    ("own", "sent"),
    ("own", "grading"),
    ("own",),
    ("sent",),
)


class Keyed(Protocol):
    @property
    def suite(self) -> str: ...
    @property
    def id(self) -> str: ...
    @property
    def model(self) -> str | None: ...
    @property
    def prompt(self) -> str | None: ...
    @property
    def content(self) -> CaseContent | None: ...


class Digested(Keyed, Protocol):
    @property
    def request_digest(self) -> str: ...
    @property
    def grading_digest(self) -> str: ...


K = TypeVar("K", bound=Keyed)


class Pairable(NamedTuple):
    """As little of a job or a record as pairing needs."""

    suite: str
    id: str
    model: str | None
    prompt: str | None
    content: CaseContent | None

    @classmethod
    def of(cls, case: Keyed) -> "Pairable":
        return cls(case.suite, case.id, case.model, case.prompt, case.content)


def same_request(old: Digested, new: Digested) -> bool:
    """A target is given the row's number among its variables, which is no change of request."""
    if old.request_digest == new.request_digest:
        return True
    if old.content and new.content and old.id != new.id:
        return old.content.request == new.content.request
    return False


def same_grading(old: Digested, new: Digested) -> bool:
    """So is a Python check."""
    if old.grading_digest == new.grading_digest:
        return True
    if old.content and new.content and old.id != new.id:
        return old.content.grading == new.content.grading
    return False


def with_content(ledger: Ledger, cases: Iterable[CaseRecord]) -> list[CaseRecord]:
    """What a target was sent before the ledger's format 3 is known only to the samples."""
    found = list(cases)
    for case in found:
        if case.content and not case.content.sent:
            requests = [sample.request for sample in samples_of(ledger, case) if sample.request]
            sent = digest_without_id(requests[0], case.id) if requests else ""
            case.content = structs.replace(case.content, sent=sent)
    return found


class CaseTracker:
    """Follows cases from run to run. Each is held against the last that was seen of it."""

    def __init__(self) -> None:
        self._seen: dict[str, list[Pairable]] = defaultdict(list)
        self._seen_whole: set[str] = set()

    def follow(self, cases: Iterable[Keyed], partial: Container[str] = ()) -> dict[CaseName, Track]:
        """The track of each case of one run, which had only some cases of the `partial` suites."""
        by_suite: dict[str, dict[str, Pairable]] = defaultdict(dict)
        for case in sorted(cases, key=lambda case: (case.prompt or "", case.model or "")):
            if case.id not in by_suite[case.suite]:
                by_suite[case.suite][case.id] = Pairable.of(case)
        tracks = {}
        for suite, by_id in by_suite.items():
            seen, entries = self._seen[suite], list(by_id.values())
            if suite not in partial:
                self._seen_whole.add(suite)
            partners = _Matching(seen, entries, suite in self._seen_whole).partners
            for index, entry in enumerate(entries):
                number = partners.get(index, len(seen))
                seen[number : number + 1] = [entry]
                tracks[suite, entry.id] = suite, number
        return tracks


class _Matching:
    """One suite's cases, by their indexes. Each step pairs some of those that are left."""

    def __init__(self, old: Sequence[Pairable], new: Sequence[Pairable], has_whole: bool) -> None:
        self._old, self._new = old, new
        self.partners: dict[int, int] = {}  # From new to old.
        by_id = {entry.id: index for index, entry in enumerate(old)}
        for index, entry in enumerate(new):
            twin = by_id.get(entry.id)
            if twin is None:
                continue
            if not (entry.content and old[twin].content) or entry.content == old[twin].content:
                self.partners[index] = twin
        if len(self.partners) == len(new):
            return
        self._old_rows, self._new_rows = _numbered(old), _numbered(new)
        for parts in _LIKENESSES:
            self._by(lambda entry: _likeness(entry, parts, entry.id))  # noqa: B023
            self._by(lambda entry: _likeness(entry, parts))  # noqa: B023
        if has_whole:
            self._by_place()
        else:  # Two subsets have other neighbours, and may hold quite different rows.
            self._by(lambda entry: entry.id)

    def _left(self) -> tuple[list[int], list[int]]:
        taken = set(self.partners.values())
        return (
            [index for index in self._old_rows if index not in taken],
            [index for index in self._new_rows if index not in self.partners],
        )

    def _by(self, key: Callable[[Pairable], Hashable]) -> None:
        olds, news = self._left()
        waiting = defaultdict(list)
        for index in reversed(olds):
            waiting[key(self._old[index])].append(index)
        waiting.pop(None, None)
        for index in news:
            if alike := waiting.get(key(self._new[index])):
                self.partners[index] = alike.pop()

    def _by_place(self) -> None:
        """An edited row lies between the same neighbours, even if rows above it came or went."""
        self._old_rows = [i for i in self._old_rows if not self._old[i].id.startswith(DISPLACED)]
        anchors = [self.partners[index] for index in self._new_rows if index in self.partners]
        taken = set(anchors)
        old_anchors = {index: index for index in self._old_rows if index in taken}
        old_gaps = dict(_gaps(self._old_rows, old_anchors))
        for neighbours, news in list(_gaps(self._new_rows, self.partners)):
            if len(olds := old_gaps.get(neighbours, [])) == len(news):
                self.partners.update(zip(news, olds, strict=True))
        if [index for index in anchors if index in old_anchors] == list(old_anchors):
            self._by(lambda entry: entry.id)
            return
        # The rows were sorted too. Checks that no other row has are then a better sign than place.
        uses = Counter(entry.content.grading for entry in self._old if entry.content)
        unique = {grading for grading, count in uses.items() if count == 1}
        self._by(lambda e: e.content.grading if e.content and e.content.grading in unique else None)
        self._by(lambda entry: entry.id)
        olds, news = self._left()
        if len(olds) == len(news):
            self.partners.update(zip(news, olds, strict=True))


def _numbered(entries: Sequence[Pairable]) -> list[int]:
    """Those with no id of their own, in the order of their rows."""
    numbered = (index for index, entry in enumerate(entries) if entry.content)
    return sorted(numbered, key=lambda index: (len(entries[index].id), entries[index].id))


def _likeness(entry: Pairable, parts: tuple[str, ...], *more: str) -> Hashable:
    digests = [getattr(entry.content, part) for part in parts]
    return (*digests, *more) if all(digests) else None


def _gaps(rows: list[int], anchors: dict[int, int]) -> Iterator[tuple[Hashable, list[int]]]:
    """Each stretch of unpaired rows, by the paired rows on either side of it."""
    stretches = [list(stretch) for _, stretch in groupby(rows, anchors.__contains__)]
    for at, stretch in enumerate(stretches):
        if stretch[0] not in anchors:
            above = anchors[stretches[at - 1][-1]] if at else None
            below = anchors[stretches[at + 1][0]] if at + 1 < len(stretches) else None
            yield (above, below), stretch


class Pairing(Generic[K]):
    """A case meets itself under the same model and prompt, or else under the only other."""

    def __init__(
        self, a: Sequence[CaseRecord], b: Sequence[K], partial: Container[str] = ()
    ) -> None:
        """Of the `partial` suites, neither side has all cases."""
        self.pairs: list[tuple[CaseRecord, K]] = []
        self.only_in_a = 0
        self.only_in_b: list[K] = []
        self.ambiguous = 0  # Cases of B that A has under several other models or prompts.
        tracks = CaseTracker()
        of_a, of_b = tracks.follow(a, partial), tracks.follow(b, partial)
        cases: dict[Track, tuple[list[CaseRecord], list[K]]] = {}
        for new in b:
            cases.setdefault(of_b[new.suite, new.id], ([], []))[1].append(new)
        for old in a:
            cases.setdefault(of_a[old.suite, old.id], ([], []))[0].append(old)
        for olds, news in cases.values():
            pairs = list(self._match(olds, news))
            self.only_in_a += len(olds) - len({old.position for old, _ in pairs})
            self.pairs += pairs

    def _match(self, olds: list[CaseRecord], news: list[K]) -> Iterator[tuple[CaseRecord, K]]:
        left = {(old.model, old.prompt): old for old in olds}
        exact = [left.pop((new.model, new.prompt), None) for new in news]
        for new, twin in zip(news, exact, strict=True):
            candidates = [twin] if twin else nearest(list(left.values()), new)
            if len(candidates) == 1:
                yield candidates[0], new
            elif candidates:
                self.ambiguous += 1
            else:
                self.only_in_b.append(new)


def nearest(others: list[K], case: Keyed) -> list[K]:
    """Of a case's results under other models or prompts, those that differ in only one, if any."""
    return [o for o in others if o.model == case.model or o.prompt == case.prompt] or others


def earlier_results(
    ledger: Ledger, cases: Iterable[Keyed], runs: Iterable[int], *, live_only: bool = False
) -> dict[CaseKey, CaseRecord]:
    """Each case's result under the same model and prompt, from the first of `runs` that has one.

    The case may have been edited since: see `same_request` and `same_grading`.
    """
    entries, tracks = [Pairable.of(case) for case in cases], CaseTracker()
    now = tracks.follow(entries)
    wanted = {(now[e.suite, e.id], e.model, e.prompt): e[:4] for e in entries}
    suites = {entry.suite for entry in entries}
    found = {}
    for run in runs:
        stored = with_content(ledger, (c for c in cases_of(ledger, run) if c.suite in suites))
        then = tracks.follow(stored)
        for old in stored:
            track = (then[old.suite, old.id], old.model, old.prompt)
            if track in wanted and (old.source == "live" or not live_only):
                found[wanted.pop(track)] = old
        if not wanted:
            break
    return found
