"""Finding the run that `--resume` continues, and refusing one that is no longer the same."""

from assay.core.encoding import to_json_text
from assay.core.errors import InputError
from assay.evals.targets.pins import changed_files, pin_files
from assay.ledger.facts import Facts
from assay.ledger.records import RunRecord
from assay.ledger.runs import runs_of
from assay.runtime.session import Session

_AFRESH = "Run without --resume to start afresh."
_BUILDS = Facts("target builds", dict[str, str])  # By run: what each `version_url` said.


def pin_surroundings(session: Session) -> None:
    """Note what the run's answers will rest on, and its plan does not hold."""
    if not session.record.is_resumable:
        return
    tapes = [tape.path for tape in session.tapes.values() if tape.replays]
    pin_files(session, {path.resolve(): "code" for path in tapes})
    if builds := session.services.versions:
        _BUILDS.put(session.ledger, session.name, builds)


def _without_files(run: RunRecord) -> list[str]:
    return [suite.name for suite in run.suites if not suite.path]


def run_to_resume(session: Session, wanted: RunRecord) -> RunRecord | None:
    """The latest run of the same files with the same options, if there is one."""
    runs = list(runs_of(session.ledger, wanted.command, to_json_text(wanted.paths)))
    runs = [run for run in runs if _without_files(run) == _without_files(wanted)]
    earlier = next((run for run in runs if run.options == wanted.options), None)
    if runs and not runs[0].finished and (earlier is None or earlier.finished):
        raise InputError(
            f"Cannot resume {runs[0].name}: it had the options "
            f"{to_json_text(runs[0].options)}, not {to_json_text(wanted.options)}. {_AFRESH}"
        )
    if earlier is None:
        return None
    if earlier.plan != wanted.plan:
        raise InputError(
            f"Cannot resume {earlier.name}: the suite has changed since it began. {_AFRESH}"
        )
    if changes := changed_files(session, earlier):
        raise InputError(f"Cannot resume {earlier.name}: since it began, {changes}. {_AFRESH}")
    for source, build in (_BUILDS.get(session.ledger, earlier.name) or {}).items():
        if (now := session.services.versions.get(source, build)) != build:
            raise InputError(
                f"Cannot resume {earlier.name}: its target reported the build {build}, and now "
                f"reports {now}. {_AFRESH}"
            )
    for reference, model in wanted.models.items():
        before = earlier.models.setdefault(reference, model)
        if before.identity != model.identity:
            raise InputError(
                f"Cannot resume {earlier.name}: the model {reference} has changed. Its digest was "
                f"{before.identity} and is now {model.identity}. {_AFRESH}"
            )
        if before.as_judge not in (None, model.as_judge):
            raise InputError(
                f"Cannot resume {earlier.name}: the settings of the judge {reference} have "
                f"changed. {_AFRESH}"
            )
        if not model.verified:
            session.observer.notice(
                f"The server of {reference} gives no digest, so a change of weights would not show."
            )
    return earlier
