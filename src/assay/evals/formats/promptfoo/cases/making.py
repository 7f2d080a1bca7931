"""From a test to its cases. They are rendered here, since Assay's own templates differ."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec import structs

from assay.core.encoding import shorten
from assay.core.errors import likely_meant
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.templates.rendering import is_template
from assay.evals.cases.case import Case, ModelChoice
from assay.evals.cases.filling import is_expectation
from assay.evals.cases.prompts import History, MessageTemplate
from assay.evals.cases.tools import Tools
from assay.evals.checks.base import Check
from assay.evals.formats.promptfoo.assertions.checks import Ungraded, Weighted
from assay.evals.formats.promptfoo.assertions.outputs import Transformed
from assay.evals.formats.promptfoo.assertions.reading import AssertionReader
from assay.evals.formats.promptfoo.cases import conversation
from assay.evals.formats.promptfoo.cases.chats import is_chat, messages_in
from assay.evals.formats.promptfoo.cases.prompts import Prompt, render_prompt
from assay.evals.formats.promptfoo.cases.tests import PlacedTest, Sourced
from assay.evals.formats.promptfoo.cases.variables import Variables, combinations, transformed
from assay.evals.formats.promptfoo.code.scripts import read_transform
from assay.evals.formats.promptfoo.config.environment import Environment
from assay.evals.formats.promptfoo.config.format import OPTIONS, CaseOptions, read, unsupported
from assay.evals.formats.promptfoo.config.nunjucks import UNDEFINED, Scope, words_in_tags
from assay.evals.formats.promptfoo.config.remarks import going_on, notice
from assay.evals.formats.promptfoo.providers import programs
from assay.evals.formats.promptfoo.providers.names import Answerer, ProviderNames
from assay.evals.formats.promptfoo.providers.reading import read_provider
from assay.evals.formats.promptfoo.providers.settings import Asking
from assay.evals.targets.base import Target
from assay.models.records import Message
from assay.models.settings import read_settings

_GRADER_ROLES = {"text", "embedding", "classification", "moderation"}
_MET_BY_ANY_TOPIC = ("not-", "latency", "cost", "finish-reason")


class _Row(NamedTuple):
    """A test with one combination of its variables."""

    id: str
    test: PlacedTest  # With what it inherits.
    options: CaseOptions
    variables: Variables
    scope: Scope


@dataclass(kw_only=True)
class CaseMaker:
    defaults: Case
    default_test: PlacedTest
    prompts: Mapping[str, Prompt]  # A lone prompt's name is empty.
    provider_names: ProviderNames
    env: dict[str, str]
    templates: dict[str, Any]
    judge_is_given: bool
    names_used: set[str]  # By the prompts and `defaultTest`.
    _ids: Counter[str] = field(default_factory=Counter)
    _steps: dict[object, list[conversation.ConversationTest]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def cases(self, tests: list[PlacedTest]) -> Iterator[Case]:
        """One for each test, prompt and provider."""
        # A variable that only some tests have is empty in the rest. One that none has is a gap.
        blanks: Scope = {name: UNDEFINED for test in tests for name in test.variables}
        blanks |= {"env": Environment(self.env), conversation.NAME: []}
        described = Counter(as_text(test.test.description) for test in tests)
        for number, own in enumerate(tests, 1):
            with going_on(own.place):
                test, options = self._inherited(own)
                written = test.variables
                if options.transform_vars:
                    written = transformed(written, test.options["transformVars"])
                chosen = combinations(
                    written, blanks["env"], test.place, expand=not options.disable_var_expansion
                )
                description = as_text(test.test.description)
                name = shorten(description, 100) or str(number)
                numbered = not description or described[description] > 1 or len(chosen) > 1
                for index, variables in enumerate(chosen, 1):
                    case_id = self._free(f"{name}.{index}" if len(chosen) > 1 else name)
                    row = _Row(case_id, test, options, variables, blanks | variables.values)
                    for case in self._cases_of(row):
                        yield structs.replace(case, id=case_id, numbered=numbered)

    def _free(self, name: str) -> str:
        self._ids[name] += 1
        return name if self._ids[name] == 1 else self._free(f"{name} #{self._ids[name]}")

    def _inherited(self, test: PlacedTest) -> tuple[PlacedTest, CaseOptions]:
        default, own = self.default_test, test.test
        merged = default.options | test.options
        owner = test if test.options else default
        written = {key: item.value for key, item in merged.items() if key in OPTIONS}
        options = read(written, CaseOptions, owner.place / "options")
        own = structs.replace(
            own,
            metadata=default.test.metadata | own.metadata,
            threshold=default.test.threshold if own.threshold is None else own.threshold,
            prompts=own.prompts or default.test.prompts,
            providers=own.providers or default.test.providers,
            provider=own.provider or default.test.provider,
        )
        assertions = (
            [] if options.disable_default_asserts else default.assertions
        ) + test.assertions
        folder = test.folder if test.test.provider else default.folder
        variables = default.variables | test.variables
        return PlacedTest(own, variables, merged, assertions, test.place, folder), options

    def _cases_of(self, row: _Row) -> Iterator[Case]:
        test, place = row.test.test, row.test.place
        known = {name: (prompt.name, prompt.id) for name, prompt in self.prompts.items()}
        wanted = _chosen(test.prompts, known, place / "prompts")
        answerers, cases = self._answerers(row.test), []
        for order, answerer in enumerate(answerers):
            own = None if answerer.replaces_as else answerer.providers[0].prompts
            allowed = (
                _chosen(own, known, answerer.providers[0].place / "prompts") if own else wanted
            )
            names = {self._prompt_name(n, answerer): n for n in wanted if n in allowed}
            filled = {key: self._fill(row, self.prompts[n], answerer) for key, n in names.items()}
            texts = {key: text for key, (_, text) in filled.items()}
            for key, (prompt, _) in filled.items():
                with going_on(place):
                    case = self._case(row, answerer, key, prompt, texts)
                    cases.append((wanted.index(names[key]), order, case))
        is_compared = any(p.kind == "select-best" for *_, c in cases[:1] for p in _parts(c))
        if is_compared and len(wanted) * len(answerers) < 2:
            raise place.error("`select-best` needs two answers. Add a prompt, or a second --model.")
        return (case for *_, case in sorted(cases, key=lambda entry: entry[:2]))

    def _answerers(self, test: PlacedTest) -> list[Answerer]:
        names = self.provider_names
        if test.test.provider_output is not None:
            return names.answerers[:1]
        if names.replaced:
            return names.answerers
        if test.test.provider:
            place = test.place / "provider"
            return [
                names.of_one_test(read_provider(test.test.provider, self.env, place, test.folder))
            ]
        known = {a.name: (a.providers[0].label, a.providers[0].id) for a in names.answerers}
        chosen = _chosen(test.test.providers, known, test.place / "providers")
        return [answerer for answerer in names.answerers if answerer.name in chosen]

    def _prompt_name(self, name: str, answerer: Answerer) -> str:
        """A program is no model, so among several providers its name goes with the prompt's."""
        if answerer.program and len(self.provider_names.answerers) > 1:
            return " / ".join(filter(None, (answerer.name, name)))
        return name

    def _fill(self, row: _Row, prompt: Prompt, answerer: Answerer) -> tuple[Prompt, str]:
        """The prompt as it is for this test, and its text."""
        template, config, gaps = prompt.template, prompt.config, set[str]()
        text = "?"  # What a mistake leaves, so that its assertions are read too.
        if answerer.program:  # It may read the variables alone, under promptfoo's usual prompt.
            row = row._replace(scope={"prompt": UNDEFINED} | row.scope)
        with going_on(row.test.place):
            if prompt.script:
                template, config = prompt.call(row.variables, _identity(answerer))
            template = row.options.prefix + template + row.options.suffix
            text = render_prompt(template, row.scope, row.variables.from_data, prompt.place, gaps)
        for name in sorted(gaps):
            advice = likely_meant(name, row.variables.values) if row.variables.values else ""
            said = f"No test defines {name!r}, so the prompt has nothing in its place. {advice}"
            notice(said.strip(), prompt.place)
        return structs.replace(prompt, template=template, config=config, gaps=frozenset(gaps)), text

    def _case(
        self, row: _Row, answerer: Answerer, key: str, prompt: Prompt, texts: dict[str, str]
    ) -> Case:
        test, text, asking = row.test, texts[key], Asking()
        overrides = {k: item.value for k, item in test.options.items() if k not in OPTIONS}
        with going_on(test.place):
            asking = self.provider_names.asking(answerer, prompt.config | overrides, row.scope)
        about = {"vars": row.variables.values, "description": test.test.description}
        context = {"vars": row.variables.values, "test": about | {"metadata": test.test.metadata}}
        told = context | {"test": context["test"] | {"assert": _without_graders(test)}}
        reader = AssertionReader(
            scope=row.scope,
            context=told | ({"provider": _identity(answerer)} if answerer.program else {}),
            from_data=row.variables.from_data,
            prompt=text,
            prompts=texts,
            templates=self.templates,
            prices=asking.prices,
            place=self.defaults.place,
            folder=self.default_test.folder,
            test_place=test.place,
        )
        checks = _checks(reader, row, answerer, asking)
        target = self._target(row, answerer, key, prompt, text, context)
        is_program = target is not None and not target.uses_model
        variables = row.variables.stored()
        messages = (Message("user", text),) if is_program else _messages(text, prompt, answerer)
        is_empty = not is_program and not any(m.content.strip() or m.images for m in messages)
        if is_empty:
            notice("A test's prompt is empty, and is sent so.", test.place)
        has_hole = is_empty or (bool(prompt.gaps) and test.test.provider_output is None)
        if why := self._why_ungraded(row, reader.types, has_hole=has_hole):
            notice(f"{why} Such a test runs, but cannot pass.", test.place)
            checks += (Ungraded(why),)
        return structs.replace(
            self.defaults,
            place=test.place,
            models=ModelChoice(() if is_program else (answerer.name,), test.place),
            tags=_tags(test.test.metadata),
            repeats=row.options.repeat or self.defaults.repeats,
            settings=read_settings(asking.settings, test.place).over(self.defaults.settings),
            tools=Tools(asking.tools),
            prompts={key or None: _lines(messages, prompt.place, variables)},
            allows_empty_prompt=True,
            variables=variables,
            target=programs.as_template(target, test.place, test.folder) if target else None,
            checks=checks,
            judge=None if self.judge_is_given else self._judge(reader.graders, test),
        )

    def _why_ungraded(self, row: _Row, types: list[str], *, has_hole: bool) -> str | None:
        """Where promptfoo would pass nearly every answer, because of a likely slip."""
        unused = () if types else row.variables.values.keys() - self.names_used
        if name := min(filter(is_expectation, unused), default=None):
            return (
                f"Nothing uses {name!r}, and the test has no assertion. Name the column "
                "__expected, with two underscores, or add an assertion."
            )
        if has_hole and all(kind.startswith(_MET_BY_ANY_TOPIC) for kind in types):
            return (
                "The prompt is empty or lacks a variable, and no assertion says what the answer "
                "must hold. Fill in the prompt, or add such an assertion."
            )
        return None

    def _target(
        self,
        row: _Row,
        answerer: Answerer,
        key: str,
        prompt: Prompt,
        text: str,
        context: dict[str, Any],
    ) -> Target | None:
        if (output := row.test.test.provider_output) is not None:
            return programs.given(output)
        words = words_in_tags(prompt.template)
        converses = conversation.NAME in words and not row.options.disable_conversation_var
        if program := answerer.program:
            if converses:
                raise unsupported(conversation.NAME, prompt.place, "Only a model is given it.")
            about = {"prompt": {"raw": prompt.template, "label": prompt.name}}
            return programs.target_of(program, text, context | about, row.scope)
        if not converses:
            return None
        env = Environment(self.env)
        scope = dict.fromkeys(prompt.gaps, UNDEFINED) | row.scope | {"env": env.those_among(words)}
        steps = self._steps[
            answerer.name, key, as_text(row.test.test.metadata.get("conversationId"))
        ]
        steps.append(
            conversation.ConversationTest(
                row.id, prompt.template, scope, (*sorted(row.variables.from_data),)
            )
        )
        return conversation.Conversation(tuple(steps))

    def _judge(self, graders: list[tuple[Any, Place]], test: PlacedTest) -> str | None:
        usual = test.options.get("provider", Sourced(None, test.place, test.folder))
        judges: set[str | None] = set()
        for item, place in (grader if grader[0] else usual[:2] for grader in graders):
            if isinstance(item, dict) and item.keys() & _GRADER_ROLES:
                item = item.get("text")
            folder = self.default_test.folder
            provider = read_provider(item, self.env, place, folder) if item else None
            judges.add(self.provider_names.judge(provider) if provider else None)
        if len(judges) > 1:
            raise test.place.error("Assay grades a test with one judge. Pass --judge-model.")
        return judges.pop() if judges else None


