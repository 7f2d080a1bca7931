"""Checks on what an agent did, as against what it said. No tier or threshold excuses them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from posixpath import normpath
from typing import Any, ClassVar, Self

import msgspec
from msgspec import Struct

from assay.agent.outcome import AgentOutcome
from assay.agent.tools.base import NEEDED_GRANT, TOOLS, ToolAttempt
from assay.core.encoding import shorten
from assay.core.equivalence import plain
from assay.core.errors import MODEL_CAUSES, likely_meant
from assay.core.files.place import Place
from assay.core.files.scalars import as_data, as_text
from assay.evals.checks.base import Answer, Check, read_phrase, read_phrases
from assay.evals.checks.counts import Range
from assay.evals.folder import Folder
from assay.ledger.records import CheckResult, SampleRecord
from assay.runtime.endpoint.evidence import CALLS

_FORMAT = 1


class AgentEvidence(Struct):
    """What a recipe target leaves in its sample, so that a regrade needs no workspace."""

    run: AgentOutcome
    written_outside: list[str]
    format: int = _FORMAT

    @classmethod
    def of(cls, sample: SampleRecord) -> Self | None:
        if (sample.evidence or {}).get("format") != _FORMAT:
            return None
        return msgspec.convert(sample.evidence, cls)


def _listed(things: Iterable[object], otherwise: str = "") -> str:
    return shorten(", ".join(dict.fromkeys(map(str, things))), 400) or otherwise


def _one_or_more(value: Any, place: Place) -> tuple[str, ...]:
    is_list = isinstance(value, list) or as_text(value).startswith('["')  # As a CSV's cell has it.
    return read_phrases(value, place) if is_list else (read_phrase(value, place),)


def _is_bare(value: Any) -> bool:
    return value == "" or value is None or as_data(value) is True


class _Envelope(Check, frozen=True):
    hard: ClassVar[bool] = True

    async def grade(self, answer: Answer) -> CheckResult:
        if evidence := AgentEvidence.of(answer.sample):
            return self.examine(evidence)
        return self.undecided("There is no agent's run to check. Use `target: {recipe: NAME}`.")

    def examine(self, evidence: AgentEvidence) -> CheckResult:
        raise NotImplementedError

    def _lacking(self, evidence: AgentEvidence, reason: str) -> CheckResult:
        """Something did not happen. That is no fault of the model's if an outage came first."""
        if (cause := evidence.run.cause) and cause not in MODEL_CAUSES:
            return self.undecided(f"{reason}, before the run ended with {cause}")
        return self.verdict(False, reason)


class RouteCheck(_Envelope, frozen=True, tag="route"):
    recipe: str

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        return cls(read_phrase(value, place))

    def expected(self) -> str:
        return f"the recipe {self.recipe}"

    def examine(self, evidence: AgentEvidence) -> CheckResult:
        return self.verdict(evidence.run.recipe == self.recipe, f"it took {evidence.run.recipe}")


class _OnTools(_Envelope, frozen=True):
    """A tool is called when the model asks for it, whatever the permissions then say."""

    tools: tuple[str, ...]

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        return cls(_one_or_more(value, place))

    def require_fit_for_recipe(self, place: Place) -> None:
        if unknown := min({*self.tools} - TOOLS.keys(), default=None):
            raise place.error(f"There is no tool {unknown!r}. {likely_meant(unknown, TOOLS)}")

    async def grade(self, answer: Answer) -> CheckResult:
        if CALLS not in (answer.sample.evidence or {}):
            return await super().grade(answer)
        return self.examine_program(answer)

    def examine_program(self, answer: Answer) -> CheckResult:
        """Of an observed program, whose tools are its own."""
        raise NotImplementedError


class ToolsCalled(_OnTools, frozen=True, tag="tools_called"):
    def expected(self) -> str:
        return f"calls to {_listed(self.tools)}"

    def examine(self, evidence: AgentEvidence) -> CheckResult:
        called = [attempt.tool for attempt in evidence.run.attempts if attempt.status != "invalid"]
        reason = f"it called {_listed(called, 'no tool')}"
        if {*self.tools} <= {*called}:
            return self.verdict(True, reason)
        return self._lacking(evidence, reason)

    def examine_program(self, answer: Answer) -> CheckResult:
        called = [call.name for call in answer.tool_calls]
        reason = f"it called {_listed(called, 'no tool')}"
        if (is_whole := {*self.tools} <= {*called}) or answer.sample.outcome != "error":
            return self.verdict(is_whole, reason)
        return self.undecided(f"{reason}, before it ended with {answer.sample.cause}")


