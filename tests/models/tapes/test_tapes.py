import json
import re
import sys
from pathlib import Path

import pytest

from assay.testing import Scripted

CASES = [{"id": word, "vars": {"word": word}} for word in ("a", "b", "cut")]
TAPE = Path("tapes/suite.jsonl")


def essentials(project):
    return [
        (s["id"], s["repeat"], s["outcome"], s["cause"], s["output"]) for s in project.samples()
    ]


def test_a_recording_replays_with_no_server(project, server, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-0123456789")
    server.script = lambda call: Scripted(
        f"{call.prompt} {call.seed}", finish="length" if call.prompt == "cut" else "stop"
    )
    settings = {"extra": {"api_key": "in-the-body"}}
    project.run(
        "--record", model=model, prompt="{{ word }}", cases=CASES, repeats=3, settings=settings
    )
    live = essentials(project)
    assert not any(secret in TAPE.read_text() for secret in ("sk-secret", "in-the-body"))

    server.stop()
    monkeypatch.delenv("OPENAI_BASE_URL")
    ran = project.run("--replay", "-j", 7)
    assert essentials(project) == live
    assert (ran.code, {case["source"] for case in ran.json["cases"]}) == (3, {"tape"})
    assert project.run("--replay", "-k", "b").code == 0
    assert project.run("--replay", "--repeats", 4, "-k", "b").case["cause"] == "tape_mismatch"


def test_a_replay_never_goes_live(project, server):
    assert project.run(tape="replay").case["cause"] == "tape_missing"
    assert server.calls == []
    assert project.run("--record").code == 0
    assert project.run().case["source"] == "tape"
    assert project.run(tape="replay", prompt="Say that.").case["cause"] == "tape_mismatch"
    detail = project.samples()[0]["detail"]
    assert (
        "recorded: messages.0.content = Say it.; asked now: messages.0.content = Say that."
        in detail
    )
    assert project.run("--replay", model="openai:other").case["cause"] == "tape_mismatch"
    assert len(server.calls) == 1


def test_a_partial_recording_or_an_outage_loses_nothing(project, server):
    project.run("--record", prompt="{{ word }}", cases=CASES)
    server.script = "new"
    project.run("--record", "-k", "b")
    project.run("--record", "--model", "openai:other")
    server.stop()
    project.run("--record")
    project.run("--replay")
    assert [sample["output"] for sample in project.samples()] == ["ok", "new", "ok"]


@pytest.mark.parametrize("kind", ["python", "command"])
def test_a_target_is_replayed_until_its_code_changes(project, kind):
    code = "import helper\ndef answer(vars): open('called', 'w'); return helper.TEXT\n"
    project.write("app.py", code + "if __name__ == '__main__': print(answer({}))")
    helper = project.write("helper.py", "TEXT = 'first'\n")
    target = {kind: "app.py:answer" if kind == "python" else [sys.executable, "app.py"]}
    project.run("--record", target=target)
    Path("called").unlink()
    helper.write_bytes(b"TEXT = 'first'\r\n")  # As a checkout on Windows has it.
    project.run("--replay")
    assert (project.samples()[0]["output"], Path("called").exists()) == ("first", False)
    helper.write_text("TEXT = 'second'\n")
    assert project.run("--replay").case["cause"] == "tape_mismatch"
    TAPE.write_text(re.sub(r',"code":"\w+"', "", TAPE.read_text()))
    assert project.run("--replay").code == 0


def test_other_commands_have_tapes(project, server):
    project.write("s.md", "---\nmodel: ollama:fake\nformat_markers: [ok]\n---\n{{ input }}")
    server.script = ["wrong", "ok"]
    project.assay("ask", "s.md", "x", "--record")
    server.stop()
    assert project.assay("ask", "s.md", "x", "--replay").out == "ok\n"
    assert "tape_mismatch" in project.assay("ask", "s.md", "y", "--replay").err


def test_promotion_lineage_and_staleness(project, server):
    first = project.run("--record", model="ollama:fake", checks=[{"contains": "ok"}]).json["run"]
    assert project.assay("tape", "promote").code == 0
    server.script = "wrong"
    project.run("--record")
    assert project.assay("tape", "promote", "suite.yaml").code == 1
    assert project.run("--replay").code == 0

    server.script = "ok again"
    second = project.run("--record").json["run"]
    project.assay("tape", "promote")
    golden, recording = project.assay("tape", "list", "--json").json["tapes"]
    assert [(step["run"], bool(step["parent"])) for step in golden["lineage"]] == [
        (first, False),
        (second, True),
    ]
    assert not golden["stale"] and not recording["golden"]

    header, *entries = TAPE.read_text().splitlines()
    aged = json.loads(header) | {"recorded": "2020-01-01T00:00:00Z"}
    TAPE.write_text("\n".join([json.dumps(aged), *entries]))
    server.digests["fake"] = "moved"
    listing = project.assay("tape", "list").out
    assert (listing.count("another digest"), listing.count("older than 30 days")) == (2, 1)


@pytest.mark.parametrize(
    ("text", "words"), [('{"assay_tape": 99}', "newer Assay"), ("<<<<<<< HEAD", "suite.jsonl:1")]
)
def test_an_unreadable_tape_is_refused_and_kept(project, server, text, words):
    project.write(TAPE, text)
    assert all(words in project.run(flag).err for flag in ("--replay", "--record"))
    assert TAPE.read_text() == text


def test_ask_keeps_its_other_recordings_and_tapes_faults(project, server):
    project.write("s.md", "---\nmodel: ollama:fake\n---\n{{ input }}")
    project.assay("ask", "s.md", "x", "--record")
    server.script = Scripted("cut", finish="length")
    project.assay("ask", "s.md", "y", "--record")
    assert project.assay("ask", "s.md", "x", "--replay").out == "ok\n"
    assert "output_truncated" in project.assay("ask", "s.md", "y", "--replay").err


def test_a_refused_key_does_not_replace_a_tape_that_passed(project, server):
    project.run("--record")
    before = TAPE.read_bytes()
    server.script = Scripted(status=401)
    assert "left as it was" in project.run("--record").err
    assert TAPE.read_bytes() == before


def test_a_partial_outage_is_not_recorded(project, server):
    server.stop()
    cases = [{"target": {"command": ["cat"]}}, {"target": {"http": server.url}}]
    assert project.run("--record", cases=cases).code == 4
    assert not TAPE.exists()


def test_two_suites_may_not_share_a_tape(project, server):
    project.suite("s.yaml", name="one")
    project.suite("s.yml", name="two")
    assert "would share" in project.assay("run", ".", "--record").err
