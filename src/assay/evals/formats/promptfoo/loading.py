"""From a promptfoo config to a suite."""

import os
from pathlib import Path

from msgspec import structs

from assay.core.config import Config
from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.evals.cases.case import Case, ModelChoice
from assay.evals.cases.filling import is_expectation
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.cases import CaseMaker
from assay.evals.formats.promptfoo.format import Evaluation, PromptfooConfig, read, unsupported
from assay.evals.formats.promptfoo.javascript import stringify
from assay.evals.formats.promptfoo.nunjucks import words_in_tags
from assay.evals.formats.promptfoo.prompts import read_prompts
from assay.evals.formats.promptfoo.provider_names import ProviderNames
from assay.evals.formats.promptfoo.providers import read_providers
from assay.evals.formats.promptfoo.sources import DATA_SUFFIXES, inlined, read_data
from assay.evals.formats.promptfoo.tests import PlacedTest, read_test, read_tests
from assay.evals.suite import LoadedSuite
from assay.ledger.records import SuiteRules
from assay.models.references import resolve


def load_config(path: Path, project: Path) -> LoadedSuite:
    if path.suffix.lower() not in DATA_SUFFIXES:
        raise InputError(f"{path}: Assay reads a promptfoo config as YAML or JSON, not as code.")
    place, folder = Place(path), Folder(path.parent, project)
    config = read(read_data(path, folder), PromptfooConfig, place)
    evaluation = read(config.evaluate_options, Evaluation, place / "evaluateOptions")
    if config.sharing:
        raise unsupported("sharing", place / "sharing")
    if evaluation.cache:
        raise unsupported("cache", place / "evaluateOptions" / "cache")
    env = {name: as_text(value) for name, value in config.env.items()}
    provider_names = ProviderNames(
        read_providers(config.providers, env, place / "providers", folder), place
    )
    prompts = read_prompts(config.prompts, place / "prompts", folder)
    default_test = read_test(
        *inlined(config.default_test or {}, place / "defaultTest", folder), folder
    )
    templates = [stringify(default_test.test.assertions), *(p.template for p in prompts)]
    names = {*default_test.variables}.union(*map(words_in_tags, templates))
    tests = list(read_tests(config.tests or [{}], sorted(names), place / "tests", folder))
    if not default_test.test.assertions:
        _refuse_unused_expectations(tests, names)
    defaults = Case(
        place=place,
        models=ModelChoice(tuple(provider_names.tested), place / "providers"),
        settings=provider_names.settings,
        repeats=evaluation.repeat,
    )
    maker = CaseMaker(
        defaults=defaults,
        default_test=default_test,
        prompts={prompt.name if len(prompts) > 1 else "": prompt for prompt in prompts},
        provider_names=provider_names,
        env=env,
        templates=config.assertion_templates,
    )
    cases = list(maker.cases(tests))  # Now, since a test may add its judge to the aliases.
    rules = SuiteRules(
        name=_name_of(path, project), path=str(path), prompts=list(filter(None, maker.prompts))
    )

    def complete(suite: LoadedSuite, models: tuple[str, ...], _: object, own: Config) -> None:
        for reference in models:
            known = own.with_aliases(provider_names.aliases, place)
            provider_names.require_settings_kept(resolve(reference, known))
        if models:
            chosen = ModelChoice(models, place)
            suite.defaults = structs.replace(defaults, models=chosen)
            suite.cases = [structs.replace(case, models=chosen) for case in cases]

    return LoadedSuite(
        rules,
        defaults,
        cases,
        folder.files,
        provider_names.aliases,
        complete=complete,
    )


def _refuse_unused_expectations(tests: list[PlacedTest], names: set[str]) -> None:
    """Under a header that lost its underscores, every answer would pass."""
    for test in tests:
        for name in () if test.test.assertions else test.variables.keys() - names:
            if is_expectation(name):
                raise test.place.error(
                    f"Nothing uses {name!r}, and this test has no assertion. Name the column "
                    "__expected, with two underscores, or add an assertion."
                )


def _name_of(path: Path, project: Path) -> str:
    """With its folder, as most configs have the same file name and no key to give another."""
    within = Path(os.path.relpath(path.resolve(), project.resolve())).with_suffix("")
    return "/".join(part for part in within.parts if part != "..")
