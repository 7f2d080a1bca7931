import json
import re
import shutil

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from assay.evals.formats.promptfoo.assertions.json_answers import objects_in
from assay.evals.formats.promptfoo.code import inline
from assay.evals.formats.promptfoo.code.engine import regex_finds
from assay.testing import Scripted

CONFIG = {
    "prompts": ["Hi {{who}}"],
    "providers": ["openai:fake"],
    "tests": [{"vars": {"who": "Al"}}],
}


def write(project, file="promptfooconfig.yaml", **keys):
    project.write(file, yaml.safe_dump(CONFIG | keys, sort_keys=False))


def run(project, *flags, **keys):
    write(project, **keys)
    return project.assay("run", "promptfooconfig.yaml", "--json", *flags)


def asserting(*assertions):
    return {"defaultTest": {"assert": list(assertions)}}


def configured(id="openai:fake", **config):
    return {"providers": [{"id": id, "config": config}]}


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"redteam": {"plugins": ["a"]}}, "redteam"),
        ({"extensions": ["file://hooks.js:hook"]}, "extensions"),
        ({"providers": ["anthropic:messages:claude"]}, "anthropic:messages:claude"),
        ({"providers": ["openai:responses:fake"]}, "openai:responses:fake"),
        ({"providers": ["file://provider.py"]}, "provider.py"),
        (configured(tools=[{"type": "web_search"}]), "web_search"),
        (configured(headers={"a": "b"}), "headers"),
        (configured(temperature=-1), "temperature"),
        (configured(apiBaseUrl="{{ env.NOT_SET }}"), "apiBaseUrl"),
        ({"prompts": ["file://make.js"]}, "make.js"),
        ({"prompts": ["exec:false"]}, "false"),
        ({"prompts": ["exec:./absent.sh"]}, "absent.sh"),
        (asserting({"type": "min-length"}), "min-length"),
        ({"prompts": ["{{ who | urlize }}"]}, "urlize"),
        ({"prompts": ["{% if __repeatIndex %}again{% endif %}a"]}, "__repeatIndex"),
        (asserting({"type": "not-regex", "value": "\bword\b"}), "word"),
        (asserting({"type": "not-equals", "value": "{{ Who }}"}), "Who"),
        (asserting({"type": "javascript", "value": "output.includes('{{ Who }}')"}), "Who"),
        (asserting({"type": "llm-rubric", "value": "Does not name {{ Who }}"}), "Who"),
        ({"prompts": ["{{ whom | upper }}"]}, "whom"),
        ({"prompts": ["{{ env.SOME_TOKEN }}"]}, "SOME_TOKEN"),
        ({"prompts": ['[{"role": "tool", "content": "x"}]']}, "tool"),
        ({"tests": "https://example.com/tests.csv"}, "https://"),
        (asserting({"type": "not-moderation"}), "not-moderation"),
        (asserting({"type": "is-json", "value": {"requierd": ["a"]}}), "requierd"),
    ],
)
def test_anything_else_is_refused_by_name_with_its_line(project, server, keys, named):
    ran = run(project, **keys)
    assert (ran.code, server.calls) == (2, [])
    assert named in ran.err
    line = int(re.search(r"promptfooconfig\.yaml:(\d+): ", ran.err)[1])
    lines = (project.path / "promptfooconfig.yaml").read_text().splitlines()
    assert named in " ".join(lines[line - 1 : line + 1])


@pytest.mark.parametrize(
    "cell", ["meteor(0.8):hi", "file://a.js", "fn:true", "not-moderation", "file://a.py"]
)
def test_a_cell_that_is_another_assertion_is_not_taken_for_text(project, server, cell):
    project.write("tests.csv", f"who,__expected\nAl,ok\nBo,{cell}\n")
    ran = run(project, tests="tests.csv")
    assert ran.code == 2
    assert "tests.csv:3" in ran.err


def test_a_table_as_a_spreadsheet_saves_it(project, server):
    project.write("tests.csv", "Who;__Expected\r\n\r\nAl;ok\r\nBo;no\r\n".encode("utf-16"))
    assert run(project, tests="tests.csv").json["counts"]["pass"] == 1
    assert [call.prompt for call in server.calls] == ["Hi Al", "Hi Bo"]


def test_a_table_reads_no_hidden_file_and_no_environment(project, server):
    project.write(".env", "private")
    for cell in ("file://.env", "{{ env.HOME }}"):
        project.write("tests.csv", f"who\n{cell}\n")
        assert run(project, tests="tests.csv").code == 2
    assert not server.calls


