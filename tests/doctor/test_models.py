import json

import pytest
from huggingface_hub import constants

from assay.cli.common.console import Console
from assay.core.observer import Observer
from assay.models.engine.cache import CacheEntry, Record

ROLES = """
    [roles]
    default = "ollama:fake"
    judge = "ollama:absent"
    [models.served]
    model = "openai:other"
"""


@pytest.fixture(autouse=True)
def empty_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


@pytest.fixture
def pulled(server):
    names = []

    def pull(body):
        names.append(name := body["model"])
        layer = {"status": "pulling", "digest": "a", "total": 42_000_000}
        steps = [{"status": "pulling manifest"}, layer, layer | {"completed": 42_000_000}]
        if name == "nowhere":
            steps = [{"error": "pull model manifest: file does not exist"}]
        elif name != "broken":
            server.digests[name] = "0" * 64
            steps.append({"status": "success"})
        return "\n".join(map(json.dumps, steps)).encode()

    server.routes["/api/pull"] = pull
    return names


def states(ran):
    return {row["model"]: row["state"] for row in ran.json["models"]}


def test_list_shows_the_projects_models_and_those_on_offer(project, server):
    project.write("assay.toml", ROLES)
    server.digests["big:cloud"] = "1"
    ran = project.assay("models", "list", "--json")
    rows = {row["model"]: row for row in ran.json["models"]}
    assert list(rows)[:4] == ["ollama:fake", "ollama:absent", "served", "ollama:other"]
    assert rows["ollama:fake"]["identity"] == f"sha256:{server.digests['fake']}"
    assert (rows["ollama:absent"]["state"], rows["ollama:big:cloud"]["cloud"]) == ("missing", True)
    assert "served = openai:other" in project.assay("models", "list").out
    server.stop()
    ran = project.assay("models", "list", "--json")
    assert (ran.code, set(states(ran).values())) == (0, {"unreachable"})


def test_list_shows_each_quantization_that_is_prepared(project, server, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(project.path / "hub"))
    (project.path / "hub/models--acme--tiny").mkdir(parents=True)
    facts = {"parameters": 1, "trained_context": 1, "chat_template": "", "served": {}}
    for kind in ("default", "Q4_0"):
        entry = CacheEntry(f"acme/tiny-{kind}", key="acme/tiny")
        entry.get([], lambda: Record(path="tiny.gguf", digest="sha256:1", **facts), Observer())
    listed = [name for name in states(project.assay("models", "list", "--json")) if "acme" in name]
    assert listed == ["local:acme/tiny", "local:acme/tiny:Q4_0"]


def test_check_neither_asks_nor_fetches(project, server, pulled, monkeypatch):
    monkeypatch.setattr(Console, "confirm", lambda *_: pytest.fail("It prompted."))
    project.write("assay.toml", ROLES)
    ran = project.assay("models", "ensure", "--check", "--json")
    assert states(ran) == {"ollama:fake": "ready", "ollama:absent": "missing", "served": "ready"}
    assert (ran.code, pulled, server.calls) == (1, [], [])
    assert project.assay("models", "ensure", "--check", "served").code == 0
    assert project.assay("models", "ensure", "--check", "local:acme/tiny").code == 1
    assert not (project.path / "cache").exists()
    server.stop()
    assert project.assay("models", "ensure", "--check", "served").code == 1


@pytest.mark.parametrize(("answer", "code"), [(None, 2), (False, 2), (True, 0)])
def test_a_pull_needs_consent(project, pulled, monkeypatch, answer, code):
    monkeypatch.setattr(Console, "confirm", lambda *_: answer)
    project.write("assay.toml", ROLES)
    ran = project.assay("models", "ensure")
    assert (ran.code, pulled) == (code, ["absent"] if answer else [])
    assert ("42 MB" if answer else "--yes") in ran.err


def test_one_failure_does_not_stop_the_rest(project, pulled):
    names = ("ollama:nowhere", "ollama:broken", "openai:fakr", "local:no.gguf", "ollama:new")
    ran = project.assay("models", "ensure", "--yes", "--json", *names)
    nowhere, broken, misspelt, absent, new = ran.json["models"]
    assert (ran.code, new["state"], new["fetched"]) == (1, "ready", True)
    assert "file does not exist" in nowhere["detail"]
    assert "broke off" in broken["detail"]
    assert "Did you mean 'fake'?" in misspelt["detail"]
    assert "no such file" in absent["detail"]


def test_the_models_of_suites(project, pulled):
    cases = [{"id": "a"}, {"id": "b", "model": "ollama:two", "checks": [{"judge": "Is polite."}]}]
    project.suite("suites/a.yaml", model="ollama:one", judge_model="ollama:wise", cases=cases)
    project.suite("suites/taped.yaml", model="ollama:taped", tape="replay")
    assert project.assay("models", "ensure", "suites", "--yes").code == 0
    assert pulled == ["one", "two", "wise"]
    assert project.assay("models", "ensure", "suites", "--check").code == 0


@pytest.mark.parametrize(
    "arguments", [(), ("llama3",), ("absent.yaml",), ("ollama:fake", "--check", "--yes")]
)
def test_bad_usage_of_ensure(project, server, arguments):
    assert project.assay("models", "ensure", *arguments).code == 2


def profile(project, *arguments):
    return project.assay("models", "profile", "--json", *arguments).json


def test_a_copied_profile_is_the_users_and_is_never_overwritten(project):
    shipped = profile(project, "ollama:qwen3:8b")
    assert (shipped["profile"], shipped["shipped"]) == ("qwen", True)
    own = profile(project, "ollama:qwen3:8b", "--copy")
    assert own == shipped | {
        "shipped": False,
        "path": str(project.path / "model-profiles/qwen.yaml"),
    }
    assert project.assay("models", "profile", "ollama:qwen3:8b", "--copy").code == 2
    mine = project.write("model-profiles/phi.yml", "match: other")
    assert project.assay("models", "profile", "ollama:phi", "--copy").code == 2
    assert mine.read_text() == "match: other"


@pytest.mark.parametrize("reference", ["ollama:phi4:14b", "local:../m/Phi [v2].gguf"])
def test_a_copy_of_the_default_takes_over_that_model_alone(project, reference):
    assert profile(project, reference, "--copy")["shipped"] is False
    assert profile(project, "ollama:gemma3")["profile"] == "gemma"
    assert profile(project, "ollama:mistral")["shipped"] is True


def test_a_profile_is_shown_with_the_alias_over_it(project):
    project.write(
        "assay.toml",
        """
        roles.default = "a"
        [models.a]
        model = "openai:x"
        profile = "llama"
        settings = {top_k = 3, tool_calling = "native"}
        """,
    )
    shown = profile(project)
    assert (shown["profile"], shown["repair"]["strategy"]) == ("llama", "llm")
    assert (shown["settings"], shown["tool_calling"]) == ({"top_k": 3}, {"intent": "native"})
    assert "llama (yours)" in project.assay("models", "profile", "--copy").out
