import io
import shutil
import sys
import tarfile
import zipfile

import pytest

from assay.qualify.real.probes import hold_out, written_probes
from assay.qualify.repository import files as repository_files
from assay.qualify.repository.docs import Document, manual_of, slice_of
from assay.qualify.repository.files import name_of

PRIVATE = '[projects.secret]\nextract = "local"\n'


@pytest.fixture
def evaluate(project, repo):
    return lambda *flags, at=repo.path: project.assay(
        "eval", "real", "--repo", at, "--json", *flags
    )


def test_it_measures_each_layer_and_writes_nowhere_else(
    project, repo, evaluate, figures, monkeypatch
):
    monkeypatch.setenv("ASSAY_HOME", str(project.path / "home"))
    before = repo.files()
    ran = evaluate("--skip-llm")
    assert ran.code == 0
    expected = {
        "docs.sources": 2,
        "docs.lint_errors": 0,
        "docs.locator_rate": 1,
        "docs.hit_rate": 1,
        "docs.off_topic_missed": 1,
        "symbols.symbols": 1,
        "symbols.entity_pages": 1,
    }
    assert figures(ran).items() >= expected.items()
    assert ran.json["off"]["claims"] == "off: --skip-llm"
    assert repo.files() == before
    assert not list(project.path.rglob("knowledge"))


def test_a_held_out_task_is_in_no_page_of_the_base(repo):
    whole = slice_of(repo.path, manual_of(repo.path), 10_000)
    documents, [probe] = hold_out(whole)
    assert probe.task in (repo.path / probe.sources[0]).read_text()
    assert not any(probe.task in p.text for each in documents for p in each.passages)
    # A sentence that stands in two places cannot be held out.
    assert hold_out([*whole, *(Document.of("copy.md", each.text) for each in whole)])[1] == []


def test_only_a_page_of_the_right_source_is_a_hit(project, evaluate, figures):
    tasks = [
        {"task": "Tunnel through a SOCKS proxy", "source": "docs/proxies.rst"},
        {"task": "Configure SOCKS proxies", "source": "./docs/uploads.md"},
        {"task": "Speed up split_upload", "source": "ferry/chunks.py"},
    ]
    project.write("probes.yaml", {"probes": tasks, "off_topic": ["Checksum a zstd chunk"]})
    ran = evaluate("--skip-llm", "--probes", "probes.yaml")
    right, wrong = (each for each in ran.json["probes"]["docs"] if each["kind"] == "written")
    assert (right["rank"], wrong["rank"], wrong["selected"]) == (1, None, ["docs/proxies.rst"])
    assert figures(ran)["symbols.code_hit_rate"] == 1
    assert (ran.code, ran.cases["ferry/docs.off_topic_missed"]["outcome"]) == (1, "fail")


@pytest.mark.parametrize(
    ("probes", "flags", "message"),
    [
        ({"probes": [{"task": "Go", "source": "docs/gone.md"}]}, (), "from the top"),
        ({"probes": [{"task": "", "source": "docs/uploads.md"}]}, (), "a line of text"),
        ({"probes": [{"task": "Go", "source": "docs/uploads.md"}]}, ("--max-chars", 99), "Raise"),
        ({"probes": []}, (), "no task"),
    ],
)
def test_a_mistake_in_the_probes_is_named(project, evaluate, probes, flags, message):
    project.write("probes.yaml", probes)
    ran = evaluate("--probes", "probes.yaml", *flags)
    assert ran.code == 2 and message in ran.err


def test_shipped_tasks_are_used_where_their_files_exist(repo):
    name = "docs/en/docs/tutorial/cors.md"
    probes = written_probes(None, "fastapi", repo.path, [name])
    assert [probe.sources for probe in probes if probe.kind != "off_topic"] == [(name,)]


def test_no_probe_is_no_pass(project, repo, evaluate):
    (repo.path / "docs/uploads.md").unlink()
    ran = evaluate("--skip-llm")
    assert (ran.code, ran.cases["ferry/docs.hit_rate"]["outcome"]) == (1, "fail")
    assert "--probes" in project.assay("show").out


def test_the_slice_is_bounded_and_skips_translations_and_changelogs(repo):
    unwanted = "docs/zh-hant/a.md README.ja.md CHANGES.rst docs/release-notes.md tests/a.md w.txt"
    for name in (*unwanted.split(), "docs/history-of-design.md", "docs/en/a.txt"):
        repo.write(name, f"The text of {name}.")
    names = manual_of(repo.path)
    assert [name.removeprefix("docs/") for name in names] == (
        ["en/a.txt", "history-of-design.md", "proxies.rst", "uploads.md"]
    )
    for limit in range(0, 1200, 60):
        chosen = slice_of(repo.path, names, limit)
        assert sum(len(document.text) for document in chosen) <= limit
        assert chosen == slice_of(repo.path, names[::-1], limit)


