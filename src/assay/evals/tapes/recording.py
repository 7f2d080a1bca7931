"""A suite's tape: `tapes/NAME.jsonl` beside the suite's file."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from urllib.parse import quote

from assay.core.errors import InputError
from assay.evals.results.run import StoredRun
from assay.ledger.records import SuiteRules
from assay.models.tapes.files import FOLDER, Label
from assay.models.tapes.recording import Recorder, open_tape
from assay.runtime.session import Session


def tape_path(suite_file: Path) -> Path:
    return suite_file.parent / FOLDER / f"{suite_file.stem or suite_file.resolve().name}.jsonl"


def path_for(session: Session, suite: SuiteRules) -> Path:
    named = session.config.root / FOLDER / f"{quote(suite.name, safe=' ')}.jsonl"
    return tape_path(Path(suite.path)) if suite.path else named


def open_tapes(session: Session, suites: Iterable[SuiteRules]) -> None:
    for suite in suites:
        if suite.tape:
            session.tapes[suite.name] = open_tape(path_for(session, suite), suite.tape)
    owners: dict[Path, str] = {}
    for name, tape in session.tapes.items():
        if (owner := owners.setdefault(tape.path, name)) != name:
            raise InputError(f"{owner} and {name} would share {tape.path}. Rename one's file.")
        if tape.replays and tape.path.exists():
            session.observer.notice(f"Replaying {tape.path}. No model is called.")


def save_recordings(session: Session, result: StoredRun) -> None:
    """A run of some cases, or of another model, leaves the tape's other samples as they were."""

    def keep(rules: SuiteRules, label: Label) -> bool:
        return rules.partial or (bool(label.model) and label.model not in result.record.models)

    for name, tape in session.tapes.items():
        suite = result.summary.suites[name]
        if not isinstance(tape, Recorder):
            continue
        if suite.met_an_outage or tape.met_an_outage:
            session.observer.notice(
                f"{tape.path} is left as it was, since a server was unreachable or gave no answer."
            )
        elif tape.save(
            result.name, passed=suite.outcome == "pass", keep=partial(keep, suite.rules)
        ):
            session.observer.notice(f"Recorded {tape.path}.")
