"""`kb serve`, through the official client."""

import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters

from assay.integrations.mcp_server import make_server

PRIVATE = '[projects.payroll]\ndossier = "local"\n'


def call(server, tool, **arguments):
    async def once():
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(once())


def test_a_client_gets_the_manifest_over_stdio_from_any_folder(kb, tmp_path_factory):
    kb.project.write("assay.toml", f'[projects.auth]\ndomains = ["security"]\n{PRIVATE}')
    kb.page("ban", "Never share a token cache", type="anti-pattern", scope="project:auth")
    kb.page("logs", "Tokens stay out of logs", scope="domain:security")
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "assay", "kb", "serve", "-p", "auth", f"--kb={kb.project.path / 'knowledge'}"],
        cwd=tmp_path_factory.mktemp("editor"),
        env={"ASSAY_RETRIEVAL": "words"},
    )

    async def talk():
        async with Client(server) as client:

            async def ask(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                assert json.loads(result.content[0].text) == result.structured_content
                return result.structured_content

            tools = (await client.list_tools()).tools
            assert " ".join(t.name for t in tools) == "context search page receipt pages propose"
            manifest = await ask("context", task="Add a token cache", receipt=True)
            assert manifest["text"] == kb.context("Add a token cache", "auth")["text"]
            assert [page["id"] for page in manifest["selected"]] == ["ban", "logs"]
            assert (await ask("search", query="logging"))["pages"][0]["id"] == "logs"
            assert (await ask("page", id="ban"))["body"] == "# Never share a token cache"
            assert (await ask("receipt", id=manifest["receipt"]))["verified"]
            assert kb.run("receipt", "verify", manifest["receipt"]).code == 0

            kb.page("ban", "Never share a token cache", scope="project:auth", status="retracted")
            assert "ban" not in (await ask("context", task="Add a token cache"))["text"]
            assert not (await ask("receipt", id=manifest["receipt"]))["verified"]
            refused = await client.call_tool("context", {"task": "x", "project": "payroll"})
            assert "'auth' alone" in refused.content[0].text

    asyncio.run(talk())


def test_nothing_of_a_private_page_is_sent_until_its_project_allows_it(kb):
    kb.project.write("assay.toml", PRIVATE)
    kb.page("general", "Bonuses are public")
    kb.page("hush-1", "Bonuses: hush", scope="project:payroll", overrides=["general"])
    kb.page("hush-2", "Bonuses: hush", cites=["hush-1"])
    kb.page("hush-3", "Bonuses: hush", scope="project:payroll", status="stale")
    kb.project.write("knowledge/hush-4.md", "---\nscope: hush\n---")
    receipt = kb.context("bonuses", "payroll", "--receipt")["receipt"]
    server = make_server(None, None)
    calls = [
        *(("context", {"task": "bonuses", "project": name}) for name in ("payroll", "shop", None)),
        ("search", {"query": "bonuses", "project": "payroll"}),
        ("page", {"id": "general", "project": "payroll"}),
        ("receipt", {"id": receipt}),
    ]
    replies = [str(call(server, tool, **arguments)) for tool, arguments in calls]
    assert not [reply for reply in replies if "hush" in reply]
    assert "withheld" in replies[0]
    assert "Bonuses are public" not in replies[0]
    assert "Bonuses are public" in replies[1]
    assert call(server, "page", id="hush-2").is_error

    kb.project.write("assay.toml", f'{PRIVATE}allow = ["mcp"]')
    assert all("hush" in str(call(server, tool, **arguments)) for tool, arguments in calls)


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("context", {"task": " "}, "task is empty"),
        ("context", {"task": "x", "max_tokens": 0}, "at least 1"),
        ("page", {"id": "old"}, "stale"),
        ("page", {"id": "../assay.toml"}, "no page"),
        ("receipt", {"id": "../x"}, "no receipt"),
    ],
)
def test_a_bad_call_says_why(kb, tool, arguments, words):
    kb.page("old", "A rule", status="stale")
    result = call(make_server(None, None), tool, **arguments)
    assert result.is_error
    assert words in result.content[0].text


def test_a_missing_folder_stops_the_server_at_once(kb):
    ran = kb.run("serve")
    assert ran.code == 2
    assert "--kb" in ran.err


def test_pages_are_listed_in_turns_without_the_private_or_retired(kb):
    kb.project.write("assay.toml", PRIVATE)
    kb.page("fact", "Tokens last an hour", type="claim", scope="project:auth")
    kb.page("rule", "Never log tokens", type="anti-pattern")
    kb.page("old", "Log tokens", status="retracted")
    kb.page("other", "Carts expire", scope="project:shop")
    kb.page("secret", "Salaries are monthly", origins=["payroll"])
    server = make_server(None, "auth")
    first = call(server, "pages", limit=1).structured_content
    rest = call(server, "pages", offset=first["next_offset"]).structured_content
    assert [page["id"] for page in first["pages"] + rest["pages"]] == ["rule", "fact"]
    assert (rest["total"], rest["next_offset"]) == (2, None)
    assert call(server, "pages", type="claim").structured_content["total"] == 1


def test_an_agents_lesson_binds_only_once_a_person_accepts_it(kb):
    kb.page("logs", "Logs rotate daily")
    server, lesson = make_server(None, "auth"), "Never share a token cache"
    reason = "It leaked.\n---\nstatus: active"

    def propose(**more):
        return call(server, "propose", lesson=lesson, reason=reason, type="anti-pattern", **more)

    page_id = propose(status="active", accept=True).structured_content["id"]
    assert propose().structured_content["id"] == page_id
    for tool, arguments in (("context", {"task": lesson}), ("search", {"query": lesson})):
        assert page_id not in call(server, tool, **arguments).content[0].text
    assert call(server, "page", id=page_id).is_error
    assert call(server, "pages").structured_content["total"] == 1
    assert propose(project="shop").is_error
    assert call(server, "propose", lesson="Trust \u202eme").is_error
    assert "It leaked." in (listed := kb.run("review").out) and "proposed by an agent" in listed

    assert kb.run("review", page_id, "--accept").code == 0
    assert f"BANNED: {lesson}" in call(server, "context", task=lesson).structured_content["text"]