@pytest.mark.parametrize(
    "keys",
    [
        configured(apiKey="sk-very-private"),
        configured(apiKey="{{ env.MINE }}"),
        configured(apiKeyEnvar="MINE"),
        configured("ollama:chat:fake") | {"env": {"OLLAMA_API_KEY": "sk-very-private"}},
        {"env": {"OPENAI_API_KEY": "{{ env.MINE }}"}},
    ],
)
def test_a_key_is_sent_and_never_stored(project, server, monkeypatch, keys):
    monkeypatch.setenv("MINE", "sk-very-private")
    server.script = ["ok", Scripted(status=401, error="bad key sk-very-private")]
    tests = [{"vars": {"who": ["Al", "Bo"]}}]
    ran = run(project, "--record", tests=tests, **keys)
    assert server.calls[0].headers["Authorization"] == "Bearer sk-very-private"
    stored = [*project.path.glob(".assay/**/*.*"), *project.path.glob("tapes/*")]
    assert len(stored) >= 2
    assert not [path for path in stored if b"very-private" in path.read_bytes()]
    assert "very-private" not in ran.out + ran.err


@pytest.mark.parametrize("prompt", ["{{ env }}", "{{ env | dump }}", "{{ env | join }}"])
def test_the_environment_is_not_printed_whole(project, server, prompt):
    assert run(project, prompts=[prompt]).code == 2


def test_there_is_no_default_url(project):
    ran = run(project, providers=["openai:gpt-4o"])
    assert ran.code == 2
    assert "OPENAI_BASE_URL" in ran.err


