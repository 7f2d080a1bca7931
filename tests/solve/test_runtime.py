import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from assay.solve import Evidence, Options, Settings, solve
from assay.testing import Scripted


def edit_checkpoint(statement):
    with closing(sqlite3.connect("job/checkpoint/ledger.sqlite")) as db, db:
        assert db.execute(statement).rowcount


def test_pausing_and_resuming_asks_nothing_twice(audit, server):
    paused = audit.solve("--max-rounds", 2)
    assert (paused.code, paused.json["accepted"], paused.json["status"]) == (10, 6, "paused")
    assert not Path("job/final_results.json").exists()
    while (ran := audit.solve("--max-rounds", 2)).code == 10:
        pass
    assert (ran.code, ran.json["calls"], len(server.calls)) == (0, audit.hops, audit.hops)
    server.stop()
    assert audit.solve().code == 0
    assert audit.is_solved()


@pytest.mark.parametrize("budget", [("--token-budget", 1), ("--time-budget", "0.05s")])
def test_a_budget_pauses_within_a_round(audit, server, players, budget):
    server.script = lambda call: Scripted(players.right(call), delay=0.06)
    ran = audit.solve("-j", 1, *budget)
    assert ran.code == 10
    assert ran.json["accepted"] == len(server.calls) <= 1


def test_steps_run_side_by_side(audit, server, players):
    server.script = lambda call: Scripted(players.right(call), delay=0.2)
    audit.solve("-j", 3, "--max-rounds", 1)
    assert server.most_at_once == 3


def test_a_stuck_step_lets_the_others_finish_and_gets_new_tries_later(audit, server, players):
    hard = audit.oracle[0]["path"][-1]
    server.script = lambda c: players.wrong(c) if f"id={hard}" in c.prompt else players.right(c)
    while (ran := audit.solve("--max-tries", 3, "--max-rounds", 2)).code == 10:
        pass
    assert (ran.code, ran.json["accepted"]) == (1, audit.hops - 1)
    assert [(stuck["step"], stuck["tries"]) for stuck in ran.json["stuck"]] == [(hard, 3)]
    partial = json.loads(Path("job/partial_results.json").read_text())
    assert (partial["partial"], partial["stuck"]) == (True, ran.json["stuck"])
    assert partial["accepted"] == {"results": audit.oracle[1:]}
    server.script = players.right
    assert audit.solve("--max-tries", 3).code == 0
    assert not Path("job/partial_results.json").exists()


def test_a_hard_step_goes_to_the_bigger_model(audit, server, players):
    server.script = lambda c: players.right(c) if c.model == "other" else players.wrong(c)
    ran = audit.solve("--escalate-to", "ollama:other", "--escalate-after", 2)
    assert (ran.code, ran.json["rejected"]) == (0, 2 * audit.hops)


def test_changed_inputs_are_refused_and_a_changed_model_is_recorded(audit):
    audit.solve("--max-rounds", 1)
    original = audit.corpus.read_bytes()
    audit.corpus.write_bytes(original + b"\n")
    for flags in ([], ["--check-only"]):
        ran = audit.solve(*flags)
        assert (ran.code, "corpus.txt has changed" in ran.err) == (2, True)
    audit.corpus.write_bytes(original)
    ran = audit.solve(model="ollama:other")
    assert "changed from ollama:fake to ollama:other" in ran.err
    assert [use["from_round"] for use in ran.json["models"]] == [1, 2]


def test_a_stored_step_is_verified_again(audit, server):
    audit.solve()
    entry, *later = audit.oracle[0]["path"]
    edit_checkpoint(
        "UPDATE facts SET value = json_set(value, '$.proposal.next', 'STOP') "
        f"WHERE key = '\"{entry}\"'"
    )
    ran = audit.solve("--max-rounds", 1)
    assert f"{entry} no longer verifies" in ran.err
    assert ran.json["accepted"] == audit.hops - len(later)
    assert not Path("job/final_results.json").exists()
    assert audit.solve().json["accepted"] == audit.hops
    assert audit.is_solved()


def test_a_newer_job_is_left_alone(audit, server):
    audit.solve("--max-rounds", 1)
    edit_checkpoint("UPDATE facts SET value = '99' WHERE kind = 'job format'")
    ran = audit.solve()
    assert (ran.code, "newer Assay" in ran.err, len(server.calls)) == (2, True, 3)


def test_one_process_at_a_time_and_a_kill_loses_nothing(audit, server, players, wait_until):
    server.script = lambda c: Scripted(players.right(c), delay=60 * (len(server.calls) == 5))
    with audit.project.spawn(*audit.command("-j", 1)) as first:
        try:
            wait_until(lambda: len(server.calls) == 5, seconds=90)
            second = audit.solve()
        finally:
            first.kill()
    assert (second.code, "Another process" in second.err) == (2, True)
    assert audit.solve().json["this_run"]["accepted"] == audit.hops - 4
    assert audit.is_solved()


def test_a_failing_server_is_no_rejection(audit, server, players):
    server.script = lambda c: players.right(c) if len(server.calls) < 3 else Scripted(status=500)
    ran = audit.solve("-j", 1)
    assert (ran.code, ran.json["cause"]) == (3, "server_error")
    assert (ran.json["accepted"], ran.json["rejected"]) == (2, 0)
    server.stop()
    assert audit.solve().code == audit.solve("--check-only").code == 4


