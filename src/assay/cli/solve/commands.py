"""`assay solve` and `assay score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.solve.flags import JobFlags, finish, job_flags, reported
from assay.core.errors import ExitCode, InputError, likely_meant, worst_of

if TYPE_CHECKING:
    from assay.models.model import Model
    from assay.runtime.session import Session
    from assay.solve import Options
    from assay.solve.code.task import CodeTask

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
@job_flags
def _own_task(reference: str, arguments: tuple[str, ...], job: JobFlags) -> Output:
    """Work your own task.

    TASK is a task, or a class or function that makes one from ARGUMENTS.
    """
    from assay.ledger.moves import origin_of
    from assay.solve.user_task import blaming, load_task

    file, _, name = reference.rpartition(":")
    path = Path(file)
    task = load_task(path, name, arguments)
    with blaming(path):
        unique = origin_of(job.setup.config).digest((path.resolve(), name, arguments))
        return job.work(f"{path.stem}-{unique[:8]}", task)


@solve.command()
@flags.required_paths
@click.option(
    "--schema", required=True, type=flags.EXISTING_FILE, help="A JSON Schema: the fields."
)
@click.option("--rule", "rules", multiple=True, metavar="RULE", help="Like 'net + tax == total'.")
@click.option(
    "--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 03/04/2025."
)
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="How to read 1.250.")
@job_flags
def extract(
    paths: tuple[Path, ...], schema: Path, rules: tuple[str, ...], job: JobFlags, **conventions: Any
) -> Output:
    """Fill a table from documents, with proof of each value.

    PATHS are files and folders of text, Markdown, PDF, Word and HTML.
    """
    from assay.api import extraction
    from assay.solve.extract.job import plan_extraction
    from assay.solve.extract.view import extraction_view

    if job.check_only:
        task = plan_extraction(job.setup, paths, schema, job.folder, rules, ())
        return job.work(task.folder.name, task)
    result = extraction.extract(
        *paths,
        schema=schema,
        model=job.model,
        dir=job.folder,
        rules=rules,
        options=job.options,
        **conventions,
        **job.session_flags,
    )
    return Output(result.document(), extraction_view(result), result.exit_code)


@solve.command()
@click.argument("folder", metavar="DIR", type=flags.FOLDER)
@click.argument("marks", type=flags.EXISTING_FILE)
@prints_output
def settle(folder: Path, marks: Path) -> Output:
    """Record your values for an extraction's doubtful fields.

    MARKS is the file that you saved from the page of `assay report DIR`.
    """
    from assay.api.extraction import settle_fields
    from assay.solve.extract.view import settled_view

    counts = settle_fields(folder, marks)
    return Output(counts, settled_view(folder, counts))


@solve.command("graph-audit")
@click.argument("corpus", type=flags.EXISTING_FILE)
@click.option("--sha256", metavar="HEX", help="Refuse a corpus whose bytes have another digest.")
@job_flags
def graph_audit(corpus: Path, sha256: str | None, job: JobFlags) -> Output:
    """Follow chains of pointers, one verified hop at a time."""
    from assay.solve import run_job
    from assay.solve.graph.task import GraphAudit

    task = GraphAudit(corpus, sha256)

    async def run(session: "Session", model: "Model", folder: Path, options: "Options") -> Output:
        report = await run_job(session, task, model, folder, options)
        return reported(report, task.right_by_chance(report.first_tries))

    return job.work(f"graph-audit-{corpus.stem}", task, run)


@solve.command()
@click.argument("spec", type=flags.EXISTING_FILE)
@click.option("--tests", required=True, type=flags.EXISTING_PATH, help="A test file, or a folder.")
@click.option("--file", metavar="NAME.py", help="What to write. By default, what the tests import.")
@click.option(
    "--include",
    multiple=True,
    type=flags.EXISTING_PATH,
    help="A module or package to put beside it.",
)
@click.option(
    "--effort",
    "levels",
    multiple=True,
    type=click.Choice(["off", "low", "medium", "high"]),
    help="Work at this effort, with no drafts. Repeat it to compare levels.",
)
@flags.count("--max-tokens", help="The most tokens in a proposal. A cut one gets no more.")
@flags.time("--test-timeout", default="60s", help="For one run of all the tests.")
@job_flags
def code(
    spec: Path,
    tests: Path,
    file: str | None,
    include: tuple[Path, ...],
    levels: tuple[Any, ...],
    max_tokens: int | None,
    test_timeout: float,
    job: JobFlags,
) -> Output:
    """Write a Python file that passes your tests.

    SPEC is a text file that says what the code must do. The tests run in the sandbox.
    """
    from assay.core.threads import block_on
    from assay.solve.code.task import open_code_task
    from assay.solve.code.user_tests import read_tests

    user_tests = read_tests(tests, file, include)
    task = block_on(open_code_task(spec, user_tests, job.setup.config, test_timeout, max_tokens))

    async def run(session: "Session", model: "Model", folder: Path, options: "Options") -> Output:
        return await _write_code(session, task, model, folder, options, levels)

    return job.work(f"code-{user_tests.module}", task, run, [spec, tests, *include])


async def _write_code(
    session: "Session",
    task: "CodeTask",
    model: "Model",
    folder: Path,
    options: "Options",
    levels: tuple[Any, ...],
) -> Output:
    from assay.solve.code import efforts, view

    if levels:
        reports = await efforts.compare_efforts(session, task, model, folder, options, levels)
    else:
        reports = {"default": await efforts.write_code(session, task, model, folder, options)}
    return Output(
        view.document(task, reports),
        view.code_view(task, reports),
        worst_of(r.exit_code for r in reports.values()),
    )


@solve.command()
@click.argument("folder", type=flags.FOLDER)
@click.option(
    "--seed", type=int, default=1, show_default=True, metavar="N", help="Decides the corpus."
)
@flags.count("--cases", default=12, most=10_000, help="The chains to follow.")
@click.option("--flaw", type=_FLAWS, help="Put this in the way of the last case.")
@prints_output
def generate(folder: Path, seed: int, cases: int, flaw: Any) -> Output:
    """Write a graph-audit corpus and its oracle into FOLDER."""
    from assay.solve.graph.generator import write_generated

    written = write_generated(folder, seed, cases, flaw)
    line = f"Wrote {written.corpus} (SHA-256 {written.sha256}) and {written.oracle}."
    return Output(written, [line])


@click.command()
@click.argument("result", type=flags.EXISTING_PATH)
@click.option("--oracle", required=True, type=flags.EXISTING_FILE, help="The right answers.")
@flags.as_json
def score(result: Path, oracle: Path, as_json: bool) -> None:
    """Score a graph audit's result against its oracle.

    RESULT is final_results.json, or the job's folder.
    """
    from assay.solve.graph import scoring
    from assay.solve.view import score_view

    scored = scoring.score(result, oracle)
    exit_code = ExitCode.PASSED if scored.is_perfect else ExitCode.FAILED
    finish(Output(scored, score_view(scored), exit_code), as_json)
