"""`--check-only`: the inputs and the server, with nothing solved."""

from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from assay.core.errors import MODEL_CAUSES, CallError, Cause, ExitCode, ended_by, worst_of
from assay.core.fingerprints import Pins
from assay.models.effort import EffortControl, effort_control
from assay.models.model import Model
from assay.models.records import Fault, Message, Request
from assay.models.settings import Settings
from assay.runtime.session import Journaled, Session
from assay.solve.checkpoint import Tally, has_job, open_checkpoint
from assay.solve.options import Options
from assay.solve.pins import Inputs
from assay.solve.runtime import models_of, terms_of
from assay.solve.steps import checked_schema
from assay.solve.task import Task

_GREETING = Request((Message("user", "Hello."),), Settings(max_tokens=1))


class ModelCheck(Struct, frozen=True, kw_only=True):
    reference: str
    identity: str | None = None
    effort: EffortControl | None = None
    cause: Cause | None = None
    detail: str = ""


class Preflight(Struct, frozen=True):
    inputs: Pins
    so_far: Tally
    models: list[ModelCheck]

    @property
    def exit_code(self) -> ExitCode:
        return worst_of(ended_by(m.cause, had_begun=False) for m in self.models if m.cause)

    def document(self) -> dict[str, Any]:
        return {
            "status": "error" if self.exit_code else "checked",
            **structs.asdict(self.so_far),
            "inputs": self.inputs,
            "models": self.models,
        }


async def check(
    session: Session, task: Task, model: Model, folder: Path, options: Options
) -> Preflight:
    """Raises InputError for whatever would refuse the job. It starts none."""
    terms, so_far = terms_of(task, Inputs(task), options), Tally()
    if has_job(folder):
        with open_checkpoint(folder, terms) as checkpoint:
            so_far = checkpoint.job.tally
    for step in task.pending({}):
        task.evidence(step, {})
        checked_schema(task, step)
    tried = [Journaled(session, each, "check") for each in models_of(session, model, options)]
    models = [await _check_model(each) for each in tried]
    return Preflight(terms.inputs, so_far, models)


async def _check_model(model: Model) -> ModelCheck:
    reference = model.spec.reference
    try:
        identity = (await model.probe()).identity
        effort = await effort_control(model, by_trial=True)
        if effort.differs is None:  # Perhaps because the model does not answer at all.
            result = await model.ask(_GREETING)
            if isinstance(result, Fault) and result.cause not in MODEL_CAUSES:
                raise CallError(result.cause, result.detail)
    except CallError as error:
        return ModelCheck(reference=reference, cause=error.cause, detail=error.detail)
    return ModelCheck(reference=reference, identity=identity, effort=effort)