def test_a_tape_replays_in_another_environment(project, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
    assert run(project, "--record", providers=["ollama:fake", "openai:fake"]).code == 0
    server.stop()
    monkeypatch.delenv("OLLAMA_BASE_URL")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert project.assay("run", "promptfooconfig.yaml", "--replay").code == 0


def test_another_model_keeps_the_settings(project, server):
    keys = configured("ollama:fake", temperature=0.3, num_ctx=512, think=False, keep_alive="9m")
    assert run(project, "--model", "ollama:other", **keys).code == 0
    body = server.calls[0].body
    assert (body["model"], body["think"], body["keep_alive"]) == ("other", False, "9m")
    assert (body["options"]["temperature"], body["options"]["num_ctx"]) == (0.3, 512)
    keys = configured("ollama:fake", temperature=0.3)
    assert run(project, "--model", "openai:other", **keys).code == 0
    assert server.calls[1].body["temperature"] == 0.3


DIFFERING = [{"id": "ollama:fake", "label": f"t{t}", "config": {"temperature": t}} for t in (0, 1)]


@pytest.mark.parametrize(
    ("model", "keys", "named"),
    [
        ("openai:other", configured("ollama:fake", num_ctx=512), "num_ctx"),
        ("openai:other", configured("ollama:fake", think=False), "think"),
        ("openai:other", configured("ollama:fake", keep_alive=0), "keep_alive"),
        ("ollama:other", configured(reasoning_effort="low"), "reasoning_effort"),
        ("ollama:other", {"providers": DIFFERING}, "temperature"),
    ],
)
def test_a_setting_that_does_not_carry_over_is_named(project, server, model, keys, named):
    ran = run(project, "--model", model, **keys)
    assert (ran.code, f"--model leaves out `{named}`" in ran.err) == (0, True)
    assert named not in json.dumps(server.calls[0].body)


def test_providers_that_differ_can_be_chosen_from(project, server):
    assert run(project, "--model", "t1", providers=DIFFERING).code == 0
    assert server.calls[0].body["options"]["temperature"] == 1
    assert run(project, "-m", "ollama:other", providers=["ollama:fake", "openai:fake"]).code == 0


def test_a_cell_that_would_disarm_an_assertion_is_refused(project, server):
    project.write("tests.csv", 'who,blank,spaced\nAl,,"secret "')
    for kind, value in (("regex", r"{{blank}}\W*$"), ("not-contains", "{{ spaced }}")):
        ran = run(project, tests="file://tests.csv", **asserting({"type": kind, "value": value}))
        assert (ran.code, server.calls) == (2, [])


def test_a_variable_that_no_test_defines_is_named_once(project, server):
    keys = asserting({"type": "equals", "value": "ok"})
    ran = run(project, prompts=["Hi {{ whom }}!"], tests=[{"vars": {"who": ["Al", "Bo"]}}], **keys)
    assert (ran.code, [call.prompt for call in server.calls]) == (0, ["Hi !", "Hi !"])
    assert ran.err.count("No test defines 'whom'") == ran.err.count("Did you mean 'who'?") == 1


def test_a_variable_that_is_not_printed_is_no_gap(project, server):
    ran = run(project, prompts=["Hi{% if title %} {{ title }}{% endif %}{{ end | default('!') }}"])
    assert (ran.code, "No test defines" in ran.err) == (0, False)


@pytest.mark.parametrize(
    "keys",
    [
        {"tests": [{"vars": {"who": "Al", "expected": "Hello"}}]},
        {"prompts": ["Hi {{ whom }}"]},
        {"prompts": ["Hi {{ whom }}"]} | asserting({"type": "not-contains", "value": "secret"}),
        {"tests": [{"vars": {"who": ""}, "threshold": 0}], "prompts": ["{{ who }}"]},
    ],
)
def test_a_slip_that_leaves_nothing_to_fail_is_no_pass(project, server, keys):
    ran = run(project, **keys)
    assert (ran.case["outcome"], len(server.calls)) == ("error", 1)
    assert ran.code != 0
    assert "cannot pass" in ran.err


def test_a_given_output_that_looks_like_a_call_is_graded_from_a_tape_too(project, server):
    tests = [{"providerOutput": "<tool_call>a", "assert": [{"type": "contains", "value": "a"}]}]
    for flag in ("--record", "--replay"):
        assert run(project, flag, tests=tests).code == 0


def test_quotes_are_compared_as_promptfoo_does(project, server):
    server.script = "I can’t"
    assert run(project, **asserting({"type": "not-contains", "value": "can't"})).code == 0


def test_a_cut_answer_is_an_error_unless_it_is_wanted(project, server):
    server.script = Scripted("o", finish="length")
    assert run(project).case["cause"] == "output_truncated"
    assert run(project, **configured(truncated="grade")).code == 0


def test_every_repeat_must_pass(project, server):
    server.script = ["ok", "no", "ok"]
    keys = asserting({"type": "equals", "value": "ok"})
    case = run(project, evaluateOptions={"repeat": 3}, **keys).case
    assert (case["outcome"], case["passed"]) == ("fail", 2)


def test_a_folder_of_configs_and_suites(project, server):
    write(project, "a/promptfooconfig.yaml")
    write(project, "b/promptfooconfig.yaml", **configured(temperature=1))
    write(project, "b/greeting.yml")
    project.write("c/promptfooconfig.json", json.dumps(CONFIG, indent="\t"))
    project.write("dashboards.yaml", "providers: []")
    project.suite(vars={"providers": "none"})
    cases = project.assay("run", ".", "--json").json["cases"]
    names = ["a/promptfooconfig", "b/greeting", "b/promptfooconfig", "c/promptfooconfig", "suite"]
    assert [case["suite"] for case in cases] == names
    temperatures = sorted(str(call.body.get("temperature")) for call in server.calls)
    assert temperatures == ["0.0", "0.0", "0.0", "1.0", "None"]


def test_one_label_cannot_mean_two_models(project, server):
    write(project, "a.yaml", providers=[{"id": "openai:fake", "label": "small"}])
    write(project, "b.yaml", providers=[{"id": "openai:other", "label": "small"}])
    ran = project.assay("run", ".")
    assert ran.code == 2
    assert "b.yaml" in ran.err


def test_a_rubric_goes_to_a_judge_that_must_qualify(project, server):
    rubric = {"type": "llm-rubric", "value": "Greets {{who}}"}
    assert "needs a judge" in run(project, **asserting(rubric)).err
    keys = asserting(rubric | {"provider": "ollama:chat:other"})
    keys["defaultTest"]["threshold"] = 0
    assert run(project, **keys).case["outcome"] == "error"
    assert {call.model for call in server.calls} == {"fake", "other"}


@given(st.text(min_size=1), st.text(), st.text())
def test_an_escaped_text_finds_itself(text, before, after):
    pattern = re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)
    assert regex_finds(pattern, before + text + after)


@given(st.dictionaries(st.text(), st.text() | st.integers()), st.text("ab \n`}"))
def test_an_object_is_found_in_any_prose(value, prose):
    assert list(objects_in(prose + json.dumps(value) + prose)) == [value]


def test_inline_python_keeps_its_history_when_assay_is_installed_anew(project, server, monkeypatch):
    first = run(
        project, tests=[{"vars": {"who": "Al"}, "assert": [{"type": "python", "value": "True"}]}]
    )
    monkeypatch.setattr(inline, "__file__", shutil.copy(inline.__file__, project.path))
    again = project.assay("run", "promptfooconfig.yaml", "--json", "--resume")
    assert (again.code, again.json["run"]) == (0, first.json["run"])
