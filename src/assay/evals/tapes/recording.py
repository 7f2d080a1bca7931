"""A suite's tape: `tapes/NAME.jsonl` beside the suite's file."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.evals.results.run import RunResult
from assay.ledger.records import SuiteRules
from assay.models.tapes.files import FOLDER, Label
from assay.models.tapes.recording import Deck, Recorder, open_deck


def tape_path(suite_file: Path) -> Path:
    return suite_file.parent / FOLDER / f"{suite_file.stem or suite_file.resolve().name}.jsonl"


def open_decks(suites: Iterable[SuiteRules], observer: Observer) -> dict[str, Deck]:
    decks = {s.name: open_deck(tape_path(Path(s.path)), s.tape) for s in suites if s.tape}
    owners: dict[Path, str] = {}
    for name, deck in decks.items():
        if (owner := owners.setdefault(deck.path, name)) != name:
            raise InputError(f"{owner} and {name} would share {deck.path}. Rename one's file.")
        if deck.replays and deck.path.exists():
            observer.notice(f"Replaying {deck.path}. No model is called.")
    return decks


def save_recordings(decks: dict[str, Deck], result: RunResult, observer: Observer) -> None:
    """A run of some cases, or of another model, leaves the tape's other samples as they were."""

    def keep(rules: SuiteRules, label: Label) -> bool:
        return rules.partial or (bool(label.model) and label.model not in result.record.models)

    for name, deck in decks.items():
        suite = result.summary.suites[name]
        if not isinstance(deck, Recorder):
            continue
        if suite.met_an_outage:
            observer.notice(f"{deck.path} is left as it was, since a server was unreachable.")
        elif deck.save(
            result.name, passed=suite.outcome == "pass", keep=partial(keep, suite.rules)
        ):
            observer.notice(f"Recorded {deck.path}.")
