"""promptfoo, through `promptfoo eval`."""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.install import PROMPTFOO
from benchmarks.jobs import NEEDLE, Job
from benchmarks.process import Command
from benchmarks.tools.base import Tally, write_yaml

SWITCHED_OFF = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")
SOME_TESTS_FAILED = 100
COUNT = """
    SELECT count(*), coalesce(sum(success), 0) FROM eval_results
    WHERE json_extract(response, '$.output') != ''
"""


def promptfoo_command(url: str, folder: Path, *flags: str, key: str = "unused") -> Command:
    program = PROMPTFOO.program("promptfoo")
    return Command(
        argv=[program, "eval", "--no-cache", "--no-table", "--no-progress-bar", *flags],
        env={
            "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",
            "PROMPTFOO_CONFIG_DIR": str(folder / "state"),
            "OPENAI_BASE_URL": f"{url}/v1",
            "OPENAI_API_KEY": key,
            "OLLAMA_BASE_URL": url,
            **{f"PROMPTFOO_DISABLE_{feature}": "1" for feature in SWITCHED_OFF},
            # With telemetry off it still reports that fact. The model server is no proxy,
            # so naming it as one turns that report away at once.
            "HTTPS_PROXY": url,
            "NO_PROXY": urlsplit(url).netloc,
        },
        exit_codes=(0, SOME_TESTS_FAILED),
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class Promptfoo:
    # promptfoo tries each test on every provider and prompt before the next test. Listing every
    # test once per provider and prompt, and running them one at a time, imposes another order.
    hand_ordered: bool = False

    def version(self) -> str:
        return f"promptfoo {PROMPTFOO.version()}"

    def prepare(self, job: Job, url: str, folder: Path) -> Command:
        write_yaml(self._config(job), folder / "promptfooconfig.yaml")
        concurrency = 1 if self.hand_ordered else job.concurrency
        return promptfoo_command(url, folder, *(["-j", str(concurrency)] if concurrency else []))

    def tally(self, folder: Path) -> Tally:
        # Read its own store: asking for an output file too would add to its time.
        with closing(sqlite3.connect(folder / "state" / "promptfoo.db")) as database:
            answers, passes = database.execute(COUNT).fetchone()
        return Tally(answers=answers, passes=passes)

    def _config(self, job: Job) -> dict[str, object]:
        limit_name = "num_predict" if job.dialect == "ollama" else "max_tokens"
        providers = [f"{job.dialect}:chat:{model}" for model in job.models]
        groups: list[dict[str, list[str]]] = [{}]
        if self.hand_ordered:
            groups = [
                {"providers": [provider], "prompts": [prompt]}
                for provider in providers
                for prompt in job.templates
            ]
        return {
            "providers": [{"id": name, "config": job.sampling(limit_name)} for name in providers],
            "prompts": [{"label": name, "raw": text} for name, text in job.templates.items()],
            "defaultTest": {"assert": [{"type": "contains", "value": NEEDLE}]},
            "tests": [
                {**group, "vars": {"question": question}}
                for group in groups
                for question in job.questions
            ],
        }
