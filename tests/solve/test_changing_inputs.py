"""Tasks that say what each step reads, and what is written of an unfinished job."""

import json
from pathlib import Path

import pytest

from assay import InputError
from assay.models.records import Reply, Token
from assay.solve import Options, solve
from assay.solve.probabilities import key_probabilities
from assay.testing import Scripted


class Echoes:
    """A step for each file, and a last one that rests on them all. Its verifier takes anything."""

    def __init__(self):
        self.files = {path.name: path for path in sorted(Path("in").iterdir())}

    def inputs(self):
        return self.files.values()

    def pending(self, state):
        return [*self.files, *["all"] * (self.files.keys() <= state.keys())]

    def evidence(self, step, state):
        return (
            "+".join(map(state.get, self.files)) if step == "all" else self.files[step].read_text()
        )

    def schema(self, step):
        return None

    def verify(self, step, proposal, state):
        return proposal

    def result(self, state):
        return state["all"]


class Declared(Echoes):
    def inputs_of(self, step):
        return self.files.values() if step == "all" else [self.files[step]]


@pytest.fixture
def run(project, server):
    server.script = lambda call: call.prompt.upper()
    for name in "abc":
        project.write(f"in/{name}", name)

    def run(task=Declared, **options):
        before = len(server.calls)
        report = solve(task(), "job", "ollama:fake", Options(concurrency=1, **options))
        return report.result, [call.prompt for call in server.calls[before:]]

    return run


def test_only_the_steps_that_read_a_changed_input_are_redone(run, project):
    assert run() == ("A+B+C", ["a", "b", "c", "A+B+C"])
    assert run() == ("A+B+C", [])
    project.write("in/b", "x")
    assert run() == ("A+X+C", ["x", "A+X+C"])
    project.write("in/d", "d")
    assert run() == ("A+X+C+D", ["d", "A+X+C+D"])
    Path("in/a").unlink()
    assert run() == ("X+C+D", ["X+C+D"])


def test_a_step_that_rests_on_a_redone_one_is_redone_even_after_a_pause(run, project):
    class Careless(Echoes):
        def inputs_of(self, step):
            return [] if step == "all" else [self.files[step]]

    run(Careless)
    project.write("in/b", "x")
    assert run(Careless, max_rounds=1) == (None, ["x"])
    assert run(Careless) == ("A+X+C", ["A+X+C"])


def test_a_job_from_before_the_task_said_so_keeps_what_still_stands(run, project):
    run(Echoes)
    project.write("in/b", "x")
    with pytest.raises(InputError, match="b has changed"):
        run(Echoes)
    assert run() == ("A+X+C", ["x", "A+X+C"])


def test_another_tasks_job_is_refused(run, audit):
    audit.solve("--max-rounds", 1)
    with pytest.raises(InputError, match="began with other inputs"):
        run()


def test_a_file_that_changes_under_the_job_gives_no_result(run, project, server):
    server.script = lambda call: project.write("in/a", "x") and call.prompt.upper()
    with pytest.raises(InputError, match="While the job ran, a has changed"):
        run()
    assert run() == ("X+B+C", ["x", "X+B+C"])


def test_what_is_accepted_is_written_while_the_job_goes_on(run, server, wait_until):
    partial, seen = Path("job/partial_results.json"), []

    def script(call):
        if call.prompt == "c":
            return Scripted("C", delay=2.5)
        if "+" in call.prompt:
            seen.append(json.loads(partial.read_text()))
        return call.prompt.upper()

    server.script = script
    run(Echoes)
    assert seen == [{"partial": True, "pending": 1, "stuck": [], "accepted": {"a": "A", "b": "B"}}]


def test_any_kept_object_can_be_shown_and_a_users_file_is_left_alone(run, project):
    class Odd(Echoes):
        def verify(self, step, proposal, state):
            held = [proposal]
            held.append(held)
            return held

    run(Odd, max_rounds=1)
    assert "['A', [...]]" in Path("job/partial_results.json").read_text()
    project.write("job/partial_results.json", "mine")
    with pytest.raises(InputError, match="would be overwritten"):
        run(Odd)


def test_a_value_is_as_sure_as_its_least_likely_word():
    tokens = [
        Token('{"a":', 0.1, {'{"a":': 0.1, "no": 0.9}),
        Token('"Mill', 0.5, {'"Mill': 0.5, '"Mi': 0.4, '"Tel': 0.1}),
        Token(",", 0.5, {",": 0.5, " ": 0.5}),
        Token(" Lane", None),
        Token('","b":', 1, {'","b":': 1}),
        Token('"Acme', 1, {'"Acme': 1}),
        Token('"}', 0.6, {'"}': 0.6, " Ltd": 0.4}),
    ]
    text = "".join(token.text for token in tokens)
    reply = Reply(text=text, tokens=tuple(tokens), usage=None)
    assert key_probabilities(reply) == {"a": 0.9, "b": 0.6}
    assert key_probabilities(Reply(text=text, usage=None)) is None
