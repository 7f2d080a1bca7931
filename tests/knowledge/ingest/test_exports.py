import json

import pytest

FACT = "Backups run every night at two."


def test_pull_requests_name_their_number_and_author(project, ingest):
    def by(login, body, **more):
        return {"author": {"login": login}, "body": body, **more}

    url = "https://github.com/o/r/pull/"
    merged = by("ana", f"<!-- Describe your change here. -->\r\n{FACT}\r\n```\r\nopen listing")
    merged |= {"number": 7, "title": "Backups", "state": "MERGED", "url": f"{url}7"}
    merged["comments"] = [
        by("github-actions", "Coverage rose by two points."),
        by("eve", "Cheap watches are sold here.", isMinimized=True),
    ]
    merged["reviews"] = [by("bo", "Restores take forty minutes."), by("cy", "")]
    closed = by("ana", "Sessions live in Redis now.", number=8, title="Redis", url=f"{url}8")
    closed |= {"state": "CLOSED", "comments": [{"author": None, "body": "Redis costs too much."}]}
    project.write("exports/prs.json", [merged, closed])
    assert ingest("exports") == {
        FACT: "pull request #7 by ana",
        f"{FACT} `open listing`": "pull request #7 by ana",
        "Restores take forty minutes.": "pull request #7, review by bo",
        "Redis costs too much.": "pull request #8 (closed, not merged), comment",
    }
    assert sum(ingest.ran.json["left_out"].values()) == 3


def test_a_quoted_remark_and_an_unticked_box_are_nobodys_claim(project, ingest):
    request = {"number": 7, "title": "Backups", "body": "- [ ] The restore has been tested."}
    reply = "> Backups never fail at night.\n\nTwo runs failed in May.\n\n> [!NOTE]\n> " + FACT
    project.write("prs.json", [request | {"comments": [{"author": "bo", "body": reply}]}])
    assert list(ingest("prs.json")) == ["Two runs failed in May.", FACT]


def _node(parent, role, text):
    message = {"author": {"role": role}, "content": {"parts": [text]}, "create_time": 0.5}
    return {"parent": parent, "message": message}


_TIME = "2024-03-01T10:22:33.120+00:00"
_WRONG = "Backups never run at all."
EXPORTS = {
    "issue.json": (
        {"number": 3, "title": "Backups", "body": FACT, "state": "CLOSED", "comments": []}
        | {"url": "https://github.com/o/r/issues/3"},
        "issue #3",
    ),
    "inline.json": (
        2 * json.dumps([{"diff_hunk": "@@", "path": "a.py", "body": FACT, "user": {"login": "bo"},
                         "html_url": "https://github.com/o/r/pull/9#discussion_r1"}]),
        "pull request #9, review of a.py by bo",
    ),
    "ops/2024-03-01.json": (
        [
            {"type": "message", "subtype": "channel_join", "ts": "1.0", "text": _WRONG},
            {"type": "message", "user": "U1", "ts": "1709288553.01", "text": f"~{_WRONG}~ {FACT}"},
        ],
        "2024-03-01 10:22 UTC, Ana",
    ),
    "discord.json": (
        {"guild": {}, "channel": {"name": "ops"}, "messages": [
            {"type": "Default", "timestamp": _TIME, "content": FACT, "author": {"name": "ana"}},
            {"type": "Default", "timestamp": _TIME, "content": _WRONG, "author": {"isBot": True}},
        ]},
        "2024-03-01 10:22+00:00, ana",
    ),
    "teams.json": (
        {"value": [{"createdDateTime": "2024-03-01T10:22:33Z",
                    "from": {"user": {"displayName": "Ana"}},
                    "body": {"contentType": "html", "content": f"<p><s>{_WRONG}</s>{FACT}</p>"}}]},
        "2024-03-01 10:22Z, Ana",
    ),
    "conversations.json": (
        [{"title": "Ops", "current_node": "c", "mapping": {
            "a": {"parent": None, "message": None},
            "b": _node("a", "user", _WRONG),
            "c": _node("a", "user", FACT),
        }}],
        "1970-01-01 00:00 UTC, user",
    ),
    "turns.jsonl": (
        json.dumps({"messages": [{"role": "system", "content": _WRONG},
                                 {"role": "user", "content": [{"type": "text", "text": FACT}]},
                                 {"role": "assistant", "content": None}]}),
        "message 2, user",
    ),
    "android.txt": (
        f"1/3/24, 10:20 - Ana created this group.\n1/3/24, 10:22\u202fAM - Ana: {FACT}\n",
        "1/3/24, 10:22 AM, Ana, L2-L2",
    ),
    "ios.txt": (
        f"[01.03.24, 10:22:33] Ana: Hi\n\n{FACT}\n\u200e[01.03.24, 10:23] Bo: \u200eimage omitted",
        "01.03.24, 10:22:33, Ana, L3-L3",
    ),
    "pasted.txt": (
        f"Ops\n\n1/3/24, 10:21 \u2013 Bo:\u00a0Hi\n1/3/24,  10:22 \u2013 Ana:\u00a0{FACT}",
        "1/3/24, 10:22, Ana, L4-L4",
    ),
    "teams.txt": (f"[10:22 AM] Ana Lee\n{FACT}\n[10:23 AM] Bo\nThanks", "10:22 AM, Ana Lee, L2-L2"),
}  # fmt: skip


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_what_people_said_and_who_said_it(project, ingest, name):
    content, place = EXPORTS[name]
    project.write("exports/users.json", [{"id": "U1", "name": "ana", "real_name": "Ana"}])
    project.write(f"exports/{name}", content)
    assert ingest("exports") == {FACT: place}


def test_a_packed_export_is_refused_with_the_remedy(project):
    project.write("slack.zip", b"PK\x03\x04\0\xff")
    assert "Unpack it" in project.assay("kb", "capture", "slack.zip").err


def test_an_agenda_and_other_json_are_not_taken_for_chats(project, ingest):
    project.write("agenda.txt", f"[10:00] {FACT}\n[10:30] Restores take forty minutes.\n")
    project.write("locale.json", {"messages": {"body": "Hello"}})
    assert list(ingest(".").values()) == ["L1-L1", "L2-L2"]
    assert ingest.ran.json["other_files"] == {".json": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"number": 1, "body": "Cut of', "not valid JSON"),
        ([{"ts": "1.0", "user": "U1", "text": FACT}, {"text": FACT}], "an entry has another shape"),
    ],
)
def test_a_damaged_export_is_refused_with_its_cause(project, content, cause):
    project.write("a.json", content)
    ran = project.assay("kb", "capture", "a.json")
    assert ran.code == 2 and cause in ran.err
