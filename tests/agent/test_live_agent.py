import pytest


@pytest.mark.live
def test_a_real_model_completes_a_tool_loop(project, real_model):
    project.write("ws/notes.txt", "The gate code is 4721.\n")
    settings = "settings: {temperature: 0, max_tokens: 120}"
    project.write(
        "recipes/look.yaml", f"steps:\n- {{paradigm: tool_loop, tools: [read], {settings}}}"
    )
    ran = project.assay(
        *("agent", "Read notes.txt and tell me the gate code.", "--recipe", "look"),
        *("--workspace", "ws", "--model", real_model("embedded"), "--max-steps", 8, "-y", "--json"),
    )
    print(ran.json["answer"])
    assert (ran.code, ran.json["outcome"]) == (0, "done")
    assert any(attempt["status"] == "allowed" for attempt in ran.json["attempts"])
