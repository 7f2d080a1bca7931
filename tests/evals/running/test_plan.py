import pytest

from assay.evals.running import plan


@pytest.mark.parametrize("room", [0, 4000, 2**20])
def test_jobs_in_memory_and_on_disk_keep_their_places(project, server, monkeypatch, room):
    monkeypatch.setattr(plan, "_BYTES_IN_MEMORY", room)
    server.script = lambda call: call.prompt
    cases = [{"id": word, "prompt": word, "checks": [{"equals": word}]} for word in "dbeac"]
    cases[1]["target"] = {"command": ["echo", "b"]}
    assert project.run(cases=cases).code == 0
    assert [(row["id"], row["output"]) for row in project.samples()] == [(w, w) for w in "dbeac"]
