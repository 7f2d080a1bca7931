"""Watching suites and skills, in a project with a history."""

from benchmarks.scenarios.model import GOOD_WORD
from benchmarks.scenarios.project import Project, Scenario
from benchmarks.scenarios.suites import write_suite
from benchmarks.tools.base import DRIVERS

CASES, RUNS, SKILLS = 20, 30, 2
_DAILY_CASES = 10
_HISTORY = {"cases": CASES, "earlier runs": RUNS}


def inputs(project: Project) -> None:
    writer = project.writer("skills")
    write_suite(project, "watched", CASES * project.scale)
    for number in range(SKILLS * project.scale):
        project.write(
            f"skills/skill-{number}.md",
            f"---\nname: skill-{number}\ntest_input: {writer.title()}\n"
            f"format_markers: [{GOOD_WORD}]\n---\n{writer.paragraph(4)}\n\n{{{{ input }}}}\n",
        )


def history(project: Project) -> None:
    """Many runs of a small suite, and then the cycle that sets the baselines."""
    write_suite(project, "daily", _DAILY_CASES)
    project.prepare(inputs)
    project.python(DRIVERS / "repeat_runs.py", "daily.yaml", str(RUNS * project.scale - 1))
    project.assay("watch watched.yaml skills --cycles 1")


def _with_history(name: str, arguments: str = "", *, prints: str, call: str) -> Scenario:
    return Scenario(name, arguments, prints=prints, sizes=_HISTORY, needs=[history], call=call)


SCENARIOS = [
    _with_history(
        "watch",
        "watched.yaml --cycles 1",
        prints="pass",
        call="assay.watch_cycle('watched.yaml').summary",
    ),
    _with_history("runs", prints="daily", call="assay.list_runs()"),
    _with_history("trend", prints="stable", call="assay.trend()"),
    _with_history("status", prints="watched", call="assay.status().runs"),
    _with_history("baseline list", prints="case-19", call="assay.baselines()"),
    Scenario(
        "precook",
        "skills",
        prints="skill-1",
        sizes={"skills": SKILLS},
        needs=[history],
        call="assay.precook('skills').exit_code == 0",
    ),
    Scenario(
        "ask",
        "skill-1 'a flat tyre'",
        prints=GOOD_WORD,
        sizes={"skills": SKILLS},
        needs=[history],
        call="assay.ask('skill-1', 'a flat tyre').text",
    ),
    Scenario(
        "serve",
        "--port 0",
        prints="200 calls",
        driver=DRIVERS / "served_calls.py",
        call="answers_every_call(assay.serve(port=0))",
    ),
    _with_history("models list", prints="instant", call="assay.list_models()"),
    _with_history("models ensure", prints="instant", call="assay.ensure_models().ready"),
    Scenario("models profile", prints="(?i)profile", call="assay.model_profile().model"),
    # benchmarks/engine.py times the effect of tuning.
    Scenario(
        "models tune --reset", prints="xllamacpp", call="assay.tune_engine(reset=True).engine"
    ),
    # The scripted model fails some probes, as it reads no prompt.
    Scenario("doctor", prints="schema", exit_codes=(0, 1), call="assay.diagnose().models"),
    _with_history(
        "baseline accept", "case-3", prints="case-3", call="assay.accept_baselines('case-3')"
    ),
    _with_history(
        "prune", "--older-than 0s", prints="[1-9]", call="assay.prune(older_than='0s').samples"
    ),
]