@pytest.mark.parametrize("form", ["gztar", "zip", "url"])
def test_an_archive_or_a_url_gives_what_the_folder_gives(project, repo, evaluate, form):
    if form == "url":
        repo.commit("Start", {".gitattributes": "docs export-ignore\n"})
        at = repo.path.as_uri()
    else:
        at = shutil.make_archive(project.path / "ferry-1.2.0", form, repo.path.parent, "ferry")
    packed, plain = evaluate("--skip-llm", at=at).json, evaluate("--skip-llm").json
    keys = ("repository", "sources", "metrics", "probes")
    assert [packed[key] for key in keys] == [plain[key] for key in keys]


def test_an_archive_cannot_reach_outside_or_pass_the_limit(project, evaluate, monkeypatch):
    with zipfile.ZipFile("out.zip", "w") as archive:
        archive.writestr("../out.md", "Text.")
    assert "lies outside it" in evaluate(at="out.zip").err
    with tarfile.open("link.tar", "w") as archive:
        link = tarfile.TarInfo("link.md")
        link.type, link.linkname = tarfile.SYMTYPE, str(project.write("mine.md", "My own text."))
        archive.addfile(link)
        data = tarfile.TarInfo("data.bin")
        data.size = 2_000
        archive.addfile(data, io.BytesIO(bytes(2_000)))
    assert "has no Markdown" in evaluate(at="link.tar").err
    project.write("cut.tar", (project.path / "link.tar").read_bytes()[:1_500])
    assert "Cannot unpack" in evaluate(at="cut.tar").err
    monkeypatch.setattr(repository_files, "MAX_BYTES", 1_000)
    assert "Use a part of it" in evaluate(at="link.tar").err


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("--upload-pack=x", "takes a folder"),
        ("", "takes a folder"),
        ("notes.md", "not a tar or zip"),
        ("file:///no/such/repository", "`git clone` failed"),
        ("file://me:secret@/no/such/repository", "holds a login"),
    ],
)
def test_a_bad_repository_is_named(project, evaluate, written, message):
    project.write("notes.md", "Text.")
    ran = evaluate(at=written)
    assert ran.code == 2 and message in ran.err and "secret" not in ran.err


def test_a_name_has_no_version_or_suffix():
    places = ("a-b-3.1.tar.gz", "a-b.zip", "file:///x/a-b.git/", "me@host:a-b.git", "x/a-b/.git")
    assert set(map(name_of, places)) == {"a-b"}


def test_missing_layers_are_off_with_their_remedy(evaluate, monkeypatch):
    monkeypatch.setitem(sys.modules, "tree_sitter", None)
    monkeypatch.delitem(sys.modules, "assay.knowledge.ingest.definitions", raising=False)
    ran = evaluate()
    off = ran.json["off"]
    assert "assay-llm[symbols]" in off["symbols"]
    assert "--model" in off["claims"]
    assert all(name.startswith("ferry/docs.") for name in ran.cases)


def test_claims_stand_apart_and_replay_from_a_copy(project, repo, evaluate, figures, reader):
    ran = evaluate("-m", "ollama:fake", "--record")
    assert ran.code == 0
    assert (figures(ran)["claims.claims"], figures(ran)["claims.locator_rate"]) == (1, 1)
    [held_out] = (each for each in ran.json["probes"]["docs"] if each["kind"] == "held_out")
    assert not any(held_out["task"] in call.prompt for call in reader.calls)
    assert "claims.locator_rate" in (project.path / "knowledge/log.md").read_text()
    reader.calls.clear()
    copy = shutil.copytree(repo.path, project.path / "ferry")
    assert figures(evaluate("-m", "ollama:fake", "--replay", at=copy)) == figures(ran)
    assert not reader.calls


def test_a_model_that_finds_nothing_fails(evaluate, server):
    server.script = '{"claims": []}'
    ran = evaluate("-m", "ollama:fake", "--model-chars", 1)
    assert (ran.code, len(server.calls)) == (1, 1)
    assert ran.cases["ferry/claims.locator_rate"]["outcome"] == "fail"


@pytest.mark.parametrize("owner", ["the user", "the repository", "a part of it"])
def test_a_private_repository_goes_only_to_a_local_model(
    project, repo, evaluate, reader, monkeypatch, owner
):
    home = {"the user": project.path, "the repository": repo.path}.get(owner, repo.path / "docs")
    (home / "assay.toml").write_text(PRIVATE)
    monkeypatch.chdir(home)
    assert project.assay("kb", "capture", repo.path / "docs/proxies.rst", "-p", "secret").code == 0
    monkeypatch.chdir(project.path)
    ran = evaluate("-m", "openai:fake")
    assert (ran.code, reader.calls) == (2, []) and "must stay on this machine" in ran.err
    assert evaluate("-m", "ollama:fake", "--record").code == 0
    assert not any("8 MB" in tape.read_text() for tape in project.path.glob("tapes/*"))
