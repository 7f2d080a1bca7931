"""Which models a suite's programs are observed on."""

from functools import cache, cached_property

from assay.core.encoding import shorten
from assay.core.errors import InputError
from assay.core.files.scalars import as_text
from assay.evals.cases.case import TargetTemplate
from assay.evals.suite import LoadedSuite, ProgramHistory
from assay.evals.targets.base import OutsideTarget, Target
from assay.evals.targets.observed import ObservedTarget
from assay.runtime.session import Session


class ProgramModels:
    """`chosen` are those of `--model`."""

    def __init__(self, suite: LoadedSuite, chosen: tuple[str, ...], session: Session) -> None:
        self._suite, self._session = suite, session
        self._tell_once = cache(session.observer.notice)
        # A format that completes its suites has applied them itself, and a skill's program
        # takes the place of a model.
        self._chosen = () if suite.complete or suite.rules.skill else chosen

    def observed(
        self, written: TargetTemplate, program: Target
    ) -> tuple[Target, tuple[str | None, ...]]:
        """The target to run, and the model of each of its jobs."""
        assert isinstance(program, OutsideTarget)
        kind, own = str(program.__struct_config__.tag), written.written.get("model")
        models = self._chosen or ((own,) if own else ())
        if not models and kind in ("python", "command"):
            self._tell_of_idle_model(written)
        if not (models or self._history):
            return program, (None,)
        if kind not in ("python", "command"):
            return self._unreached(program, models, f"an `{kind}` target calls its own server")
        if program.is_local:
            why = "a callable runs in this process, whose clients are already made"
            advice = "Name it as {python: file.py:function}"
            if own:
                raise (written.place / "model").error(f"No model can reach it: {why}. {advice}.")
            return self._unreached(program, models, f"{why}. {advice}")
        if history := self._history:
            if not history.models:
                why = "its answers were recorded without one, and it does not run"
                return self._unreached(program, models, why)
            if not (models := models or (() if history.has_unobserved else history.models)):
                return program, (None,)
        try:
            for model in models:
                self._session.models.get(model, None if self._chosen else written.folder.path)
        except InputError as error:
            raise (error if self._chosen else (written.place / "model").error(str(error))) from None
        program.require_ready(written.place)
        rules = self._suite.rules
        rules.observed = tuple(dict.fromkeys((*rules.observed, *models)))
        if not own:
            rules.models = list(models)
        return ObservedTarget(program, shorten(as_text(written.written[kind]), 80)), models

    def _tell_of_idle_model(self, written: TargetTemplate) -> None:
        defaults = self._suite.defaults
        if defaults.models and defaults.target is written:
            self._tell_once(
                f"{self._suite.rules.name}: `model` beside a target is not used. Put it under "
                "`target` to lead the program's calls to it."
            )

    def _unreached(
        self, program: Target, models: tuple[str, ...], why: str
    ) -> tuple[Target, tuple[None]]:
        suite = self._suite
        warning = f"{suite.rules.name}: --model did not reach the target: {why}."
        if models and warning not in suite.warnings:
            suite.warnings.append(warning)
            self._session.observer.notice(warning)
        return program, (None,)

    @cached_property
    def _history(self) -> ProgramHistory | None:
        """A replay or a regrade runs programs the way that they were run then."""
        if self._suite.rules.tape != "replay":
            return self._suite.program_history
        from assay.evals.tapes.recording import path_for
        from assay.models.tapes.recording import Player

        tape = Player(path_for(self._session, self._suite.rules))
        if tape.observed_models or tape.has_targets_answers:
            return ProgramHistory(tape.observed_models, tape.has_targets_answers)
        return None
