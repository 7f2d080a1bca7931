"""From a test to its cases. They are rendered here, since Assay's own templates differ."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from assay.core.encoding import shorten
from assay.core.errors import InputError, likely_meant
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.templates.rendering import is_template
from assay.evals.cases.case import Case, ModelChoice
from assay.evals.cases.prompts import History, MessageTemplate
from assay.evals.formats.promptfoo.assertions import AssertionReader
from assay.evals.formats.promptfoo.environment import Environment
from assay.evals.formats.promptfoo.format import CaseOptions, read, unsupported
from assay.evals.formats.promptfoo.nunjucks import UNDEFINED, Scope
from assay.evals.formats.promptfoo.prompts import Prompt, chat_in, render_prompt
from assay.evals.formats.promptfoo.provider_names import ProviderNames
from assay.evals.formats.promptfoo.providers import read_provider
from assay.evals.formats.promptfoo.sources import listed
from assay.evals.formats.promptfoo.tests import PlacedTest
from assay.evals.formats.promptfoo.variables import Variables, combinations
from assay.models.records import Message


@dataclass(kw_only=True)
class CaseMaker:
    defaults: Case
    default_test: PlacedTest
    prompts: Mapping[str, Prompt]  # A lone prompt's name is empty.
    provider_names: ProviderNames
    env: dict[str, str]
    templates: dict[str, Any]
    _ids: Counter[str] = field(default_factory=Counter)

    def cases(self, tests: list[PlacedTest]) -> Iterator[Case]:
        # A variable that only some tests have is empty in the rest. One that none has is a mistake.
        blanks: Scope = {name: UNDEFINED for test in tests for name in test.variables}
        blanks["env"] = Environment(self.env)
        described = Counter(as_text(test.test.description) for test in tests)
        for number, test in enumerate(tests, 1):
            options = self._options(test)
            written = {
                name: (value, owner)
                for owner in (self.default_test, test)
                for name, value in owner.variables.items()
            }
            chosen = combinations(written, test.place, expand=not options.disable_var_expansion)
            description = as_text(test.test.description)
            name = shorten(description, 100) or str(number)
            numbered = not description or described[description] > 1 or len(chosen) > 1
            for index, variables in enumerate(chosen, 1):
                case_id = self._free(f"{name}.{index}" if len(chosen) > 1 else name)
                try:
                    case = self._case(test, options, variables, blanks | variables.values)
                except InputError as error:
                    raise InputError(f"{error} (For the test at {test.place}.)") from None
                yield structs.replace(case, id=case_id, numbered=numbered)

    def _free(self, name: str) -> str:
        self._ids[name] += 1
        return name if self._ids[name] == 1 else self._free(f"{name} #{self._ids[name]}")

    def _options(self, test: PlacedTest) -> CaseOptions:
        merged: dict[str, Any] = {}
        for owner in (self.default_test, test):
            read(owner.test.options, CaseOptions, owner.place / "options")
            merged |= {key: value for key, value in owner.test.options.items() if value != ""}
        return read(merged, CaseOptions, test.place / "options")

    def _case(
        self, test: PlacedTest, options: CaseOptions, variables: Variables, scope: Scope
    ) -> Case:
        own, default = test.test, self.default_test.test
        prompts = {name: (p.name, p.id) for name, p in self.prompts.items()}
        texts = {
            name: render_prompt(
                options.prefix + p.template + options.suffix, scope, variables.from_data, p.place
            )
            for name in _chosen(own.prompts or default.prompts, prompts, test.place / "prompts")
            for p in [self.prompts[name]]
        }
        providers = {name: (p.label, p.id) for name, p in self.provider_names.tested.items()}
        models = _chosen(own.providers or default.providers, providers, test.place / "providers")
        metadata = default.metadata | own.metadata
        about = {"vars": variables.values, "description": own.description, "metadata": metadata}
        reader = AssertionReader(
            scope=scope,
            context={"vars": variables.values, "test": about},
            from_data=variables.from_data,
            prompts=texts,
            templates=self.templates,
            place=self.defaults.place,
            folder=self.default_test.folder,
        )
        owners = (test,) if options.disable_default_asserts else (self.default_test, test)
        assertions = [
            (item, place, owner.folder)
            for owner in owners
            for item, place in listed(owner.test.assertions, owner.place / "assert")
        ]
        threshold = default.threshold if own.threshold is None else own.threshold
        literals: dict[str, Any] = {}
        return structs.replace(
            self.defaults,
            place=test.place,
            models=ModelChoice(tuple(models), test.place),
            tags=_tags(metadata),
            repeats=options.repeat or self.defaults.repeats,
            prompts={
                name or None: self._lines(text, self.prompts[name].place, models, literals)
                for name, text in texts.items()
            },
            variables=literals,
            checks=reader.read(assertions, threshold),
            judge=self._judge(reader.graders, options, test),
        )

    def _lines(
        self, text: str, place: Place, models: list[str], literals: dict[str, Any]
    ) -> tuple[MessageTemplate | History, ...]:
        chat = chat_in(text, place)
        for provider in (self.provider_names.tested[name] for name in models):
            if chat and not provider.takes_messages:
                advice = "With it, promptfoo sends a chat prompt as JSON text. Write ollama:chat:."
                raise unsupported(provider.id, provider.place, advice)
        if chat and any(message.tool_calls or message.answers for message in chat):
            name = f"chat_{len(literals)}"
            literals[name] = [message.as_json() for message in chat]
            return (History("{{ " + name + " }}", place),)
        lines = []
        for message in chat or (Message("user", text),):
            content = message.content
            if is_template(content):  # As a variable's value, it is not rendered a second time.
                name = f"text_{len(literals)}"
                literals[name], content = content, "{{ " + name + " }}"
            lines.append(MessageTemplate(message.role, content, place))
        return tuple(lines)

    def _judge(
        self, graders: list[tuple[Any, Place]], options: CaseOptions, test: PlacedTest
    ) -> str | None:
        owner = test if "provider" in test.test.options else self.default_test
        usual = (options.provider, owner.place / "options" / "provider")
        judges = {
            self.provider_names.judge(read_provider(item, self.env, place, owner.folder))
            if item
            else None
            for item, place in (grader if grader[0] else usual for grader in graders)
        }
        if len(judges) > 1:
            raise test.place.error("Assay grades a test with one judge. Name one `provider`.")
        return judges.pop() if judges else None


def _chosen(wanted: list[str] | None, names: dict[str, tuple[str, str]], place: Place) -> list[str]:
    """The keys of `names` whose label or id is wanted: whole, up to a colon, or up to a `*`."""
    if wanted is None:
        return list(names)
    found: set[str] = set()
    for word in wanted:
        start = word[:-1] if word.endswith("*") else f"{word}:"
        fitting = {k for k, own in names.items() if any(f"{n}:".startswith(start) for n in own)}
        if not fitting:
            known = [name for own in names.values() for name in own if name]
            raise place.error(f"Nothing is named {word!r}. {likely_meant(word, known)}")
        found |= fitting
    return [name for name in names if name in found]


def _tags(metadata: dict[str, Any]) -> tuple[str, ...]:
    return tuple(
        f"{key}={as_text(item)}"
        for key, value in metadata.items()
        for item in (value if isinstance(value, list) else [value])
    )