def _identity(answerer: Answerer) -> dict[str, str]:
    """What code is told of the provider. A model goes by that of the one which it replaces."""
    provider = answerer.chief
    return {
        "id": provider.id if provider else answerer.name,
        "label": provider.label if provider else "",
    }


def _without_graders(test: PlacedTest) -> list[dict[str, Any]]:
    """Its assertions as code is told of them. A grader's settings may hold a key."""
    return [
        {key: value for key, value in item.items() if key not in ("provider", "assert")}
        for item, *_ in test.assertions
        if isinstance(item, dict)
    ]


def _parts(case: Case) -> list[Check]:
    return [
        part for check in case.checks if isinstance(check, Check) for part in check.with_parts()
    ]


def _checks(
    reader: AssertionReader, row: _Row, answerer: Answerer, asking: Asking
) -> tuple[Check, ...]:
    checks = reader.read(row.test.assertions, row.test.test.threshold)
    written = row.test.options.get("transform") or row.test.options.get("postprocess")
    scripts = (
        answerer.chief.transform if answerer.chief else None,
        written and read_transform(*written),
    )
    if any(scripts) or asking.tools:
        context = reader.transform_context if any(scripts) else {}
        # With no assertion, a transform that fails is still an error.
        inner = checks or ((Weighted((), (), None),) if any(scripts) else ())
        checks = tuple(Transformed(check, scripts, context, asking.one_function) for check in inner)
    return (*checks, *(check for check, _ in reader.comparisons))


def _messages(text: str, prompt: Prompt, answerer: Answerer) -> tuple[Message, ...]:
    if (
        not answerer.replaces_as
        and not answerer.providers[0].meaning.takes_messages
        and is_chat(text)
    ):
        advice = "With it, promptfoo sends a chat prompt as JSON text. Write ollama:chat:."
        raise unsupported(answerer.providers[0].id, answerer.providers[0].place, advice)
    return messages_in(text, prompt.place)


def _lines(
    messages: tuple[Message, ...], place: Place, variables: dict[str, Any]
) -> tuple[MessageTemplate | History, ...]:
    """What a template could not say, or would render a second time, goes in as a variable."""
    if any(m.tool_calls or m.answers or m.images or is_template(m.content) for m in messages):
        variables["_messages"] = list(messages)
        return (History("{{ _messages }}", place),)
    return tuple(MessageTemplate(message.role, message.content, place) for message in messages)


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
        if key != "conversationId" or not as_text(value).startswith("__scenario_")
        for item in (value if isinstance(value, list) else [value])
    )
