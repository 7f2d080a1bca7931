"""From a promptfoo config to a suite."""

import os
from functools import partial
from pathlib import Path

from msgspec import structs

from assay.core.config import Config
from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.files.writing import real_path
from assay.evals.cases.case import Case, ModelChoice
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.cases.making import CaseMaker
from assay.evals.formats.promptfoo.cases.prompts import read_prompts
from assay.evals.formats.promptfoo.cases.tests import (
    Sourced,
    read_scenarios,
    read_test,
    read_tests,
)
from assay.evals.formats.promptfoo.code.scripts import end_reading
from assay.evals.formats.promptfoo.config.format import Evaluation, PromptfooConfig, read
from assay.evals.formats.promptfoo.config.javascript import stringify
from assay.evals.formats.promptfoo.config.nunjucks import words_in_tags
from assay.evals.formats.promptfoo.config.remarks import gathering, going_on, refuse
from assay.evals.formats.promptfoo.config.sources import (
    DATA_SUFFIXES,
    dereferenced,
    inlined,
    listed,
    read_data,
)
from assay.evals.formats.promptfoo.providers.names import ProviderNames
from assay.evals.formats.promptfoo.providers.reading import read_providers
from assay.evals.suite import LoadedSuite, Pace
from assay.ledger.records import SuiteRules
from assay.models.settings import UNSET, Settings


def load_config(path: Path, project: Path) -> LoadedSuite:
    """The rest is read once the run's models are known, since they decide what is supported."""
    if path.suffix.lower() not in DATA_SUFFIXES:
        raise InputError(f"{path}: Assay reads a promptfoo config as YAML or JSON, not as code.")
    folder, rules = (
        Folder(path.parent, project),
        SuiteRules(name=_name_of(path, project), path=str(path)),
    )
    return LoadedSuite(
        rules, Case(place=Place(path)), (), folder.files, complete=partial(_complete, folder)
    )


def _complete(
    folder: Folder, suite: LoadedSuite, models: tuple[str, ...], judge: str | None, own: Config
) -> None:
    try:
        with gathering() as remarks:
            _read(folder, suite, models, judge, own)
    finally:
        end_reading()
    suite.warnings = remarks.warnings()


def _read(
    folder: Folder, suite: LoadedSuite, models: tuple[str, ...], judge: str | None, own: Config
) -> None:
    place = suite.defaults.place
    document = dereferenced(read_data(place.path, folder), place, folder)
    config = read(document, PromptfooConfig, place)
    options = config.evaluate_options | config.command_line_options
    key = "commandLineOptions" if config.command_line_options else "evaluateOptions"
    evaluation = read(options, Evaluation, place / key)
    env = {name: as_text(value) for name, value in config.env.items()}
    key = "targets" if config.targets else "providers"
    providers = read_providers(config.targets or config.providers, env, place / key, folder)
    if not (config.targets or config.providers or models):
        refuse(place.error("This config has no `providers`. Add one, or pass --model."))
    provider_names = ProviderNames(providers, models, own)
    prompts = read_prompts(config.prompts, place / "prompts", folder)
    default_test = read_test({}, place, folder)
    with going_on():
        default_test = read_test(
            *inlined(config.default_test or {}, place / "defaultTest", folder), folder
        )
    if evaluation.grader:
        grader = Sourced(evaluation.grader, place / "commandLineOptions" / "grader", folder)
        default_test.options["provider"] = grader
    templates = [stringify(default_test.test.assertions), *(p.template for p in prompts)]
    names = sorted({*default_test.variables}.union(*map(words_in_tags, templates)))
    has_other_tests = config.scenarios or (isinstance(document, dict) and document.get("redteam"))
    tests = read_tests(
        config.tests or ([] if has_other_tests else [{}]), names, place / "tests", folder
    )
    with going_on():
        tests += read_scenarios(config.scenarios, names, place / "scenarios", folder)
    answerers = provider_names.answerers
    suite.defaults = Case(
        place=place,
        models=ModelChoice(tuple(a.name for a in answerers if not a.program), place / key),
        repeats=evaluation.repeat,
        settings=Settings(timeout=evaluation.timeout_ms / 1000) if evaluation.timeout_ms else UNSET,
    )
    maker = CaseMaker(
        defaults=suite.defaults,
        default_test=default_test,
        prompts={prompt.name if len(prompts) > 1 else "": prompt for prompt in prompts},
        provider_names=provider_names,
        env=env,
        templates=config.assertion_templates,
        judge_is_given=bool(judge),
        names_used=set(names),
    )
    suite.cases = cases = list(maker.cases(tests))
    suite.aliases = provider_names.aliases
    # Prompts are rendered already, so nothing else can tell which variables they used.
    suite.defaults = structs.replace(
        suite.defaults, variables={n: None for c in cases for n in c.variables}
    )
    suite.rules.prompts = [*dict.fromkeys(n for case in cases for n in case.prompts or () if n)]
    delays = [evaluation.delay, *(a.providers[0].delay for a in answerers if not a.replaces_as)]
    suite.pace = Pace(1 if any(delays) else evaluation.max_concurrency, max(delays) / 1000)
    inputs = {real_path(path) for path in (place.path, *folder.files)}
    for written, here in listed(config.output_path, place / "outputPath"):
        if (path := real_path(Path(written))) in inputs:
            refuse(here.error(f"`outputPath` would overwrite {written}, which this config reads."))
        suite.outputs.append(path)


def _name_of(path: Path, project: Path) -> str:
    """With its folder, as most configs have the same file name and no key to give another."""
    within = Path(os.path.relpath(path.resolve(), project.resolve())).with_suffix("")
    return "/".join(part for part in within.parts if part != "..")