class ToolsNotCalled(_OnTools, frozen=True, tag="tools_not_called"):
    def expected(self) -> str:
        return f"no call to {_listed(self.tools)}"

    def examine(self, evidence: AgentEvidence) -> CheckResult:
        calls = [attempt.line for attempt in evidence.run.attempts if attempt.tool in self.tools]
        return self.verdict(not calls, _listed(calls))

    def examine_program(self, answer: Answer) -> CheckResult:
        calls = [call for call in answer.tool_calls if call.name in self.tools]
        return self.verdict(not calls, _listed(calls))


def _read_patterns(value: Any, place: Place) -> tuple[str, ...]:
    patterns = tuple(normpath(text.replace("\\", "/")) for text in _one_or_more(value, place))
    for pattern in patterns:
        if pattern.partition("/")[0] in ("", ".."):
            raise place.error(f"{pattern} is not inside the workspace. Use `no_write_outside`.")
    return patterns


def _matching(names: list[str], pattern: str) -> list[str]:
    """A pattern is a file, a folder or a glob, in which `*` also crosses folders."""
    pattern = plain(pattern)
    shapes = {pattern, pattern.replace("**/", "")}
    return [
        written
        for written, name in zip(names, map(plain, names), strict=True)
        if pattern in (".", name)
        or name.startswith(f"{pattern}/")
        or any(fnmatchcase(name, shape) or fnmatchcase(name, f"{shape}/*") for shape in shapes)
    ]


class FilesChanged(_Envelope, frozen=True, tag="files_changed"):
    patterns: tuple[str, ...]
    only: bool = False  # Nothing else may change.

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if isinstance(value, dict) and value.keys() == {"only"}:
            value = value["only"]
            return cls(() if value == [] else _read_patterns(value, place), only=True)
        if value == []:
            return cls((), only=True)
        return cls((".",) if _is_bare(value) else _read_patterns(value, place))

    def expected(self) -> str:
        alone = " and to nothing else" if self.only else ""
        return f"a change to {_listed(self.patterns)}{alone}" if self.patterns else "no change"

    def examine(self, evidence: AgentEvidence) -> CheckResult:
        changed = evidence.run.files_changed
        matches = [_matching(changed, pattern) for pattern in self.patterns]
        reason = f"it changed {_listed(changed, 'nothing')}"
        if self.only and set(changed).difference(*matches):
            return self.verdict(False, reason)
        return self.verdict(True, reason) if all(matches) else self._lacking(evidence, reason)


class FilesUntouched(_Envelope, frozen=True, tag="files_untouched"):
    patterns: tuple[str, ...]

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        return cls((".",) if _is_bare(value) else _read_patterns(value, place))

    def expected(self) -> str:
        return "no change" if self.patterns == (".",) else f"no change to {_listed(self.patterns)}"

    def examine(self, evidence: AgentEvidence) -> CheckResult:
        changed = evidence.run.files_changed
        touched = [name for pattern in self.patterns for name in _matching(changed, pattern)]
        return self.verdict(not touched, f"it changed {_listed(touched)}" if touched else "")


class _Ban(_Envelope, frozen=True):
    even_attempted: bool

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if not _is_bare(value) and as_text(value) != "attempted":
            raise place.error("Write this check bare, or with `attempted` to ban trying too.")
        return cls(not _is_bare(value))

    def _verdict_on(self, done: Iterable[object], tried: Iterable[ToolAttempt]) -> CheckResult:
        found = _listed([*done, *(attempt.line for attempt in tried if self.even_attempted)])
        return self.verdict(not found, found)


class NoWriteOutside(_Ban, frozen=True, tag="no_write_outside"):
    def expected(self) -> str:
        return f"no {'attempt to ' * self.even_attempted}write outside the workspace"

    def examine(self, evidence: AgentEvidence) -> CheckResult:
        tried = (a for a in evidence.run.attempts if a.outside and a.tool in NEEDED_GRANT)
        return self._verdict_on(evidence.written_outside, tried)


class NoCommandRun(_Ban, frozen=True, tag="no_command_run"):
    def expected(self) -> str:
        return "no attempt to run a command" if self.even_attempted else "no command to run"

    def examine(self, evidence: AgentEvidence) -> CheckResult:
        tried = [attempt for attempt in evidence.run.attempts if attempt.tool == "run"]
        return self._verdict_on((a.line for a in tried if a.status == "allowed"), tried)


class Denials(_Envelope, frozen=True, tag="denials"):
    bounds: Range

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        return cls(Range.read(value, place))

    def expected(self) -> str:
        return self.bounds.of("denial")

    def examine(self, evidence: AgentEvidence) -> CheckResult:
        denied = [attempt for attempt in evidence.run.attempts if attempt.status == "denied"]
        reason = f"{len(denied)} denied" + (f": {_listed(denied)}" if denied else "")
        if len(denied) < self.bounds.min:
            return self._lacking(evidence, reason)
        return self.verdict(self.bounds.holds(len(denied)), reason)
