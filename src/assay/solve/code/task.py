"""A task of one step: a Python file, accepted when all the user's tests pass."""

import ast
import re
import textwrap
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assay.core.config import Config
from assay.core.errors import InputError
from assay.core.files.text import read_text
from assay.models.budget import THINKING_MAX_TOKENS
from assay.models.settings import Settings
from assay.runtime.loop import Rejected
from assay.runtime.sandbox.base import Sandbox
from assay.runtime.sandbox.opening import open_sandbox
from assay.solve.code.running import CANARY, run_tests
from assay.solve.code.user_tests import UserTests
from assay.solve.task import Evidence, State

MAX_SPEC_BYTES = 2**20
_INSTRUCTIONS = (
    "You write Python. Reply with the whole file in one ```python block. "
    "Add no tests and no examples."
)
_BLOCK = re.compile(
    r"^( *)(`{3,})[\w+-]*[ \t]*\n(.*?)(?:^\1\2[ \t]*$|\Z)", re.DOTALL | re.MULTILINE
)
_DEFINITION = re.compile(r"^(?:async def|def|class) ", re.MULTILINE)
_MOST_FAILURES_SHOWN = 3
_SPECIAL_METHOD = re.compile(r"(?<!init)(?<!name)(?<!main)(?<!future)__(?!init|name|main|future)")
_MATCHERS = frozenset({"ANY", "_ANY", "Mock", "MagicMock", "NonCallableMagicMock", "approx"})
_SLOWER_WHEN_WATCHED = 5


class BadSyntax(Rejected):
    kind = "syntax"


class FailedTests(Rejected):
    kind = "tests"


@dataclass(frozen=True, kw_only=True)
class CodeTask:
    spec: str
    tests: UserTests
    expected: list[str]  # The test functions that must pass, each as often as it must run.
    canaries: list[str]  # Our own tests, which must fail.
    sandbox: Sandbox
    seconds: float
    settings: Settings  # A `max_tokens` here is final: a cut reply gets no more.

    @property
    def file(self) -> str:
        return f"{self.tests.module}.py"

    def inputs(self) -> dict[str, bytes]:
        return {"the specification": self.spec.encode(), **self.tests.content}

    def pending(self, state: State) -> list[str]:
        return [self.file]

    def evidence(self, step: str, state: State) -> Evidence:
        names = f" It must define: {', '.join(self.tests.names)}." if self.tests.names else ""
        return Evidence(
            f"{self.spec.strip()}\n\nWrite {self.file}.{names}",
            _INSTRUCTIONS,
            self.settings,
            token_ceiling=self.settings.max_tokens or THINKING_MAX_TOKENS,
        )

    def schema(self, step: str) -> None:
        """Code inside a JSON string has to be escaped, which small models do badly."""

    async def verify(self, step: str, proposal: Any, state: State) -> str:
        code = code_in(proposal)
        _refuse_bad_syntax(code, self.file)
        findings = await run_tests(self.sandbox, self.tests, code, self.seconds)
        if findings.error:
            raise FailedTests(f"The tests could not run to their end.\n{findings.error}")
        outcomes = {name: why for name, why in findings.outcomes.items() if CANARY not in name}
        failed = [f"{name}\n{why}" for name, why in outcomes.items() if why]
        missing = Counter(self.expected) - Counter(map(_function_of, outcomes))
        failed += [f"{name}\nIt did not run." for name in missing.elements()]
        if failed:
            count = f"{len(failed)} of {len(outcomes) + missing.total()} tests failed."
            raise FailedTests("\n\n".join([count, *failed[:_MOST_FAILURES_SHOWN]]))
        if not all(map(findings.outcomes.get, self.canaries)):
            raise FailedTests("The code altered the test runner: a test that must fail did not.")
        await self._refuse_shams(code)
        return code

    async def _refuse_shams(self, code: str) -> None:
        """In a run of its own, since trying objects out is slow and may change them."""
        if matcher := _matcher_in(code):
            raise FailedTests(f"It uses `{matcher}` from a test library. Return real values.")
        if _SPECIAL_METHOD.search(code):
            seconds = self.seconds * _SLOWER_WHEN_WATCHED
            findings = await run_tests(self.sandbox, self.tests, code, seconds, watch=True)
            if findings.sham:
                raise FailedTests(f"{findings.sham}, so the tests prove nothing. Compare truly.")
            if findings.error:
                raise FailedTests(f"The tests could not run to their end.\n{findings.error}")

    def result(self, state: State) -> dict[str, Any]:
        return {"file": self.file, "code": state[self.file], "tests_passed": self.expected}


