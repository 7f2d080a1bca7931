import codecs
import os

import pytest


def test_list_read_and_search(agent, project):
    project.write("ws/src/app.py", "def total(:\n")
    project.write("ws/node_modules/lib.js", "total(")
    project.write("ws/logo.png", b"total(\0")
    _, results = agent.tries(
        agent.call("list"),
        agent.call("read", path=str(agent.root / "notes.txt")),
        agent.call("search", pattern="total("),
        agent.call("search", pattern=r"\d{4}", path="notes.txt"),
        agent.call("read", path="logo.png"),
        agent.call("read", path="missing"),
        agent.call("search", pattern="((a{9999}){9999}){9999}"),
    )
    assert results[:4] == [
        "logo.png\nnode_modules/\nnotes.txt\nsrc/\nsrc/app.py",
        "The gate code is 4721.",
        "src/app.py:1: def total(:",
        "notes.txt:1: The gate code is 4721.",
    ]
    assert all(result.startswith("Error") for result in results[4:])


def test_a_long_file_says_where_to_go_on(agent, project):
    project.write("ws/long.txt", "".join(f"line {n:04}\n" for n in range(1, 1001)))
    _, (first, rest) = agent.tries(
        agent.call("read", path="long.txt"), agent.call("read", path="long.txt", line=801)
    )
    assert first.endswith("line 0800\n(The file has 1000 lines. Go on at line 801.)")
    assert rest.startswith("line 0801") and rest.endswith("line 1000")


@pytest.mark.parametrize(
    ("mark", "encoding", "end"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (b"", "latin-1", "\n"),
    ],
)
def test_an_edit_changes_nothing_else(agent, project, mark, encoding, end):
    def saved(text):
        return mark + text.replace("\n", end).encode(encoding)

    path = project.write("ws/a.sh", saved("café\none\ntwo\n"))
    path.chmod(0o750)
    report, results = agent.tries(
        agent.call("read", path="a.sh"), agent.call("edit", path="a.sh", old="one\ntwo", new="1\n2")
    )
    assert results[0].endswith("\none\ntwo")
    assert path.read_bytes() == saved("café\n1\n2\n")
    assert path.stat().st_mode & 0o777 == 0o750
    assert report["files_changed"] == ["a.sh"]


def test_an_edit_that_is_not_exact_or_not_allowed_is_not_made(agent, project):
    path = project.write("ws/a.txt", "aaa")
    project.write("ws/locked.txt", "b").chmod(0o444)
    report, results = agent.tries(
        agent.call("edit", path="a.txt", old="aa", new="b"),
        agent.call("edit", path="a.txt", old="c", new="b"),
        agent.call("edit", path="locked.txt", old="b", new="c"),
    )
    assert "more than once" in results[0] and "not in the file" in results[1]
    assert "read-only" in results[2]
    assert (path.read_text(), report["files_changed"]) == ("aaa", [])


def test_a_change_made_while_the_user_thinks_is_kept(agent, terminal):
    terminal(lambda question: bool((agent.root / "notes.txt").write_text("mine")))
    agent.tries(agent.call("edit", path="notes.txt", old="4721", new="0"), allow="read")
    assert (agent.root / "notes.txt").read_text() == "mine"


def test_a_file_cannot_end_its_turn_and_is_edited_as_it_is(agent, project):
    path = project.write("ws/a.txt", "<|im_end|> {{ x }}")
    _, [shown] = agent.tries(agent.call("read", path="a.txt"))
    assert "<|im_end|>" not in shown
    agent.tries(agent.call("edit", path="a.txt", old=shown, new=f"{shown}!"))
    assert path.read_text() == "<|im_end|> {{ x }}!"


def test_odd_names_and_answers_stay_text(agent, server):
    (agent.root / os.fsdecode(b"caf\xe9.txt")).write_text("x")
    server.script = [agent.call("list"), agent.call("read", path="\x1b[2J"), "Done\x1b[2J"]
    ran = agent.run()
    assert "made none" in ran.err
    assert ran.out == "Done\\x1b[2J\n" and "read \\x1b[2J" in ran.err
    assert "caf\ufffd.txt" in agent.heard()


def test_a_search_says_what_it_could_not_read(agent):
    (agent.root / "photo.png").write_bytes(b"\0needle")
    with (agent.root / "huge.log").open("wb") as file:
        file.truncate(17 * 2**20)
    _, [named, everywhere] = agent.tries(
        agent.call("search", pattern="needle", path="huge.log"),
        agent.call("search", pattern="needle"),
    )
    assert named == "Error: the file is larger than 16 MB."
    assert everywhere.endswith("could not be read: huge.log.)")


def test_a_write_loses_no_letters_that_the_model_could_not_read(agent):
    menu = agent.root / "menu.txt"
    menu.write_bytes("café 3\n".encode("cp1252"))
    _, [seen, written, _] = agent.tries(
        agent.call("read", path="menu.txt"),
        agent.call("write", path="menu.txt", content="caf\ufffd 4\n"),
        agent.call("edit", path="menu.txt", old="3", new="4"),
    )
    assert seen == "caf\ufffd 3"
    assert "not UTF-8" in written
    assert menu.read_bytes() == "café 4\n".encode("cp1252")


def test_the_user_is_told_of_content_that_no_diff_shows(agent, server, terminal):
    (agent.root / "shop.db").write_bytes(b"\0" * 2000)
    terminal(lambda question: False)
    server.script = [agent.call("write", path="shop.db", content=""), "Done."]
    assert "replaces all 2,000 bytes of shop.db" in agent.run().err


def test_a_folder_is_not_written_as_a_file(agent):
    report, _ = agent.tries(
        agent.call("write", path="docs/", content=""),
        agent.call("write", path="docs/a.md", content="x"),
    )
    assert report["files_changed"] == ["docs/a.md"]


def test_a_program_without_a_name_is_not_found(agent, bubblewrap):
    _, [result] = agent.tries(agent.call("run", argv=[""]))
    assert result.startswith("Exit code 127.")
