"""`assay eval`: whether a model may write knowledge, and whether knowledge helps."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypedDict, Unpack

from assay.api.arguments import (
    Concurrency,
    PathLike,
    Texts,
    existing_folder,
    project_name,
    public,
    setup_of,
    several,
)
from assay.api.results import RunResult
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.core.threads import block_on
from assay.knowledge.store.base import KnowledgeBase
from assay.qualify.bases import require_if_named
from assay.qualify.behavior.evaluation import Behavior
from assay.qualify.behavior.fixtures import fixtures_to_run
from assay.qualify.evaluation import KnowledgeEval, append_entry, evaluate
from assay.qualify.golden.evaluation import Golden
from assay.qualify.golden.sources import read_sources, shipped_sources
from assay.qualify.pr.evaluation import PrOptions, PullRequests
from assay.qualify.real.evaluation import Real, RealOptions
from assay.qualify.stability.evaluation import Stability
from assay.qualify.stability.models import ComparedModels
from assay.runtime.privacy.projects import Privacy
from assay.runtime.session import reference_for

Characters = Annotated[int, range(1, 50_000_001)]
_MOST_REQUESTS = 200


class EvaluationFlags(TypedDict, total=False):
    """`record` also adds an entry to the knowledge base's log.md."""

    kb: PathLike | None
    allow_offline: bool
    observer: Observer | None
    yes: bool
    concurrency: Concurrency | None
    record: bool
    replay: bool


class _EvaluationRun:
    def __init__(self, arguments: Mapping[str, Any]) -> None:
        """`arguments` are all those of a public function, so that the log can repeat them."""
        self._own = dict(arguments)
        self._flags = self._own.pop("flags")
        setup = setup_of(self._flags, Path(kb) if (kb := self._flags.get("kb")) else None)
        self.base = KnowledgeBase(setup.config, setup.knowledge)
        self.setup = replace(setup, config=self.base.config)

    def of(self, evaluation: KnowledgeEval) -> RunResult:
        work = evaluate(evaluation, self.setup, bool(self._flags.get("allow_offline")))
        result = RunResult.of(block_on(work))
        result.details = evaluation.details()
        if self.setup.tape_mode == "record":
            append_entry(self.base, result, self._as_command(result))
        return result

    def _as_command(self, result: RunResult) -> str:
        """With the models that roles supplied, since roles change."""
        given: dict[str, Any] = {"kb": self.setup.knowledge, "record": True} | self._own
        words = ["assay", *result.record.command.split(), *map(str, given.pop("paths", ()))]
        named = [*filter(None, [given.pop("model")]), *several(given.pop("models", ()))]
        models = named or [m for m in result.record.models if m != given.get("judge_model")]
        given["models" if len(models) > 1 else "model"] = models
        for name, value in given.items():
            text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            if value:
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [text])]
        return shlex.join(words)


@public
def evaluate_golden(
    model: str | None = None,
    *,
    sources: PathLike | None = None,
    project: str | None = None,
    **flags: Unpack[EvaluationFlags],
) -> RunResult:
    """Try a model at extracting claims, and record the outcome in assay.lock."""
    run, project = _EvaluationRun(locals()), project_name(project)
    labelled = read_sources(Path(sources)) if sources else shipped_sources()
    privacy = Privacy(run.base.config)
    role = "local" if privacy.is_private(project) else privacy.project(project).extract
    return run.of(Golden(run.base, reference_for(run.base.config, model, role), labelled, project))


@public
def evaluate_behavior(
    *paths: PathLike,
    distractors: Annotated[int, range(100_001)] = 0,
    llm: bool = False,
    repeats: Annotated[int, range(1, 1001)] | None = None,
    model: str | None = None,
    **flags: Unpack[EvaluationFlags],
) -> RunResult:
    """Check that manifests deliver the right knowledge and, with `llm`, that it changes answers."""
    run = _EvaluationRun(locals())
    if (model or repeats) and not llm:
        raise InputError("--model and --repeats go with --llm.")
    require_if_named(run.base)
    evaluation = Behavior(
        run.base,
        fixtures_to_run(map(Path, paths), run.base.folder),
        distractors=distractors,
        reference=reference_for(run.base.config, model, "default") if llm else None,
        repeats=repeats or 3,
    )
    return run.of(evaluation)


@public
def evaluate_stability(
    *,
    skip_llm: bool = False,
    model: str | None = None,
    models: Texts = (),
    judge: bool = False,
    judge_model: str | None = None,
    model_chars: Characters = 2_000,
    **flags: Unpack[EvaluationFlags],
) -> RunResult:
    """Check that manifests, the index and extracted claims come out the same each time."""
    run, named = _EvaluationRun(locals()), [*filter(None, [model]), *several(models)]
    if models and len({*several(models)}) < 2:
        raise InputError("Name two or more different models, as in --models A,B.")
    if skip_llm and (named or judge or judge_model):
        raise InputError("--skip-llm calls no model. Leave it out, or the models and judge.")
    if judge and not (judge_model := judge_model or run.base.config.role("judge")):
        raise InputError("Pass --judge-model, or set `judge` under [roles] in assay.toml.")
    require_if_named(run.base)
    panel = None if skip_llm else ComparedModels.of(run.base.config, named, judge_model)
    return run.of(Stability(run.base, panel, model_chars))


@public
def evaluate_real(
    repo: PathLike,
    *,
    probes: PathLike | None = None,
    max_chars: Characters = 500_000,
    model_chars: Characters = 4_000,
    skip_llm: bool = False,
    model: str | None = None,
    **flags: Unpack[EvaluationFlags],
) -> RunResult:
    """Build a throwaway base from the docs of a folder, an archive or a git URL, and probe it."""
    run = _EvaluationRun(locals())
    if skip_llm and model:
        raise InputError("--skip-llm calls no model. Leave out one of it and --model.")
    options = RealOptions(
        repo=os.fspath(repo),
        probes=Path(probes) if probes else None,
        max_chars=max_chars,
        model_chars=model_chars,
        llm=not skip_llm,
        model=model,
    )
    return run.of(Real(run.base, options, run.setup.observer))


@public
def evaluate_pr(
    *,
    repo: str | None = None,
    from_git: PathLike | None = None,
    prs: Sequence[Annotated[int, range(10**9)]] = (),
    auto: Annotated[int, range(1, _MOST_REQUESTS + 1)] | None = None,
    max_chars: Characters = 500_000,
    model_chars: Characters = 1_000,
    llm: bool = False,
    model: str | None = None,
    **flags: Unpack[EvaluationFlags],
) -> RunResult:
    """Replay merged pull requests, by default the latest 10, against what was known before each."""
    run = _EvaluationRun(locals())
    if bool(repo) == bool(from_git):
        raise InputError("Name one repository: with --repo OWNER/NAME or --from-git PATH.")
    if prs and auto:
        raise InputError("Choose the requests in one way: with --prs N... or --auto N.")
    if len(prs) > _MOST_REQUESTS:
        raise InputError(f"--prs takes at most {_MOST_REQUESTS} numbers.")
    if model and not llm:
        raise InputError("--model goes with --llm.")
    options = PrOptions(
        repo=repo or existing_folder(from_git or ""),
        numbers=tuple(dict.fromkeys(prs)),
        auto=auto or 10,
        max_chars=max_chars,
        model_chars=model_chars,
        llm=llm,
        model=model,
    )
    return run.of(PullRequests(run.base, options, run.setup.observer))
