import os

import pytest

pytestmark = pytest.mark.live


@pytest.mark.parametrize("server", ["embedded", "ollama", "llama-server"])
def test_a_real_server_has_no_problem(project, real_model, doctor, server):
    reference = real_model(server).replace("360M", "135M")
    reference = reference.replace("360m", "135m") if server == "ollama" else reference
    assert project.assay("models", "ensure", reference, "--yes").code == 0
    assert project.assay("models", "ensure", reference, "--check").code == 0
    found = doctor(reference)
    print(found.flaws)
    assert found.code == 0
    for check in ("window", "overflow", "schema", "template", "tools"):
        assert found[check]["status"] == "ok"


def test_ollamas_v1_cuts_and_the_guard_sees_it(project, real_model, doctor, monkeypatch):
    real_model("ollama")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{os.environ['OLLAMA_HOST']}/v1")
    found = doctor("openai:smollm2-135m")
    assert found["overflow"]["status"] == "problem"

    def history(words):
        texts = {"user": "the cat " * (words // 2), "assistant": "Noted."}
        earlier = [{"role": role, "content": text} for role, text in texts.items()]
        return [*earlier, {"role": "user", "content": "Say hello."}]

    too_long = found.json["models"][0]["window"] + 100
    ran = project.run(
        model="openai:smollm2-135m",
        prompt=None,
        settings={"max_tokens": 4, "truncated": "grade", "temperature": 0},
        cases=[
            {"id": "fits", "messages": history(500)},
            {"id": "cut", "messages": history(too_long)},
        ],
    )
    assert ran.cases["fits"]["cause"] != "context_overflow"
    assert ran.cases["cut"]["cause"] == "context_overflow"
