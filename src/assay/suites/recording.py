"""A suite's tape: `tapes/NAME.jsonl` beside the suite's file."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from assay.ledger.records import SuiteRules
from assay.models.tapes import FOLDER, Label
from assay.models.taping import Deck, Recorder, open_deck
from assay.observer import Observer
from assay.suites.results import RunResult


def tape_path(suite_file: Path) -> Path:
    return suite_file.parent / FOLDER / f"{suite_file.stem or suite_file.resolve().name}.jsonl"


def open_decks(suites: Iterable[SuiteRules], observer: Observer) -> dict[str, Deck]:
    decks = {s.name: open_deck(tape_path(Path(s.path)), s.tape) for s in suites if s.tape}
    for deck in decks.values():
        if deck.replays and deck.path.exists():
            observer.notice(f"Replaying {deck.path}. No model is called.")
    return decks


def save_recordings(decks: dict[str, Deck], result: RunResult, observer: Observer) -> None:
    """A run of some cases, or of another model, leaves the tape's other samples as they were."""

    def keep(rules: SuiteRules, label: Label) -> bool:
        return rules.partial or (bool(label.model) and label.model not in result.record.models)

    for name, deck in decks.items():
        suite = result.summary.suites[name]
        if isinstance(deck, Recorder) and deck.save(
            result.name, passed=suite.outcome == "pass", keep=partial(keep, suite.rules)
        ):
            observer.notice(f"Recorded {deck.path}.")