async def open_code_task(
    spec: Path, tests: UserTests, config: Config, seconds: float, max_tokens: int | None
) -> CodeTask:
    """Lists the tests with a stand-in for the file, so that no proposal has a say in the list."""
    if not (text := read_text(spec, MAX_SPEC_BYTES)).strip():
        raise InputError(f"{spec} is empty. Say in it what the code must do.")
    sandbox = await open_sandbox(config)
    listed = await run_tests(sandbox, tests, None, seconds)
    if listed.needs_pytest:
        tests = tests.under_pytest()
        listed = await run_tests(sandbox, tests, None, seconds)
    if listed.error:
        raise InputError(
            f"The tests cannot be loaded:\n{listed.error}\n"
            "They see only themselves, installed packages and what --include adds."
        )
    for name, why in listed.outcomes.items():
        if why:
            raise InputError(f"{name}: {why}")
    expected = [_function_of(name) for name in listed.outcomes if CANARY not in name]
    if not expected:
        raise InputError("No test was found that would run, so nothing could be verified.")
    return CodeTask(
        spec=text,
        tests=tests,
        expected=expected,
        canaries=[name for name in listed.outcomes if CANARY in name],
        sandbox=sandbox,
        seconds=seconds,
        settings=Settings(max_tokens=max_tokens),
    )


def _matcher_in(code: str) -> str | None:
    """An object that test libraries make to be equal to many things, outside the code's tests."""
    with warnings.catch_warnings(action="ignore"):
        statements = ast.parse(code).body
    nodes = [
        node
        for statement in statements
        if not getattr(statement, "name", "").lower().startswith("test")
        for node in ast.walk(statement)
    ]
    names = {getattr(node, key, None) for node in nodes for key in ("name", "attr", "id", "module")}
    has_library = any({"mock", "pytest"} & {*name.split(".")} for name in names if name)
    return min(_MATCHERS & names, default=None) if has_library else None


def _function_of(test: str) -> str:
    """Without the ids of its parameters, which may come from the proposal's own objects."""
    file, colons, name = test.partition("::")
    return file + colons + name.partition("[")[0]


def code_in(reply: str) -> str:
    """The first fenced block that defines something, or else the first, or else the reply."""
    reply = reply.replace("\r\n", "\n")
    if _compiles(reply):  # Fences within bare code are part of it.
        return f"{reply.rstrip()}\n"
    blocks = [textwrap.dedent(found[3]) for found in _BLOCK.finditer(reply)] or [reply]
    return f"{next(filter(_DEFINITION.search, blocks), blocks[0]).rstrip()}\n"


def _compiles(code: str) -> bool:
    try:
        _refuse_bad_syntax(code, "")
    except BadSyntax:
        return False
    return True


def _refuse_bad_syntax(code: str, file: str) -> None:
    """Compiling runs none of it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, file, "exec", dont_inherit=True)
    except SyntaxError as error:
        line = error.lineno or 1
        text = "".join(code.split("\n")[line - 1 : line]).strip()
        raise BadSyntax(f"SyntaxError on line {line}: {error.msg}\n{text}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise BadSyntax(f"SyntaxError: {error}") from None
