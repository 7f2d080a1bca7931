"""What the probe learns of a server that cuts must protect later runs."""

import pytest

from assay.doctor.probes import window
from assay.ledger.database import Ledger
from assay.models.proof.silent_cuts import SILENT_CUTS
from assay.testing import Scripted

CUTS = ["keep_the_end", "keep_half", "drop_oldest", "drop_after_first", "erase_blocks"]
FITTING = {"short": [5], "long": [900], "history": [300, 300, 300]}
TOO_LONG = {"message": [3300], "early": [3300, 5, 5], "middle": [5, 5, 3300, 5, 5]}
TOO_LONG |= {"many": [400] * 9, "last": [5, 5, 3300]}


def causes(project, model, shapes):
    def messages(sizes):
        roles = ("user", "assistant")
        return [{"role": roles[i % 2], "content": "cat " * n} for i, n in enumerate(sizes)]

    cases = [{"id": name, "messages": messages(sizes)} for name, sizes in shapes.items()]
    ran = project.run(model=model, prompt=None, cases=cases)
    return {name: case["cause"] for name, case in ran.cases.items()}


def assert_guarded(project, model):
    expected = dict.fromkeys(FITTING) | dict.fromkeys(TOO_LONG, "context_overflow")
    assert causes(project, model, FITTING | TOO_LONG) == expected


def learned(project):
    with Ledger(project.path / ".assay", create=False) as ledger:
        return list(SILENT_CUTS.all(ledger))


@pytest.mark.parametrize("cut", CUTS)
def test_each_way_of_cutting_ends_as_an_overflow(project, simulated, doctor, model, cut):
    simulated.cut = cut
    found = doctor(model)
    assert (found.code, found.flaws) == (1, {"overflow": "problem"})
    assert_guarded(project, model)


@pytest.mark.parametrize("tells_window", [False, True])
def test_a_server_that_reports_no_usage(project, server, simulated, doctor, tells_window):
    simulated.cut, simulated.counts = "keep_the_end", False
    if tells_window:
        server.routes["/v1/models"] = {"data": [{"id": "fake", "max_model_len": 3000}]}
    assert doctor("openai:fake").flaws == {"overflow": "problem"}
    assert 2700 < learned(project)[0].kept <= 3000
    assert_guarded(project, "openai:fake")
    # Digits are a token each, so a count of bytes alone would let this through.
    assert project.run(prompt="7 " * 3300).case["cause"] == "context_overflow"


def test_a_prompt_that_only_just_fits_is_not_refused(project, simulated, doctor):
    simulated.cut = "keep_half"
    doctor("openai:fake")
    assert causes(project, "openai:fake", {"full": [2990]}) == {"full": None}


def test_a_window_that_shrank_since_the_probe(project, simulated, doctor):
    simulated.cut, simulated.window = "keep_the_end", 30_000
    doctor("openai:fake")
    simulated.window = 3000
    assert_guarded(project, "openai:fake")


def test_a_cut_is_forgotten_only_on_evidence(project, server, simulated, doctor, model):
    simulated.cut = "keep_the_end"
    doctor(model)
    server.script = lambda call: Scripted(status=500) if len(call.prompt) > 900 else simulated(call)
    found = doctor(model)
    assert (found.code, found.flaws, len(learned(project))) == (3, {"overflow": "error"}, 1)
    server.script, simulated.cut = simulated, None
    assert "forgotten" in doctor(model)["overflow"]["detail"]
    assert learned(project) == []
    server.calls.clear()
    assert causes(project, model, {"long": [2000]}) == {"long": None}
    assert len(server.calls) == 1


def test_ollamas_v1_is_guarded_without_a_probe(project, server, simulated):
    server.digests["acme/tight:latest"] = "1"
    server.routes["/v1/models"] = {"data": [{"id": "acme/tight:latest", "owned_by": "acme"}]}
    server.routes["/api/show"] = {"parameters": "num_ctx    200"}
    simulated.cut, simulated.window = "drop_oldest", 200
    found = causes(project, "openai:acme/tight:latest", {"fits": [150], "cut": [250]})
    assert found == {"fits": None, "cut": "context_overflow"}


def test_tools_count_towards_the_prompt(project, server, simulated, doctor):
    simulated.cut = "keep_the_end"
    doctor("openai:fake")
    body = b'{"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}], '
    server.script = Scripted(raw=body + b'"usage": {"prompt_tokens": 3000}}')
    tools = [{"name": "t", "description": "cat " * 3300, "result": "r"}]
    assert project.run(tools=tools).case["cause"] == "context_overflow"


def test_a_server_that_tells_nothing_is_not_accused(project, server, doctor):
    body = b'{"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}], '
    server.script = Scripted(raw=body + b'"usage": {"prompt_tokens": 10}}')
    assert doctor("openai:fake")["overflow"]["status"] == "unknown"
    assert learned(project) == []


def test_a_slow_server_is_spared_long_prompts(server, simulated, doctor, monkeypatch):
    monkeypatch.setattr(window, "_QUICK_SECONDS", 0)
    simulated.cut = "keep_the_end"
    found = doctor("openai:fake")
    assert (found.code, found["overflow"]["status"]) == (0, "unknown")
    assert max(len(call.prompt.split()) for call in server.calls) < 700
    assert doctor("openai:fake", "--thorough").flaws == {"overflow": "problem"}


def test_a_long_read_that_times_out_is_no_problem(server, simulated, doctor, monkeypatch):
    monkeypatch.setattr(window, "_PATIENCE_SECONDS", 0.3)
    server.script = lambda call: Scripted(delay=9) if len(call.prompt) > 900 else simulated(call)
    assert doctor("openai:fake")["overflow"]["status"] == "unknown"


def test_a_server_that_keeps_the_start_and_reports_no_usage(project, simulated, doctor):
    simulated.cut, simulated.counts = "keep_the_start", False
    found = doctor("openai:fake")["overflow"]
    assert (found["status"], "its last line" in found["detail"]) == ("problem", True)
    assert 2700 < learned(project)[0].kept <= 3000


@pytest.mark.parametrize(("cut", "line"), [("keep_the_end", "first"), ("keep_the_start", "last")])
def test_a_count_that_recall_belies_is_neither_trusted_nor_blamed(
    project, simulated, doctor, cut, line
):
    """From outside, this is also how a forgetful model on a sound server looks."""
    simulated.cut, simulated.counts_before_cutting = cut, True
    found = doctor("openai:fake")["overflow"]
    assert (found["status"], f"its {line} line" in found["detail"]) == ("unknown", True)
    assert learned(project) == []
