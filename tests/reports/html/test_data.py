import json
import re
from pathlib import Path

from assay import write_report
from assay.reports.html import cells, data, texts
from assay.testing import Scripted


def held_by(path):
    [document] = re.findall(
        r'type="application/json">(.*?)</script>', Path(path).read_text("utf-8")
    )
    return json.loads(document)


def always(call, number):
    return "ok"


def test_every_way_of_asking_writes_the_same_page(project, graded):
    ran = graded(always, "--html", "out/run.html")
    printed = Path(project.assay("report").out.strip())
    write_report("python.html", ran.json["run"])
    assert printed == project.path / ".assay" / "reports" / f"{ran.json['run']}.html"
    assert printed.read_bytes() == Path("out/run.html").read_bytes()
    assert printed.read_bytes() == Path("python.html").read_bytes()
    assert project.assay("report", "--json").json["report"] == str(printed)


def test_the_page_holds_no_path_address_or_setting(project, server, model):
    project.run("--html", "r.html", model=model, settings={"extra": {"tenant": "private-name"}})
    page = Path("r.html").read_text("utf-8")
    assert "Say it." in page
    assert not [text for text in (str(project.path), server.url, "private-name") if text in page]


def test_there_must_be_a_run_of_suites(project, server):
    assert project.assay("report").code == 2
    name = project.run().json["run"]
    project.write("skill.md", "---\nname: s\nmodel: openai:fake\n---\n{{ input }}")
    assert project.assay("ask", "skill.md", "Hello").code == 0
    assert name in project.assay("report").out
    assert name in project.assay("report", "latest").out
    asked = project.assay("runs", "--json").json["runs"][0]["run"]
    assert "holds no cases" in project.assay("report", asked).err


def test_history_is_live_and_marks_changes(project, server, graded):
    keys = {"model": "ollama:fake", "count": 4}
    first = graded(always, **keys).json["run"]
    graded(always, "--changed", **keys)
    graded(always, "--stop-early", **keys)
    project.assay("regrade")
    graded(always, name="unrelated", **keys)
    server.stop()
    graded(always, **keys)
    server.start()
    server.digests["fake"] = "f" * 64
    graded(lambda call, number: "ok" if number else "", **keys)
    graded(always, "-m", "ollama:other", **keys)
    graded(always, "-m", "ollama:other", prompt="New {{ n }}", **keys)
    history = project.assay("report", "--json").json["history"]
    rates = [(run["points"][0]["passed"], run["points"][0]["trials"]) for run in history]
    assert rates == [(4, 4), (0, 0), (3, 4), (4, 4), (4, 4)]
    changes = [" ".join(run["model_changes"] + run["other_changes"]) for run in history]
    assert changes[:2] == ["", ""]
    assert re.fullmatch("ollama:fake changed from [0-9a-f]{12} to f{12}", changes[2])
    assert changes[3:] == [
        "ollama:other took the place of ollama:fake",
        "The prompt or settings of 4 cases changed",
    ]
    assert len(project.assay("report", first, "--json").json["history"]) == 1


def test_only_the_longest_texts_are_cut(graded, monkeypatch):
    monkeypatch.setattr(texts, "BUDGET", 20_000)

    def reply(call, number):
        return f"start {number} {'x' * 9000} end" if number else "short " * 100 + "whole"

    graded(reply, "--html", "r.html")
    held = held_by("r.html")
    cut = [text for text in held["texts"] if isinstance(text, list)]
    assert "short " * 100 + "whole" in held["texts"]
    assert [len(head) + gone + len(tail) for head, gone, tail in cut] == [9012] * 9 + [9013] * 2
    assert all(head.startswith("start") and tail.endswith("x end") for head, _, tail in cut)
    assert sum(len(head) + len(tail) for head, _, tail in cut) <= 20_000
    assert held["notes"][0].startswith("11 texts of over")


def test_past_the_limits_failures_are_kept_or_the_page_is_refused(project, server, monkeypatch):
    monkeypatch.setattr(cells, "MOST_SAMPLES", 2)
    server.script = ["ok", "ok", "ok", Scripted(""), "ok"]
    project.run("--html", "r.html", "-j", 1, repeats=5, min_pass_rate=0.8)
    held = held_by("r.html")
    assert [s["outcome"] for s in held["rows"][0]["cells"][0]["samples"]] == ["pass", "error"]
    assert "3 samples that it does not show" in held["notes"][0]
    monkeypatch.setattr(data, "MOST_CASES", 0)
    assert "--format markdown" in project.assay("report").err


def test_model_text_stays_text_in_markdown(project, server):
    server.script = "![x](https://example.invalid/p.png) <img src=x>\n# Title | `code`"
    project.run(checks=[{"contains": "absent"}])
    out = project.assay("report", "--format", "markdown").out
    assert out.startswith("# Failed: 1 fail")
    assert (
        r"- got: !\[x\](https\://example.invalid/p.png) &lt;img src=x> # Title \| \`code\`" in out
    )
    project.assay("report", "--format", "markdown", "--out", "r.md")
    assert Path("r.md").read_text("utf-8") == out
