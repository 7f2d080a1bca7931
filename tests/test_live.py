"""Real servers. These assert our handling, and only log what the model thinks."""

import pytest

import assay

pytestmark = [
    pytest.mark.live,
    pytest.mark.parametrize("kind", ["embedded", "ollama", "llama-server"]),
]


def test_the_quickstart_is_graded(project, real_model, checkout, kind):
    suite = checkout / "examples/quickstart.yaml"
    ran = project.assay("run", suite, "--model", real_model(kind), "--yes", "--json")
    print(kind, ran.json["counts"])
    assert ran.code in (0, 1)
    assert ran.json["counts"]["pass"] + ran.json["counts"]["fail"] == 8
    assert all(sample["output_tokens"] and sample["seconds"] for sample in project.samples())
    [identity] = ran.json["models"].values()
    assert identity["verified"] == (kind != "llama-server")


def test_real_faults_get_their_causes(project, real_model, checkout, kind):
    cases = [
        {"id": "context_overflow", "prompt": "one two three four " * 10_000},
        {"id": "output_truncated", "prompt": "Tell a long story.", "settings": {"max_tokens": 3}},
        {"id": "unsupported", "settings": {"effort": "high"}},
        {"id": "unsupported image", "images": str(checkout / "docs/images/history.png")},
    ]
    ran = project.run("--yes", model=real_model(kind), cases=cases)
    assert [case["cause"] for case in ran.json["cases"]] == [c["id"].split()[0] for c in cases]
    assert ran.code == 3


def test_a_program_is_observed_and_replayed(project, real_model, checkout, kind):
    target = {"python": f"{checkout}/examples/applications/handbook.py:answer", "path": "answer"}
    cases = [{"vars": {"question": "How many days of holiday do staff get?"}}]
    keys = {"model": None, "prompt": None, "target": target, "cases": cases}
    ran = project.run("--model", real_model(kind), "--yes", "--record", **keys)
    [live] = project.samples()
    print(kind, live["output"])
    assert ran.case["cause"] in (None, "output_truncated") and live["output_tokens"]
    assert project.run("--replay").case["outcome"] == ran.case["outcome"]
    assert project.samples()[0]["output"] == live["output"]


def test_a_served_stream_comes_in_pieces_and_is_proved(project, real_model, kind):
    import openai

    messages = [{"role": "user", "content": "Tell a long story."}]
    with (
        assay.serve(real_model(kind), port=0, yes=True) as server,
        openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused") as client,
    ):
        asked = {"model": "any", "messages": messages, "max_tokens": 8, "temperature": 0}
        chunks = list(client.chat.completions.create(**asked, stream=True))
    pieces = [text for chunk in chunks if (text := chunk.choices[0].delta.content)]
    [sample] = project.samples()
    assert len(pieces) > 2 and "".join(pieces) == sample["output"]
    assert (sample["cause"], sample["output_tokens"]) == ("output_truncated", 8)
