"""Real servers. These assert our handling, and only log what the model thinks."""

import pytest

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
