"""--model in a provider's place, notices, and what a config asks of the run itself."""

import json

import pytest
import yaml

from assay.testing import Scripted

WEATHER = {"type": "object", "properties": {"city": {"type": "string"}}}


def test_everything_unsupported_is_told_at_once(server, evaluate):
    tests = [
        {"vars": {"say": "a"}, "assert": [{"type": "moderation"}, {"type": "meteor"}]},
        {
            "vars": {"say": "file://gone.md"},
            "assert": [{"type": "moderation"}, {"type": "webhook"}],
        },
        "file://gone.csv",
    ]
    providers = ["anthropic:claude", "vertex:gemini"]
    ran = evaluate(tests=tests, providers=providers, prompts=["file://gone.txt"], redteam={"a": 1})
    assert (ran.code, server.calls) == (2, [])
    for name in (
        "moderation",
        "meteor",
        "webhook",
        "gone.csv",
        "gone.txt",
        "gone.md",
        "redteam",
        *providers,
    ):
        assert ran.err.count(name) == 1, name


def test_keys_that_set_no_verdict_get_a_notice(evaluate):
    tests = [{"vars": {"say": word}, "asert": [{"type": "is-json"}]} for word in "ab"]
    ran = evaluate(tests=tests, sharing=True, version=2, evaluateOptions={"cache": True})
    assert ran.code == 0
    for words in ("`sharing` is", "`version` is", "`cache` is", "Did you mean `assert`?"):
        assert ran.err.count(words) == 1


@pytest.mark.parametrize(
    "provider",
    [
        {
            "id": "anthropic:messages:claude",
            "config": {"temperature": 0.5, "max_tokens": 99, "thinking": {"budget_tokens": 5}}
            | {"tools": [{"name": "weather", "input_schema": WEATHER}]},
        },
        {
            "id": "vertex:gemini",
            "config": {"generationConfig": {"temperature": 0.5, "maxOutputTokens": 99}}
            | {"tools": [{"functionDeclarations": [{"name": "weather", "parameters": WEATHER}]}]}
            | {"thinking": "{{ env.SOME_TOKEN }}"},
        },
    ],
)
def test_another_vendors_settings_carry_over(server, evaluate, provider):
    ran = evaluate(
        "--model",
        "ollama:fake",
        providers=[provider | {"transform": "output + '!'"}],
        asserts=[{"type": "equals", "value": "Hi!"}],
    )
    assert (ran.code, "leaves out `thinking`" in ran.err) == (0, True)
    body = server.calls[0].body
    assert (body["options"]["temperature"], body["options"]["num_predict"]) == (0.5, 99)
    assert body["tools"][0]["function"]["parameters"] == WEATHER


def test_a_program_is_replaced_or_chosen_by_its_name(project, server, evaluate):
    project.write("app.py", "def call_api(prompt, options, context):\n    return {'output': 'app'}")
    keys = {"providers": [{"id": "file://app.py", "label": "app"}, "anthropic:claude"]}
    keys["asserts"] = [{"type": "equals", "value": "app"}]
    assert (evaluate("-m", "app", **keys).code, server.calls) == (0, [])
    ran = evaluate("-m", "openai:fake", **keys)
    assert (ran.code, "which is not run" in ran.err) == (1, True)


def test_a_programs_credentials_are_sent_and_not_stored(project, server, evaluate, monkeypatch):
    monkeypatch.setenv("APP_TOKEN", "very-private")
    project.write(
        "app.py", "def call_api(_, o, c):\n    return {'output': o['config']['key'][::-1]}"
    )
    headers = {"Authorization": "Bearer {{ env.APP_TOKEN }}"}
    body = {"model": "fake", "messages": [{"role": "user", "content": "{{ prompt }}"}]}
    http = {"method": "POST", "headers": headers, "body": body}
    providers = [
        {"id": "file://app.py", "config": {"key": "{{ env.APP_TOKEN }}"}},
        {"id": f"{server.url}/v1/chat/completions", "config": http},
    ]
    asserts = [{"type": "contains-any", "value": ["etavirp", "Hi"]}]
    assert evaluate("--record", providers=providers, asserts=asserts).json["counts"]["pass"] == 2
    assert server.calls[0].headers["Authorization"] == "Bearer very-private"
    stored = [*project.path.glob(".assay/**/*.*"), *project.path.glob("tapes/*")]
    assert not [path for path in stored if b"very-private" in path.read_bytes()]
    server.stop()
    assert evaluate("--replay", providers=providers, asserts=asserts).code == 0


def test_a_price_is_not_that_of_another_model(evaluate):
    keys = {"providers": [{"id": "openai:fake", "config": {"cost": 1e-9}}]}
    keys["asserts"] = [{"type": "cost", "threshold": 1}]
    assert evaluate(**keys).code == 0
    assert evaluate("-m", "openai:other", **keys).case["cause"] == "check_error"


