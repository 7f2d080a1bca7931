"""`assay solve` and `assay score`."""

from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.solve.flags import JobAndView, finish, runs_job
from assay.core.errors import ExitCode, InputError, likely_meant

_FLAWS = click.Choice(
    ["cycle", "dangling_pointer", "tied_revisions", "missing_team", "malformed_row"]
)


class _Tasks(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in self.commands or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        if ":" in args[0]:
            return "", _own_task, args
        advice = likely_meant(args[0], self.commands)
        raise InputError(f"There is no task {args[0]!r}. {advice} Your own is FILE.py:TASK.")


@click.group(cls=_Tasks, subcommand_metavar="TASK [ARGS]...")
def solve() -> None:
    """Work a long job in steps, and keep only the verified ones.

    TASK is one of those below, or your own as FILE.py:TASK. The same command resumes a job.
    """


@click.command()
@click.argument("reference", metavar="FILE.py:TASK")
@click.argument("arguments", nargs=-1)
@runs_job
def _own_task(reference: str, arguments: tuple[str, ...], **options: Any) -> JobAndView:
    """Work your own task.

    TASK is a task, or a class or function that makes one from ARGUMENTS.
    """
    from assay.solve.view import job_view

    file, _, name = reference.rpartition(":")
    return assay.task_job(file, name, *arguments, **options), job_view


@solve.command()
@flags.required_paths
@click.option(
    "--schema",
    required=True,
    type=flags.EXISTING_FILE,
    help="A JSON Schema of the fields to extract.",
)
@click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="RULE",
    help="A rule that the values must keep, like 'net + tax == total'.",
)
@click.option(
    "--dates",
    type=click.Choice(["day-first", "month-first"]),
    help="How to read 03/04/2025 where its document does not show it.",
)
@click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    help="How to read 1.250 where its document does not show it.",
)
@runs_job
def extract(paths: tuple[Path, ...], **options: Any) -> JobAndView:
    """Fill a table from documents, with proof of each value.

    PATHS are files and folders of text, Markdown, PDF, Word and HTML.
    """
    from assay.solve.extract.view import extraction_view

    return assay.extraction_job(*paths, **options), extraction_view


@solve.command()
@click.argument("folder", metavar="DIR", type=flags.FOLDER)
@click.argument("marks", type=flags.EXISTING_FILE)
@prints_output
def settle(folder: Path, marks: Path) -> Output:
    """Record your values for an extraction's doubtful fields.

    MARKS is the file that you saved from the page of `assay report DIR`.
    """
    from assay.solve.extract.view import settled_view

    counts = assay.settle_fields(folder, marks)
    return Output(counts, settled_view(folder, counts))


@solve.command("graph-audit")
@click.argument("corpus", type=flags.EXISTING_FILE)
@click.option("--sha256", metavar="HEX", help="Refuse a corpus whose bytes have another digest.")
@runs_job
def graph_audit(corpus: Path, **options: Any) -> JobAndView:
    """Follow chains of pointers, one verified hop at a time."""
    from assay.solve.view import job_view

    return assay.audit_job(corpus, **options), job_view


@solve.command()
@click.argument("spec", type=flags.EXISTING_FILE)
@click.option(
    "--tests",
    required=True,
    type=flags.EXISTING_PATH,
    help="A file of tests, or a folder of them with their data.",
)
@click.option(
    "--file",
    metavar="NAME.py",
    help="The file to write. By default, the missing module that the tests import.",
)
@click.option(
    "--include",
    multiple=True,
    type=flags.EXISTING_PATH,
    help="Put this module or package of yours beside the new file.",
)
@click.option(
    "--effort",
    multiple=True,
    type=click.Choice(["off", "low", "medium", "high"]),
    help="Work at this effort, with no drafts. Repeat it to compare levels.",
)
@flags.count(
    "--max-tokens", help="Give each proposal this many tokens, and no more if it is cut short."
)
@flags.time("--test-timeout", default="60s", help="The time limit for one run of all the tests.")
@runs_job
def code(spec: Path, **options: Any) -> JobAndView:
    """Write a Python file that passes your tests.

    SPEC is a text file that says what the code must do. The tests run in the sandbox.
    """
    from assay.solve.code.view import code_view

    return assay.code_job(spec, **options), code_view


@solve.command()
@click.argument("folder", type=flags.FOLDER)
@click.option(
    "--seed",
    type=int,
    default=1,
    show_default=True,
    metavar="N",
    help="The same seed gives the same corpus.",
)
@flags.count("--cases", default=12, most=10_000, help="The number of chains to follow.")
@click.option(
    "--flaw", type=_FLAWS, help="Give the last case this flaw, so that the corpus is refused."
)
@prints_output
def generate(folder: Path, **options: Any) -> Output:
    """Write a graph-audit corpus and its oracle into FOLDER."""
    written = assay.generate_audit(folder, **options)
    line = f"Wrote {written.corpus} (SHA-256 {written.sha256}) and {written.oracle}."
    return Output(written, [line])


@click.command()
@click.argument("result", type=flags.EXISTING_PATH)
@click.option(
    "--oracle",
    required=True,
    type=flags.EXISTING_FILE,
    help="The file of right answers, from `solve generate`.",
)
@flags.as_json
def score(result: Path, oracle: Path, as_json: bool) -> None:
    """Score a graph audit's result against its oracle.

    RESULT is final_results.json, or the job's folder.
    """
    from assay.solve.view import score_view

    scored = assay.score_audit(result, oracle=oracle)
    exit_code = ExitCode.PASSED if scored.is_perfect else ExitCode.FAILED
    finish(Output(scored, score_view(scored), exit_code), as_json)
