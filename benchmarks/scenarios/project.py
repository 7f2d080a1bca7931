"""A scenario, and the scratch project of one size in which it runs."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any

from assay.testing import FakeServer
from benchmarks.console import BenchmarkError
from benchmarks.process import Command, Cost, last_words, run
from benchmarks.scenarios.model import JUDGE, MODEL
from benchmarks.scenarios.writer import Writer
from benchmarks.tools.assay import assay_command

Preparation = Callable[["Project"], None]


@dataclass(frozen=True, slots=True, eq=False)
class Scenario:
    name: str  # The command, and any flags that tell this use of it from another.
    arguments: str = ""  # `{NAME}` stands for one of the project's `names`.
    _: KW_ONLY
    prints: str  # A pattern that shows the work was done. `{NAME}` is filled in here too.
    # The same work through the API: an expression that is true if it was done. It can use the
    # names of `driver`. None for a command that has no function.
    call: str | None
    sizes: Mapping[str, int] = field(default_factory=dict)  # The usual ones, by their unit.
    needs: Sequence["Scenario | Preparation"] = ()
    exit_codes: tuple[int, ...] = (0,)
    driver: Path | None = None  # A script that starts the command, and talks to it.

    def is_of(self, command: str) -> bool:
        return f"{self.name} ".startswith(f"{command} ")

    def describe(self, scales: Sequence[int]) -> str:
        return ", ".join(
            f"{' / '.join(f'{usual * scale:,}' for scale in scales)} {unit}"
            for unit, usual in self.sizes.items()
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Measured:
    cost: Cost
    calls: int


class Project:
    def __init__(self, folder: Path, scale: int, server: FakeServer, *, by_api: bool) -> None:
        self.folder, self.scale, self.server, self.by_api = folder, scale, server, by_api
        self.names: dict[str, object] = {}
        self.environment = dict(server.environment)
        self._measured: dict[Scenario, Measured] = {}
        self._prepared: set[Preparation] = set()
        self.write("assay.toml", f'[roles]\ndefault = "ollama:{MODEL}"\njudge = "ollama:{JUDGE}"\n')

    def writer(self, purpose: str) -> Writer:
        """Seeded by its purpose, so that an input is the same whatever else was prepared."""
        return Writer(f"{purpose} {self.scale}")

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def measure(self, scenario: Scenario) -> Measured:
        """Run a scenario after what it needs, unless it has run already."""
        if scenario not in self._measured:
            self.prepare(*scenario.needs)
            self._measured[scenario] = self._run(scenario)
        return self._measured[scenario]

    def prepare(self, *needs: Scenario | Preparation) -> None:
        for need in needs:
            if isinstance(need, Scenario):
                self.measure(need)
            elif need not in self._prepared:
                need(self)
                self._prepared.add(need)

    def assay(self, line: str, exit_codes: tuple[int, ...] = (0,)) -> Any:
        """Run a command that is not being measured, and return its JSON."""
        run(self._command(f"{line} --json", exit_codes), self.folder)
        return json.loads((self.folder / "stdout").read_bytes())

    def python(self, script: Path, *arguments: str) -> None:
        run(
            replace(self._command("", (0,)), argv=[sys.executable, script, *arguments]), self.folder
        )

    def _command(self, line: str, exit_codes: tuple[int, ...]) -> Command:
        command = assay_command(self.folder, *shlex.split(line))
        return replace(command, env={**command.env, **self.environment}, exit_codes=exit_codes)

    def _run(self, scenario: Scenario) -> Measured:
        line = f"{scenario.name} {scenario.arguments.format(**self.names)}"
        command = self._command(line, scenario.exit_codes)
        proof = scenario.prints.format(**self.names)
        if self.by_api and scenario.call:
            line, proof = scenario.call.format(**self.names), "(?m)^True$"
            program = ["import assay", "from pathlib import Path", f"print(bool({line}))"]
            if driver := scenario.driver:
                program.insert(0, f"from {driver.stem} import *")
                command = replace(command, env={**command.env, "PYTHONPATH": str(driver.parent)})
            argv = [sys.executable, "-c", "; ".join(program)]
            command = replace(command, argv=argv, exit_codes=(0,))
        elif scenario.driver:
            command = replace(command, argv=[sys.executable, scenario.driver, *command.argv])
        self.server.calls.clear()
        cost = run(command, self.folder)
        printed = "".join((self.folder / name).read_text("utf-8") for name in ("stdout", "stderr"))
        if not re.search(proof, printed):
            raise BenchmarkError(f"`{line}` did not print {proof!r}.\n{last_words(self.folder)}")
        return Measured(cost=cost, calls=len(self.server.calls))