def test_functions_are_offered_as_tools(server, evaluate):
    server.script = Scripted(tool_calls=[("weather", {"city": "Rome"})])
    config = {"functions": [{"name": "weather", "parameters": WEATHER}]}
    asserts = [
        {"type": "is-valid-openai-function-call"},
        {"type": "javascript", "value": "output.name === 'weather'"},
    ]
    assert evaluate(providers=[{"id": "openai:fake", "config": config}], asserts=asserts).code == 0


@pytest.mark.parametrize("options", [{"maxConcurrency": 1}, {"delay": 1}])
def test_a_config_sets_the_pace(server, evaluate, options):
    server.script = Scripted("ok", delay=0.05)
    http = {"method": "POST", "body": {"model": "fake", "messages": []}}
    keys = {"tests": [{"vars": {"say": [*"abcd"]}}], "evaluateOptions": options}
    keys["providers"] = [{"id": f"{server.url}/v1/chat/completions", "config": http}]
    assert (evaluate(**keys).code, server.most_at_once) == (0, 1)
    assert (evaluate("-j", "4", **keys).code, server.most_at_once > 1) == (0, True)


def test_a_config_sets_the_timeout(server, evaluate):
    server.script = Scripted("ok", delay=5)
    assert evaluate(evaluateOptions={"timeoutMs": 20}).case["cause"] == "timeout"


def test_outputs_are_written_and_written_again(project, evaluate):
    names = [f"out/results.{suffix}" for suffix in ("json", "yaml", "csv", "html", "xml", "jsonl")]
    for word, failures in (("Hi", 0), ("Bye", 1)):
        ran = evaluate(outputPath=names, asserts=[{"type": "equals", "value": word}])
        texts = [(project.path / name).read_text("utf-8") for name in names]
        assert all(ran.json["run"] in text for text in texts)
        results = json.loads(texts[0])["results"]
        assert results == yaml.safe_load(texts[1])["results"]
        assert (results["stats"]["failures"], results["results"][0]["vars"]) == (
            failures,
            {"say": "Hi"},
        )


@pytest.mark.parametrize(
    "name", ["t.csv", "new/../t.csv", "link.csv", "promptfooconfig.yaml", "notes.json"]
)
def test_an_output_never_replaces_an_input_or_a_strangers_file(project, evaluate, name):
    project.write("t.csv", "say\nHi\n")
    project.write("notes.json", '{"mine": 1}')
    (project.path / "link.csv").symlink_to("t.csv")
    ran = evaluate(tests="t.csv", outputPath=name)
    assert (ran.code, "`outputPath`" in ran.err) == (0 if name == "notes.json" else 2, True)
    assert (project.path / "t.csv").read_text() == "say\nHi\n"
    assert (project.path / "notes.json").read_text() == '{"mine": 1}'


def test_a_file_of_tests_reads_files_of_the_project_alone(
    project, server, evaluate, tmp_path_factory
):
    outside = tmp_path_factory.mktemp("outside") / "note.txt"
    outside.write_text("far")
    project.write("cases/near.txt", "near")
    project.write("docs/top.txt", "top")
    names = ["near.txt", "docs/top.txt", "../docs/top.txt"]
    project.write("cases/t.json", [{"vars": {"say": f"file://{name}"}} for name in names])
    assert evaluate(tests="cases/t.json").code == 0
    assert sorted(call.prompt for call in server.calls) == ["near", "top", "top"]
    project.write("cases/t.json", [{"vars": {"say": f"file://{outside}"}}])
    assert evaluate(tests="cases/t.json").code == 2


def test_with_no_assay_toml_the_repository_is_the_project(project, server, monkeypatch):
    project.write("docs/top.txt", "top")
    project.write("evals/t.csv", "say\nfile://../docs/top.txt\n")
    config = {"prompts": ["{{ say }}"], "providers": ["openai:fake"], "tests": "t.csv"}
    project.write("evals/promptfooconfig.json", config)
    monkeypatch.chdir("evals")
    monkeypatch.setenv("HOME", str(project.path.with_name("home")))
    assert project.assay("run", "promptfooconfig.json").code == 2
    (project.path / ".git").mkdir()
    assert project.assay("run", "promptfooconfig.json").code == 0


def test_a_file_that_the_config_names_has_its_slots_filled(project, server, evaluate):
    project.write("part.txt", "To {{ who }}: {{ 1 + 1 }} {{ env.HOME }}")
    assert evaluate(tests=[{"vars": {"say": "file://part.txt", "who": "Al"}}]).code == 0
    assert server.calls[0].prompt == "To Al: {{ 1 + 1 }} {{ env.HOME }}"


def test_a_given_output_is_graded_as_no_models(server, evaluate):
    tests = [{"vars": {"say": "a"}, "providerOutput": {"n": 1}}]
    case = evaluate(tests=tests, asserts=[{"type": "javascript", "value": "output.n === 1"}]).case
    assert (case["outcome"], case["model"], server.calls) == ("pass", None, [])
