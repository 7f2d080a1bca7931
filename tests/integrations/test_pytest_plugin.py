"""Each test runs pytest in a process of its own, as a user would."""

import json
import subprocess
import sys
from typing import NamedTuple
from xml.etree import ElementTree

import pytest

from assay.testing import Scripted


class Tested(NamedTuple):
    __test__ = False
    code: int
    out: str
    outcomes: dict[str, str]


def outcome_of(case):
    if not len(case):
        return "pass"
    return "xfail" if case[0].get("type") == "pytest.xfail" else case[0].tag


@pytest.fixture
def run_pytest(project):
    def run(*flags):
        report = project.path / "report.xml"
        report.unlink(missing_ok=True)
        argv = [sys.executable, "-m", "pytest", "-W", "error", "-rsx", f"--junit-xml={report}"]
        plugins = ["--disable-plugin-autoload", "-p", "assay", *["-p", "xdist"] * ("-n" in flags)]
        done = subprocess.run([*argv, *plugins, *flags], capture_output=True, text=True)
        cases = ElementTree.parse(report).iter("testcase") if report.exists() else ()
        outcomes = {case.get("name"): outcome_of(case) for case in cases}
        return Tested(done.returncode, done.stdout + done.stderr, outcomes)

    return run


def echo(call):
    return Scripted("cut", finish="length") if call.prompt == "broken" else call.prompt


def suite(project, file, *words, **keys):
    """A case for each word, which passes if it holds `good`."""
    stem = file.rpartition("/")[2].split(".")[0]
    cases = [
        {"id": f"{stem}-{case['word']}", "vars": {"word": case.pop("word")}, **case}
        for case in (word if isinstance(word, dict) else {"word": word} for word in words)
    ]
    project.suite(file, prompt="{{ word }}", checks=[{"contains": "good"}], cases=cases, **keys)


def tape(project, name):
    return [json.loads(line) for line in (project.path / "tapes" / name).read_text().splitlines()]


def test_a_file_is_red_exactly_when_assay_run_is(project, server, run_pytest):
    server.script = echo
    flaky, shelved = {"word": "bad", "tier": "live-flaky"}, {"word": "off", "tier": "quarantined"}
    suite(project, "plain.assay.yaml", "good", "bad", "broken")
    suite(project, "share.assay.yaml", "good", "bad", "broken", min_cases_passed="1/3")
    suite(project, "unsure.assay.yaml", "good", "broken")
    suite(project, "tiers.assay.yaml", "good", {**flaky}, shelved)
    suite(project, "strict.assay.yaml", "good", flaky, profile="ci-live")
    suite(project, "costly.assay.yaml", "good", "goods", budget={"calls": 1})
    tested = run_pytest()
    assert {name: o for name, o in tested.outcomes.items() if "-good" not in name} == {
        "plain-bad": "failure",
        "plain-broken": "failure",
        "share-bad": "xfail",
        "share-broken": "xfail",
        "unsure-broken": "failure",
        "tiers-bad": "xfail",
        "tiers-off": "skipped",
        "strict-bad": "failure",
        "(budget)": "failure",
    }
    assert [o for name, o in tested.outcomes.items() if "-good" in name] == ["pass"] * 7
    for text in ('expected: to contain "good"', "got: bad", "output_truncated", "budget of 1"):
        assert text in tested.out
    assert "Traceback" not in tested.out
    assert len(project.assay("runs", "--json").json["runs"]) == 1
    green = {
        path.name for path in project.path.glob("*.yaml") if not project.assay("run", path).code
    }
    assert green == {"share.assay.yaml", "tiers.assay.yaml"}


def test_what_is_collected(project, server, run_pytest):
    for file in ("test_a.yaml", "b.assay.yml", "evals/c.yaml", "elsewhere/d.yaml"):
        suite(project, file, "good")
    project.write("test_data.yaml", "cases: [1, 2]\nprompt: none")
    project.write("evals/notes.md", "# Notes")
    project.write("evals/e.md", "---\nname: e\nmodel: openai:fake\ntest_input: x\n---\n{{ input }}")
    project.write(
        "evals/promptfooconfig.yaml", {"prompts": ["p", "q"], "providers": ["openai:fake"]}
    )
    project.write("pytest.ini", "[pytest]\nassay_files = evals/*")
    listed = [line for line in run_pytest("--collect-only", "-q").out.split() if "::" in line]
    assert listed == [
        "b.assay.yml::b-good",
        "evals/c.yaml::c-good",
        "evals/e.md::e",
        "evals/promptfooconfig.yaml::1[p]",
        "evals/promptfooconfig.yaml::1[q]",
        "test_a.yaml::test_a-good",
    ]
    assert not server.calls
    assert not (project.path / ".assay").exists()


def test_only_selected_tests_are_called_a_model_at_a_time(project, server, run_pytest):
    server.script = echo
    suite(project, "a.yaml", {"word": "good1", "tags": ["core"]}, "good2")
    suite(project, "b.yaml", "good3", "good4")
    models = ["--assay-model", "openai:fake", "--assay-model", "ollama:other"]
    tested = run_pytest("a.yaml", "b.yaml", *models, "-k", "core or good3 or (good4 and other)")
    assert tested.outcomes["a-good1[ollama:other]"] == "pass"
    assert [(call.model, call.prompt[-1]) for call in server.calls] == [
        *[("fake", "1"), ("fake", "3")],
        *[("other", "1"), ("other", "3"), ("other", "4")],
    ]


