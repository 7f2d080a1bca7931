import pytest

from assay.testing import Scripted

DOC = """\
---
title: Tokens
---
# Tokens

Access tokens expire after **15** minutes.
The `token_cache` is not shared between sessions.
"""
EXPIRY = "Access tokens expire after 15 minutes."
LONG = "".join(
    f"## Queue {n}\n\nQueue {n} holds {n + 100} jobs.\nWhy {'lorem ipsum dolor ' * 12}?\n\n"
    for n in range(6)
)


@pytest.mark.parametrize(
    "saved", [DOC.encode(), DOC.replace("\n", "\r\n").encode("utf-8-sig"), DOC.encode("utf-16")]
)
def test_claims_have_the_sources_own_quote_at_the_lines_that_the_user_sees(library, saved):
    ran = library.ingest(saved)
    assert ran.code == 0
    assert [(c["quote"], c["locator"], c["source"]) for c in ran.json["claims"]] == [
        (DOC.split("\n")[5], "L6-L6", "doc.md"),
        (DOC.split("\n")[6], "L7-L7", "doc.md"),
    ]
    assert ran.json["quotes"] == {"proposed": 2, "verbatim": 0, "repaired": 2}
    assert "title:" not in library.server.calls[0].prompt


def test_settings_are_sent_and_each_claim_says_what_made_it(library, model):
    library.ingest(DOC, model=model)
    body = library.server.calls[0].body
    sent = body.get("options", body)
    assert (sent["temperature"], sent["top_k"]) == (0.1, 10)
    claim = library.pages()[EXPIRY]
    assert (claim.extracted_by.model, claim.extracted_by.prompt) == (model, "extract-2")
    if model.startswith("ollama"):
        assert library.server.digests["fake"] in claim.extracted_by.digest
    assert "temperature: 0.1" in (library.base.folder / claim.path).read_text()


def test_joined_lines_and_scripts_without_spaces(library):
    library.proposes(("令牌在15分钟后过期。", "令牌在15分钟后过期。"))
    [_, claim] = library.ingest("# 令牌\n\n缓存不共享。令牌在**15分钟**\n后过期。\n").json["claims"]
    assert (claim["quote"], claim["locator"]) == ("令牌在**15分钟**\n后过期。", "L3-L4")


@pytest.mark.parametrize("text", ["", "# Only a heading\n", "```\nrun it now\n```\n"])
def test_a_text_without_a_fact_is_a_failure_that_costs_no_call(library, text):
    ran = library.ingest(text)
    assert (ran.code, library.server.calls) == (1, [])
    assert "gave no claims" in ran.err


def test_an_empty_reply_is_not_remembered(library):
    library.proposes()
    assert [library.ingest(DOC).json["calls"] for _ in range(2)] == [1, 1]


def test_a_stub_in_a_folder_is_named_but_fails_nothing(library):
    library.project.write("docs/a.md", DOC)
    library.project.write("docs/b.md", "TODO")
    ran = library.ingest(name="docs")
    assert ran.code == 0
    assert "docs/b.md gave no claims" in ran.err


def test_a_cut_reply_gets_a_larger_budget_up_to_16000(library):
    library.server.script = Scripted('{"claims": [', finish="length")
    ran = library.ingest(DOC, model="openai:fake")
    budgets = [call.body["max_tokens"] for call in library.server.calls]
    assert (budgets[:3], max(budgets), ran.code) == ([2048, 8192, 16000], 16000, 1)
    assert "L4-L7 was not read (output_truncated)" in ran.err
    assert len(ran.json["claims"]) == 2


def test_a_long_source_resumes_where_the_server_failed(library):
    def fail_late(call):
        return Scripted(status=401) if "Queue 3" in call.prompt else library.copy_sentences(call)

    library.server.script = fail_late
    ran = library.ingest(LONG)
    assert (ran.code, len(ran.json["claims"])) == (3, 3)
    library.server.script = library.copy_sentences
    ran = library.ingest()
    assert (ran.code, ran.json["calls"]) == (0, 3)
    assert [c["locator"] for c in ran.json["claims"]] == [f"L{n}-L{n}" for n in range(3, 33, 5)]


def test_only_what_changed_is_read_again(library):
    library.ingest(LONG)
    before = library.files()
    assert library.ingest().json["calls"] == 0
    assert library.ingest(None, "--fresh").json["calls"] == 6
    assert library.files() == before
    ran = library.ingest(LONG.replace("holds 102", "holds 7"))
    assert (ran.json["calls"], len(ran.json["stale"])) == (1, 1)
    library.server.digests["fake"] = "f" * 64
    assert library.ingest().json["calls"] == 6


def test_a_retracted_claim_does_not_come_back(library):
    library.ingest(DOC)
    library.edit(library.pages()[EXPIRY], "status: active", "status: retracted")
    library.ingest(DOC + "Keys rotate daily.\n")
    assert library.pages()[EXPIRY].status == "retracted"
    assert len(list(library.base)) == 3


def test_no_server_means_that_nothing_ran(library):
    library.server.stop()
    assert library.ingest(DOC).code == 4
    assert not library.base.folder.exists()


def test_a_tape_replays_without_a_server(library):
    library.ingest(DOC)
    recorded = library.ingest(None, "--record").json
    library.server.stop()
    replayed = library.ingest(None, "--replay").json
    assert replayed["claims"] == recorded["claims"] != []


def test_text_output_keeps_control_characters_from_the_terminal(library):
    library.project.write("doc.md", "Tokens \x1b[2J expire daily.\n")
    ran = library.project.assay("kb", "ingest", "doc.md", "-m", "ollama:fake")
    assert "doc.md L1-L1  Tokens \\x1b[2J expire daily." in ran.out


@pytest.mark.live
def test_whatever_a_real_model_proposes_the_kept_quotes_are_verbatim(project, real_model):
    project.write("doc.md", DOC)
    ran = project.assay("kb", "ingest", "doc.md", "-m", real_model("embedded"), "--yes", "--json")
    print(ran.json["claims"], ran.json["quotes"])
    assert ran.json["calls"] >= 1
    assert ran.code == (1 if ran.json["problems"] else 0)
    for claim in ran.json["claims"]:
        first, last = (int(line[1:]) for line in claim["locator"].split("-"))
        assert claim["quote"] in "\n".join(DOC.split("\n")[first - 1 : last])


def test_verbatim_needs_no_model_and_its_claims_pass_lint(library):
    text = DOC + "See [the guide](guide.md). Keys rotate [[Daily|daily]].\n"
    ran = library.ingest(text, "--verbatim", model=None)
    assert (ran.code, library.server.calls) == (0, [])
    assert [(c["statement"], c["locator"], c["extracted_by"]) for c in ran.json["claims"]] == [
        (EXPIRY, "L6-L6", None),
        (DOC.split("\n")[6], "L7-L7", None),
        ("Keys rotate daily.", "L8-L8", None),
    ]
    assert library.kb("lint", "--strict", model=None).code == 0
    assert library.ingest("# Only a heading", "--verbatim", model=None).code == 1
