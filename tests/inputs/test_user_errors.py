"""No mistake of a user's, and no fault of their machine, ends in a traceback."""

import errno
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import click
import pytest

from assay.cli import assay
from assay.core.failures import explain
from assay.core.files.text import read_text

# What each command needs beside the path that is tried. Their work is refused, or is short.
WITH_A_PATH = [
    "init {}",
    "run {}",
    "watch {} --cycles 1",
    "tape list {}",
    "tape promote {}",
    "precook {}",
    "ask {} text",
    "critique {} --criterion polite -m ollama:fake",
    "models qualify ollama:fake --role judge --examples {}",
    "agent text --workspace . --recipe {}",
    "solve graph-audit {} --dir job",
    "score {} --oracle {}",
    "kb capture {} --project p",
    "kb context text --kb {}",
    "kb add decision Title --project p --kb {}",
    "export --out {}",
    "report --out {}",
]
WRONG_PATHS = [
    *("missing.yaml", "folder.yaml", "empty.yaml", "binary.yaml", "binary.md", "binary.jsonl"),
    *("empty.yaml/below.yaml", "loop", "~nobody-here/a.yaml", "x" * 300, "caf\udce9.yaml"),
]


@pytest.mark.parametrize("command", WITH_A_PATH)
def test_a_wrong_path(project, server, monkeypatch, command):
    monkeypatch.setenv("ASSAY_DEFAULT_MODEL", "ollama:fake")
    project.run()
    (project.path / "folder.yaml").mkdir()
    (project.path / "loop").symlink_to("loop")
    project.write("empty.yaml", "")
    for suffix in ("yaml", "md", "jsonl"):
        project.write(f"binary.{suffix}", bytes(range(256)))
    results = [project.assay(*command.replace("{}", path).split()) for path in WRONG_PATHS]
    assert any(ran.code == 2 for ran in results)
    assert all("Error:" in ran.err for ran in results if ran.code == 2)


def commands(group=assay, *above):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        if isinstance(command, click.Group):
            yield from commands(command, *above, name)
        else:
            yield (*above, name), command


def test_a_flag_that_takes_a_number_refuses_a_word(project):
    for path, command in commands():
        for flag in command.params:
            if flag.type.name.startswith(("integer", "float", "duration")):
                ran = project.assay(*path, flag.opts[0], "many")
                assert (ran.code, flag.opts[0] in ran.err) == (2, True), path


def test_a_number_too_large_to_store(project):
    assert project.assay("runs", "--limit", "9" * 30).code == 2


@pytest.mark.parametrize("name", ["~nobody-here.csv", "a\0b.csv", "x" * 300 + ".csv"])
def test_a_wrong_path_inside_a_suite(refused, name):
    assert refused(cases=name).startswith("Error: ")


def test_a_state_folder_that_is_a_file(monkeypatch, refused):
    monkeypatch.setenv("ASSAY_HOME", "suite.yaml/state")
    assert "ASSAY_HOME is suite.yaml/state" in refused()


@pytest.mark.parametrize(
    "url", ["http://", "http://[", "http://127.0.0.1:99999", "{}/a\x01", "{}/\udce9"]
)
def test_a_malformed_address(server, monkeypatch, refused, model, url):
    for name in server.environment:
        monkeypatch.setenv(name, url.format(server.url))
    variable = "OLLAMA_HOST" if model.startswith("ollama") else "OPENAI_BASE_URL"
    assert f"in {variable}, is not a URL" in refused(model=model)


def test_a_password_that_cannot_be_sent_is_not_shown(server, monkeypatch, refused):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//me:private日本@"))
    assert "private" not in refused()


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ('# default\n[roles]\njudge = "a"\ndefualt = "b"', "assay.toml:4 "),
        ('[models.a]\nmodel = "ollama:a"\n[models.b]\nmodel = 7', "assay.toml:4 "),
        ('[roles]\n\n[models.b]\nurl = "b"', "assay.toml:3 "),
        ('[models.a]\nmodel = "ollama:fake"\nsettings = {top_p = 7}', "assay.toml:3 "),
        ("[roles]\ndefault = ollama", "line 2"),
    ],
)
def test_a_mistake_in_the_configuration_has_a_line(project, refused, toml, words):
    project.write("assay.toml", toml)
    assert words in refused(model="a")


def test_a_no_break_space_is_named(project, refused):
    project.write("c.yaml", "- text:\xa0a")
    assert "no-break space" in refused(cases="c.yaml")
    project.write("suite.yaml", "prompt: a\nsettings:\n  seed:\xa01")
    assert "no-break space" in refused()


def test_a_column_of_expected_answers_that_nothing_checks(project, promptfoo):
    project.write("t.csv", "Who,Expected\nAl,no\n")
    assert "Name the column __expected" in promptfoo(tests="t.csv").err


def test_a_pipe_is_read_whole():
    reading, writing = os.pipe()
    os.write(writing, "The very first words.".encode("utf-16"))
    os.close(writing)
    assert read_text(Path(f"/dev/fd/{reading}")) == "The very first words."
    os.close(reading)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("argument", ["--version", "schema"])
def test_output_to_a_full_disk(project, argument):
    with Path("/dev/full").open("w") as full, project.spawn(argument, stdout=full) as process:
        message = process.communicate()[1]
    assert message == "Error: No space left on device. Free some space, and run it again.\n"
    assert process.returncode == 3


def test_output_that_nobody_reads(project):
    reading, writing = os.pipe()
    os.close(reading)
    with project.spawn("schema", stdout=writing, stderr=subprocess.PIPE) as process:
        os.close(writing)
        assert (process.communicate()[1], process.returncode) == ("", 3)


def test_only_the_surroundings_are_explained():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("PRAGMA max_page_count = 1")
        with pytest.raises(sqlite3.OperationalError) as full:
            database.execute("CREATE TABLE a (b)")
        with pytest.raises(sqlite3.OperationalError) as our_own:
            database.execute("SELECT nothing")
    in_a_task = explain(ExceptionGroup("", [full.value]))
    assert (in_a_task.exit_code, "disk is full" in str(in_a_task)) == (3, True)
    assert explain(PermissionError(errno.EACCES, "Permission denied", "a")).exit_code == 2
    assert explain(our_own.value) is explain(ExceptionGroup("", [full.value, KeyError()])) is None


def test_too_many_repeats_are_refused_by_the_flag(project):
    ran = project.run("--repeats", 100_001)
    assert ran.code == 2
    assert "--repeats" in ran.err