def test_a_mistake_in_a_suite_is_a_collection_error(project, run_pytest):
    project.write("a.assay.yaml", "model: ollama:x\nprompt: Hi\ncases:\n- checks:\n  - contain: x")
    tested = run_pytest()
    assert tested.code == 2
    assert "a.assay.yaml:5: Unknown check 'contain'" in tested.out
    assert "Traceback" not in tested.out


ASKING = """
    import asyncio
    import pytest

    pytestmark = pytest.mark.assay(model="openai:fake", temperature=0)

    @pytest.mark.parametrize("word", ["good/1", "good:1", "GOOD:1"])
    def test_word(assay, word):
        assert assay.ask(word, system="Be brief.", max_tokens=9).text == word

    def test_in_a_loop(assay):
        async def ask():
            return assay.ask([{"role": "user", "content": "good"}])
        assert asyncio.run(ask()).text == "good"
"""


def test_no_server_skips_unless_it_is_required(project, server, run_pytest):
    suite(project, "a.assay.yaml", "good")
    project.write("test_asking.py", ASKING)
    server.stop()
    tested = run_pytest()
    assert (tested.code, {*tested.outcomes.values()}) == (5, {"skipped"})
    assert "unreachable" in tested.out
    assert {*run_pytest("--assay-require-server").outcomes.values()} == {"failure"}
    project.write("test_other.py", "def test_other(): pass")
    assert run_pytest().code == 0


def test_a_broken_call_fails_the_test(project, server, run_pytest):
    server.script = echo
    project.write(
        "test_it.py",
        """
        def test_cut(assay):
            try:
                assay.ask("broken", model="openai:fake")
            except Exception:
                pass
        def test_no_model(assay):
            assay.ask("good")
        def test_typo(assay):
            assay.ask("good", model="openai:fake", temprature=0)
        def test_unmarked():
            pass
        """,
    )
    tested = run_pytest("-m", "assay")
    assert [*tested.outcomes.values()] == ["failure"] * 3
    for text in ("output_truncated", "Pass --assay-model", "Did you mean 'temperature'?"):
        assert text in tested.out


def test_recording_under_xdist_loses_nothing(project, server, run_pytest):
    server.script = echo
    suite(project, "a.assay.yaml", *(f"good{number}" for number in range(12)))
    project.write("test_asking.py", ASKING)
    assert run_pytest("-n", "2", "--assay-record").code == 0
    assert len(server.calls) == 12 + 4
    assert len(tape(project, "a.assay.jsonl")) == 1 + 12
    assert len([*(project.path / "tapes").iterdir()]) == 1 + 4
    [asked] = [call.body for call in server.calls if call.prompt == "good/1"]
    assert (asked["temperature"], asked["max_tokens"], len(asked["messages"])) == (0, 9, 2)

    assert run_pytest("a.assay.yaml::a-good3", "--assay-record").code == 0
    assert len(server.calls) == 12 + 4 + 1
    server.stop()
    project.write("test_new.py", ASKING)
    replayed = run_pytest("--assay-replay", "a.assay.yaml", "test_asking.py")
    assert [*replayed.outcomes.values()] == ["pass"] * 16
    assert project.assay("run", "a.assay.yaml", "--replay").code == 0
    untaped = run_pytest("--assay-replay", "test_new.py")
    assert {*untaped.outcomes.values()} == {"failure"}
    assert "tape_missing" in untaped.out
    assert "--assay-record" in untaped.out


def test_an_interrupted_test_leaves_its_tape_alone(project, server, run_pytest):
    project.write(
        "test_it.py",
        """
        def test_whole(assay):
            assay.ask("first")
        def test_half(assay):
            assay.ask("first")
            raise KeyboardInterrupt
        """,
    )
    run_pytest("--assay-record", "--assay-model", "ollama:fake")
    assert [path.name for path in project.path.glob("tapes/*")] == ["test_it.test_whole.jsonl"]
    assert tape(project, "test_it.test_whole.jsonl")[0]["passed"]


def test_a_run_that_does_not_use_it_imports_nothing_else(project, run_pytest):
    project.write("test_api.tavern.yaml", "test_name: another plugin's\nstages: []")
    project.write(
        "test_it.py",
        """
        import sys
        def test_light():
            assert {name for name in sys.modules if name.startswith(("assay.", "msgspec"))} == {
                "assay.core", "assay.core.version", "assay.integrations",
                "assay.integrations.pytest", "assay.integrations.pytest.plugin"
            }
        """,
    )
    assert run_pytest().outcomes == {"test_light": "pass"}


@pytest.mark.live
@pytest.mark.parametrize("where", ["ollama", "embedded"])
def test_a_real_recording_replays_without_a_server(
    project, server, real_model, run_pytest, where, monkeypatch
):
    settings = {"max_tokens": 4, "truncated": "grade"}
    project.suite("a.assay.yaml", prompt="Say hello.", settings=settings)
    project.write("test_it.py", f"def test_it(assay): print(assay.ask('Hi', **{settings}).text)")
    flags = ["--assay-model", real_model(where), "--assay-yes"]
    assert run_pytest(*flags, "--assay-record").outcomes == {"a": "pass", "test_it": "pass"}
    server.stop()
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    assert run_pytest(*flags, "--assay-replay").outcomes == {"a": "pass", "test_it": "pass"}