def test_a_model_that_thinks_drafts_high_and_finalizes_medium(audit, server, players):
    server.capabilities.append("thinking")
    exhausted = Scripted(reasoning="So far,\nPATCH|id=X|rev=9999|next=STOP", finish="length")
    server.script = lambda call: players.right(call) if call.schema else exhausted
    ran = audit.solve("--strategy", "draft-first", "-j", 1)
    assert (ran.code, ran.json["cut_drafts"], ran.json["rejected"]) == (0, audit.hops, 0)
    draft, final = server.calls[-2:]
    assert (draft.body["think"], final.body["think"]) == ("high", "medium")
    assert "untrusted draft" in final.prompt
    assert "> So far," in final.prompt


def test_without_effort_control_drafts_are_plain_and_follow_a_rejection(
    audit, server, players, model
):
    server.script = lambda c: players.right(c) if "rejected" in c.prompt else players.wrong(c)
    ran = audit.solve(model=model)
    assert (ran.code, ran.json["drafts"]) == (0, audit.hops)
    assert ran.json["calls"] == len(server.calls)
    assert ran.err.count("no effort control") == 1
    assert server.calls[0].schema
    for call in (call for call in server.calls if "NODE|" in call.prompt):
        assert not {"think", "reasoning_effort"} & call.body.keys()


def test_check_only_solves_nothing_and_compares_efforts(audit, server):
    ran = audit.solve("--check-only")
    assert (ran.code, ran.json["models"][0]["effort"]["differs"], server.calls) == (0, False, [])
    server.script = lambda call: Scripted("No.", reasoning=call.body["reasoning_effort"])
    ran = audit.solve("--check-only", model="openai:fake")
    assert ran.json["models"][0]["effort"]["differs"] is True
    assert not Path("job").exists()
    assert audit.solve("--check-only", model="ollama:absent").code == 3


def test_a_monolith_is_kept_as_it_comes(audit, server, project):
    server.script = json.dumps({"results": audit.oracle[:1]})
    ran = audit.solve("--strategy", "monolith")
    assert (ran.code, ran.json["accepted"], ran.json["verified"]) == (0, 0, False)
    assert [call.prompt for call in server.calls] == [audit.corpus.read_text()]
    scored = project.assay("score", "job", "--oracle", "data/oracle.json", "--json")
    assert scored.json["cases_correct"] == 1
    assert audit.solve().code == 2


def test_a_monolith_is_not_passed_off_as_another_models(audit, server):
    server.script = lambda call: call.model
    for model in ("fake", "fake", "other", "other"):
        assert audit.solve("--strategy", "monolith", model=f"ollama:{model}").code == 0
        assert Path("job/final_results.json").read_text() == model
    assert len(server.calls) == 2


def test_a_job_replays_from_a_tape(audit, server, players, project):
    server.script = players.random
    recorded = audit.solve("--record", "--max-tries", 99, model="openai:fake")
    server.stop()
    Path("job").rename("first")
    replayed = audit.solve("--replay", "--max-tries", 99, model="openai:fake")
    assert (replayed.code, replayed.json["rejected"]) == (0, recorded.json["rejected"])


class OneStep:
    def __init__(self, evidence):
        self.given = evidence

    def inputs(self):
        return {}

    def pending(self, state):
        return ["only"]

    def evidence(self, step, state):
        return self.given

    def schema(self, step):
        return {"type": "object"}

    def verify(self, step, proposal, state):
        return proposal

    def result(self, state):
        return state


DIRECT = Options(strategy="direct", max_tries=1)


def test_a_cut_reply_gets_a_larger_budget_up_to_the_ceiling(server):
    server.script = Scripted('{"a": ', finish="length")
    task = OneStep(Evidence("Go.", settings=Settings(max_tokens=500, top_k=3)))
    report = solve(task, "job", "openai:fake", DIRECT)
    assert [call.body["max_tokens"] for call in server.calls] == [500, 2000, 8000, 16000]
    assert (report.status, report.total.rejected_as) == ("stuck", {"exhausted": 1})
    server.script = '{"a": 1}'
    assert solve(task, "job", "openai:fake", DIRECT).status == "complete"
    assert server.calls[-1].body["top_k"] == 3
    assert json.loads(Path("job/final_results.json").read_text()) == {"only": {"a": 1}}


def test_json_that_loops_gets_no_larger_budget(server):
    def budgets(text, folder):
        server.script, task = Scripted(f'{{"a": "{text}', finish="length"), OneStep("Go.")
        server.calls.clear()
        solve(task, folder, "openai:fake", DIRECT)
        return [call.body["max_tokens"] for call in server.calls]

    assert budgets("It is so. " * 500, "one") == [2048]
    assert budgets(" ".join(map(str, range(1000))), "other") == [2048, 8192, 16000]


def test_an_unreadable_reply_is_a_format_rejection(server):
    server.script = ["I would rather not.", "{}"]
    report = solve(OneStep("Go."), "job", "openai:fake", replace(DIRECT, max_tries=2))
    assert (report.status, report.total.rejected_as) == ("complete", {"format": 1})


def test_evidence_that_does_not_fit_is_stuck_at_once(server):
    server.script = Scripted(status=400, error="the request exceeds the available context size")
    report = solve(OneStep("Go."), "job", "openai:fake")
    assert (report.stuck[0].cause, len(server.calls)) == ("context_overflow", 1)


def test_private_evidence_is_not_even_drafted_elsewhere(server):
    task = OneStep(Evidence("A secret.", local_only=True))
    report = solve(task, "job", "openai:fake", Options(strategy="draft-first"))
    assert (report.status, report.cause) == ("error", "unsupported")
    assert not any("secret" in call.prompt for call in server.calls)


def test_a_damaged_format_version_is_named(audit):
    audit.solve("--max-rounds", 1)
    edit_checkpoint("""UPDATE facts SET value = '"x"' WHERE kind = 'job format'""")
    ran = audit.solve()
    assert (ran.code, "is damaged" in ran.err) == (3, True)
