"""Work that is not done: model swaps, prefixes read twice, calls already made."""

import asyncio
from itertools import groupby

import pytest

import assay
from assay.evals.checks import catalogue
from assay.evals.checks.base import Check
from assay.ledger.records import Usage
from assay.models.records import Message, Request
from assay.runtime.scheduler import Scheduler, in_lanes
from assay.testing import Scripted

CASES = [{"id": word, "vars": {"word": word}} for word in ("c", "a", "b")]


def blocks(keys):
    return [key for key, _ in groupby(keys)]


def test_one_model_and_one_prefix_at_a_time(project, server):
    prompts = {"x": "X {{ word }}", "y": "Y {{ word }}"}
    models = ["ollama:fake", "ollama:other"]
    ran = project.run(model=None, models=models, prompt=None, prompts=prompts, cases=CASES)
    order = blocks((call.model, call.prompt[0]) for call in server.calls)
    assert order == [("fake", "X"), ("fake", "Y"), ("other", "X"), ("other", "Y")]
    assert blocks(case["id"] for case in ran.json["cases"]) == ["c", "a", "b"]


class Opinion(Check, frozen=True, tag="opinion"):
    needs_judge = True

    @classmethod
    def read(cls, value, place, folder):
        return cls()

    def expected(self):
        return "approval"

    async def grade(self, answer):
        reply = await answer.session.models.get(answer.job.judge).ask(
            Request((Message("user", "?"),))
        )
        return self.verdict(reply.text == "ok")


def test_judges_come_after_the_models_they_judge(project, server, monkeypatch):
    path = project.suite(judge_model="openai:other", checks=["opinion"], cases=CASES, repeats=2)
    monkeypatch.setattr(catalogue, "_built_in_named", {"opinion": Opinion}.get)
    result = assay.run(path)
    assert [call.model for call in server.calls] == ["fake"] * 6 + ["other"] * 6
    assert result.counts["pass"] == 3


def test_a_race_is_judged_after_each_round(project, server, monkeypatch):
    server.digests["judge"] = "1" * 64
    server.script = lambda call: "ok" if call.model != "other" else "no"
    cases, checks = [{"id": n} for n in range(200)], ["opinion", {"equals": "ok"}]
    path = project.suite(judge_model="openai:judge", checks=checks, cases=cases)
    known = catalogue._built_in_named
    monkeypatch.setattr(
        catalogue, "_built_in_named", lambda name: Opinion if name == "opinion" else known(name)
    )
    result = assay.run(path, model=["openai:fake", "openai:other"], race=True)
    assert blocks(call.model for call in server.calls) == ["fake", "other", "judge"]
    assert (result.counts["pass"], result.decisions[0].best) == (25, "openai:fake")


@pytest.mark.parametrize(("prefix_seconds", "widest"), [(10, 1), (0.01, 2)])
def test_a_prefix_keeps_to_one_slot_unless_a_second_pays(prefix_seconds, widest):
    active, seen = [], []

    async def do(prefix):
        active.append(prefix)
        seen.append(list(active))
        await asyncio.sleep(0.001)
        active.remove(prefix)
        return Usage(prompt_seconds=prefix_seconds, output_seconds=1)

    tasks = [(prefix * 500 + str(n), prefix) for prefix in "ab" for n in range(8)]
    asyncio.run(Scheduler(in_lanes(tasks, by_prefix=True), do).run(3))
    assert len(seen) == 16
    assert max(now.count(prefix) for now in seen for prefix in "ab") == widest
    assert any({"a", "b"} <= set(now) for now in seen)


def test_a_run_gives_each_long_prefix_a_slot_of_its_own(project, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_NUM_PARALLEL", "2")
    server.script = [Scripted("ok", delay=0.5), "ok"]  # The first holds its slot meanwhile.
    cases = [{"prompt": f"{prefix * 500} {n}"} for n in range(2) for prefix in "ab"]
    assert project.run(model="ollama:fake", cases=cases).code == 0
    assert sorted(call.prompt[0] for call in server.calls[:2]) == ["a", "b"]


def asked_by(project, server, *flags, **keys):
    server.calls.clear()
    ran = project.run("--changed", *flags, **keys)
    return sorted(call.prompt for call in server.calls), ran


def test_changed_runs_what_changed_or_did_not_pass(project, server):
    server.script = lambda call: "wrong" if call.prompt == "b" else "ok"
    keys = {"model": "ollama:fake", "prompt": "{{ word }}", "checks": [{"contains": "ok"}]}
    assert asked_by(project, server, cases=CASES, **keys)[0] == ["a", "b", "c"]

    asked, ran = asked_by(project, server)
    assert asked == ["b"]
    assert [case["source"] for case in ran.json["cases"]] == ["reused", "reused", "live"]
    assert "Reused 2 unchanged cases" in ran.err
    assert [sample["output"] for sample in project.samples()] == ["ok", "ok", "wrong"]

    edited = [CASES[0] | {"checks": [{"max_words": 5}]}, CASES[1] | {"vars": {"word": "z"}}]
    assert asked_by(project, server, cases=edited, **keys)[0] == ["c", "z"]
    assert asked_by(project, server)[0] == []
    assert len(asked_by(project, server, "--repeats", 2)[0]) == 4
    server.digests["fake"] = "moved"
    assert len(asked_by(project, server, "--repeats", 2)[0]) == 4


def test_reuse_is_never_the_default(project, server):
    project.run()
    project.run()
    assert len(server.calls) == 2


def test_changed_sees_a_module_that_a_check_imports(project, server):
    project.write("rules.py", "WANTED = 'ok'")
    project.write("checks.py", "from rules import WANTED\ndef check(out): return out == WANTED")
    project.run(model="ollama:fake", checks=[{"python": "checks.py:check"}])
    assert asked_by(project, server)[0] == []
    project.write("rules.py", "WANTED = 'other'")
    assert asked_by(project, server)[1].code == 1


def test_changed_always_runs_a_target(project):
    project.run(target={"command": ["echo", "ok"]})
    assert project.run("--changed").case["source"] == "live"


def test_regrade_calls_no_model_and_keeps_the_original(project, server):
    server.script = lambda call: Scripted("OK", finish="length" if call.prompt == "b" else "stop")
    first = project.run(prompt="{{ word }}", checks=[{"contains": "ok"}], cases=CASES).json["run"]
    server.stop()
    edited = [CASES[0] | {"vars": {"word": "new"}}, *CASES[1:]]
    project.suite(prompt="{{ word }}", checks=[{"icontains": "ok"}], cases=edited)
    ran = project.assay("regrade", first, "--json")
    assert [(case["outcome"], case["cause"]) for case in ran.json["cases"]] == [
        ("error", "not_stored"),
        ("pass", None),
        ("error", "output_truncated"),
    ]
    assert [sample["outcome"] for sample in project.samples(first)] == ["fail", "fail", "error"]
