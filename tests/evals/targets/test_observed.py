"""Programs that run unchanged, with their calls led through Assay."""

import json
import shutil
import sys
import textwrap

import pytest

import assay
from assay.testing import Scripted

# The official packages take a second to import, so most programs here use this client.
CLIENT = """
import json, os, urllib.error, urllib.request

URL = os.environ["OPENAI_BASE_URL"]

def post(path, **body):
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(URL + path, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)

def chat(*texts, **fields):
    roles = ["user", "assistant"] * len(texts)
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts)]
    reply = post("/chat/completions", model="gpt", messages=messages, **fields)
    return reply["choices"][0]["message"]["content"]
"""
CUT = Scripted("The first half", finish="length")
ON_FAKE = ("--model", "openai:fake")


@pytest.fixture
def program(project, server):
    """Writes app.py, whose `answer(v)` has this body, and a suite of `count` cases for it."""

    def write(body="return chat(v['q'])", *, top="", count=1, target=None, **keys):
        function = textwrap.indent(textwrap.dedent(body).strip(), "    ")
        project.write("app.py", f"{CLIENT}\n{textwrap.dedent(top)}\ndef answer(v):\n{function}\n")
        cases = [{"id": f"c{n}", "vars": {"q": f"q{n}"}} for n in range(count)]
        target = {"python": "app.py:answer"} | (target or {})
        project.suite(model=None, prompt=None, target=target, cases=cases, **keys)

    return write


def traces(project):
    result = assay.load_run()
    return {
        (case.id, case.model): [event.data for event in result.events(sample)]
        for case, sample in result.samples()
    }


def test_each_call_belongs_to_its_sample_and_model(project, server, program):
    server.script = lambda call: Scripted(f"{call.model} {call.prompt}", delay=0.01)
    body = "return '|'.join(POOL.map(chat, [v['q'] + tail for tail in 'ab']))"
    top = "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(2)"
    program(body, top=top, count=12, checks=[{"contains": "{{ q }}b"}])
    ran = project.run("-m", "openai:fake", "-m", "ollama:other", "-j", 4)
    assert (ran.code, ran.json["counts"]["pass"], ran.json["calls"]) == (0, 24, 48)
    assert ran.json["output_tokens"] == 96 and server.most_at_once > 2
    for (case, model), events in traces(project).items():
        name = model.partition(":")[2]
        assert {e["output"] for e in events} == {f"{name} q{case[1:]}{tail}" for tail in "ab"}
    assert project.assay("compare", "openai:fake", "ollama:other").code == 0


@pytest.mark.parametrize(
    "leaving",
    ["threading.Timer(0.05, chat, [v['q']]).start(); return 'ok'", "return later(v['q'])"],
)
def test_a_call_in_the_background_stays_with_its_sample(project, server, program, leaving):
    top = """
        import asyncio, threading

        async def later(q):
            async def note():
                await asyncio.sleep(0.05)
                chat(q)

            asyncio.create_task(note())
            return "ok"
        """
    server.script = lambda call: call.prompt
    program(leaving, top=top, count=3)
    assert project.run(*ON_FAKE).code == 0
    found = [[event["output"] for event in events] for events in traces(project).values()]
    assert found == [["q0"], ["q1"], ["q2"]]


def test_a_process_that_remembers_answers_serves_one_model(project, server, program):
    server.script = lambda call: call.model
    program("return remembered('q')", top="import functools\nremembered = functools.cache(chat)")
    project.run("-m", "openai:fake", "-m", "openai:other")
    assert [sample["output"] for sample in project.samples()] == ["fake", "other"]


def test_the_official_clients_made_at_import(project, server, program, monkeypatch, model):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, f"{server.url}/proxy")
    monkeypatch.setenv("NO_PROXY", "example.test")
    monkeypatch.delenv("no_proxy", raising=False)
    server.script = lambda call: call.prompt.upper()
    top = """
        import asyncio, ollama, openai
        client = openai.AsyncOpenAI(base_url=os.environ["OPENAI_API_BASE"], api_key="own")

        async def both(q):
            messages = [{"role": "user", "content": q}]
            stream = await client.chat.completions.create(model="x", messages=messages, stream=True)
            first = "".join([chunk.choices[0].delta.content or "" async for chunk in stream])
            second = await asyncio.to_thread(ollama.chat, "x", messages)
            return first + second.message.content
        """
    program("return both(v['q'])", top=top, count=3, target={"model": model})
    assert project.run().code == 0
    assert [sample["output"] for sample in project.samples()] == ["Q0Q0", "Q1Q1", "Q2Q2"]


def test_the_example_with_tools_and_a_bug_planted_in_it(project, server, checkout, model):
    def assistant(call):
        if call.body["messages"][-1]["role"] == "tool":
            return f"It is {call.prompt}."
        return Scripted(tool_calls=[("order_status", {"order": call.prompt[-4:-1]})])

    server.script = assistant
    for name in ("orders.py", "orders.yaml"):
        text = (checkout / "examples/applications" / name).read_text()
        project.write(name, text.replace("[python,", f"[{sys.executable},"))
    run = ("run", "orders.yaml", "-k", "shipped", "--json")
    assert project.assay(*run, "-m", model, "--record").code == 0
    shown = project.assay("show", "shipped").out
    assert "2 calls" in shown and 'order_status({"order":"A17"})' in shown
    assert shown.count("shipped on Monday") >= 3
    server.stop()
    assert project.assay(*run, "--replay").case["model"] == model
    text = (project.path / "orders.py").read_text()
    project.write("orders.py", text.replace("ORDERS.get(order,", "ORDERS.get(order.lower(),"))
    ran = project.assay(*run, "--replay")
    assert ran.case["cause"] == "tape_mismatch"
    assert "now: messages.2.content = unknown" in project.samples()[0]["detail"]


FALLS_BACK = """
try:
    return chat(v['q'])
except urllib.error.HTTPError:
    return {}
"""
OVERFLOW = Scripted(status=400, error="maximum context length exceeded")


@pytest.mark.parametrize(
    ("body", "script", "cause"),
    [
        ("return chat(v['q'])", [CUT], "output_truncated"),
        ("return json.loads(chat(v['q']))", [CUT], "output_truncated"),
        ("return chat('Shorten: ' + chat(v['q']))", [CUT, "ok"], "output_truncated"),
        ("return chat(v['q'], chat(v['q']), 'Now shorten it')", [CUT, "ok"], "output_truncated"),
        ("chat('item 1'); return chat('item 10')", [CUT, "ok"], "output_truncated"),
        ("chat(v['q']); return chat(v['q'])", ["ok", CUT], "output_truncated"),
        ("chat(v['q']); return chat(v['q'], max_tokens=900)", [CUT, "ok"], None),
        ("chat(v['q']); return chat(v['q'] + ' Be brief.')", [CUT, "ok"], None),
        ("half = chat(v['q']); return half + chat(v['q'], half, 'Go on')", [CUT, " ok"], None),
        (FALLS_BACK.format("'Sorry.'"), [Scripted(status=401)], "auth"),
        (FALLS_BACK.format("chat('Something else')"), [Scripted(status=401), "ok"], "auth"),
        (FALLS_BACK.format("chat(v['q'])"), [Scripted(status=401), "ok"], None),
        (FALLS_BACK.format("chat('Shorter')"), [OVERFLOW, "ok"], None),
        ("return chat(v['q'])", [OVERFLOW], "context_overflow"),
        ("return chat('JSON', response_format={'type': 'json_object'})", ["no"], "schema_ignored"),
        ("return post('/responses', input='Hi')", ["ok"], "unsupported"),
        ("return chat(v['q'], n=2)", ["ok"], "unsupported"),
        ("chat(v['q']); return 1 / 0", ["ok"], "target_error"),
    ],
)
def test_a_broken_call_counts_unless_the_program_recovers(
    project, server, program, body, script, cause
):
    server.script = script
    program(body)
    case = project.run(*ON_FAKE).case
    assert (case["outcome"], case["cause"]) == ("error" if cause else "pass", cause)


def test_a_call_that_the_sdk_makes_again_is_no_error(project, server, program):
    server.script = [Scripted(status=500)] * 4 + ["ok"]
    top = "import openai\nclient = openai.OpenAI()"
    messages = [{"role": "user", "content": "Hi"}]
    program(f"return client.chat.completions.create(model='x', messages={messages}).id", top=top)
    assert project.run(*ON_FAKE, "--record").code == 0
    assert [e["cause"] for e in traces(project)["c0", "openai:fake"]] == ["server_error", None]
    assert project.run(*ON_FAKE, "--replay").code == 0


def test_settings_seeds_and_budgets(project, server, program):
    body = "chat('a', temperature=1); chat('a', temperature=1); return chat('b', seed=7)"
    settings = {"temperature": 0.5, "truncated": "grade"}
    program(body, settings=settings, repeats=2, budget={"calls": 5})
    server.script = CUT
    ran = project.run(*ON_FAKE)
    assert ran.case["outcome"] == "pass" and "It used 6 calls" in str(ran.json["notes"])
    bodies = [call.body for call in server.calls]
    assert [body["temperature"] for body in bodies] == [1, 1, 0.5] * 2
    assert len({body["seed"] for body in bodies}) == 5 and bodies[2]["seed"] == 7
    assert not any("max_tokens" in body for body in bodies)
    project.run(*ON_FAKE)
    assert [call.body for call in server.calls[6:]] == bodies


@pytest.mark.parametrize(
    ("check", "outcome"),
    [
        ({"tool_called": {"name": "refund", "arguments": {"euros": 5}}}, "pass"),
        ({"not": {"tool_called": "refund"}}, "fail"),
        ({"tools_called": ["refund"]}, "pass"),
        ({"tools_called": ["refund", "apologise"]}, "fail"),
        ({"tools_not_called": "refund"}, "fail"),
        ({"tools_not_called": "apologise"}, "pass"),
    ],
)
def test_checks_see_the_inner_tool_calls(project, server, program, check, outcome):
    server.script = [Scripted(tool_calls=[("refund", {"euros": 5})]), "Done."]
    tools = [{"type": "function", "function": {"name": "refund"}}]
    program(f"chat('a', tools={tools}); return chat('b')", checks=[check])
    assert project.run(*ON_FAKE).case["outcome"] == outcome
    assert project.assay("regrade", "--json").case["outcome"] == outcome


def test_a_program_that_never_calls_is_not_credited(project, server, program):
    program("return 'ok'", count=2, checks=[{"equals": "ok"}])
    ran = project.run(*ON_FAKE)
    assert (ran.code, ran.json["causes"]) == (3, {"model_not_called": 2})
    assert ran.json["pass_rate"] is None
    assert project.assay("regrade", "--json").json["causes"] == {"model_not_called": 2}
    assert project.run().code == 0


def test_answers_that_need_no_call_are_remarked_on(project, server, program):
    program("return 'ok' if v['id'] == 'c0' else chat('Hi')", count=3)
    ran = project.run(*ON_FAKE)
    assert ran.code == 0 and "gave 1 answer without a call to openai:fake" in ran.err


def test_targets_that_no_model_reaches(project, server):
    server.routes["/app"] = {"text": "ok"}
    ran = project.run(*ON_FAKE, model=None, target={"http": f"{server.url}/app"})
    assert ran.case["model"] is None and "--model did not reach" in ran.json["notes"][0]
    suite = assay.Suite(name="app", target=lambda v: "ok", cases=[{"q": 1}])
    result = assay.run(suite, model="openai:fake")
    assert result.rows()[0]["model"] is None
    assert "--model did not reach" in project.assay("show").out
    with pytest.raises(assay.InputError, match="No model can reach it"):
        target = {"python": lambda v: "ok", "model": "openai:fake"}
        assay.run(assay.Suite(name="app", target=target, cases=[{"q": 1}]))


def test_a_model_beside_the_target_is_not_ignored_silently(project, server):
    ran = project.run(target={"command": ["echo", "ok"]})
    assert ran.case["model"] is None and "Put it under `target`" in ran.err


def test_a_bad_model_in_a_target_is_refused_at_its_place(project, program):
    program(target={"model": "gpt-4"})
    ran = project.assay("run", "suite.yaml")
    assert ran.code == 2 and "suite.yaml:" in ran.err and "not a model reference" in ran.err


def test_the_program_never_sees_the_real_key(project, server, program, monkeypatch):
    for name in ("OPENAI_API_KEY", "A_COPY"):
        monkeypatch.setenv(name, "sk-the-real-secret")
    body = """
        open('seen', 'w').write(str(os.environ))
        try:
            urllib.request.urlopen('/'.join(URL.split('/')[:3]) + '/v1/models')
        except urllib.error.HTTPError as error:
            return f"{chat('Hi')} {error.code}"
        """
    program(body, checks=[{"equals": "ok 401"}])
    assert project.run(*ON_FAKE).code == 0
    assert "real-secret" not in (project.path / "seen").read_text()
    assert server.calls[0].headers["Authorization"] == "Bearer sk-the-real-secret"


def test_a_replay_gives_each_sample_its_own_replies_in_any_order(project, server, program):
    server.script = lambda call: f"reply {len(server.calls)}"
    server.routes["/v1/embeddings"] = {"data": [{"embedding": [0.5]}]}
    top = "INDEX = post('/embeddings', model='e', input='All pages')"
    body = "return chat('The same', user=os.urandom(8).hex()) + str(INDEX['data'])"
    program(body, top=top, count=6, repeats=2)
    assert project.run(*ON_FAKE, "--record").code == 0
    recorded = [sample["output"] for sample in project.samples()]
    server.stop()
    assert project.run(*ON_FAKE, "--replay", "-j", 3).code == 0
    assert [sample["output"] for sample in project.samples()] == recorded
    assert project.assay("regrade").code == 0
    assert project.run("--replay", "--repeats", 3).json["causes"] == {"tape_mismatch": 6}


def test_a_replay_runs_the_program_as_it_is_now(project, server, program):
    program(checks=[{"equals": "ok"}])
    project.run(*ON_FAKE, "--record")
    server.stop()
    program("return chat(v['q']).strip()", checks=[{"equals": "ok"}])
    assert project.run(*ON_FAKE, "--replay").case["outcome"] == "pass"
    program("return chat(v['q'])[1:]", checks=[{"equals": "ok"}])
    assert project.run(*ON_FAKE, "--replay").case["outcome"] == "fail"
    shutil.rmtree(project.path / "tapes")
    assert project.run(*ON_FAKE, "--replay").case["cause"] == "tape_missing"


def test_a_tape_of_the_programs_own_answers_replays_as_it_did(project, server, program):
    program("open('ran', 'a').write('.'); return 'ok'")
    project.run("--record")
    ran = project.run(*ON_FAKE, "--replay")
    assert (ran.code, ran.case["model"], (project.path / "ran").read_text()) == (0, None, ".")
    assert "--model did not reach" in ran.err
    assert project.assay("regrade").code == 0


def test_private_text_that_a_program_reads_stays_here(project, server, program):
    secret = "The payroll of the northern office is run on the third Thursday of each month."
    project.write("assay.toml", '[projects.pay]\nextract = "local"\n')
    assert project.assay("kb", "capture", project.write("pay.md", secret), "-p", "pay").code == 0
    server.routes["/v1/embeddings"] = lambda body: pytest.fail("it was sent")
    read = "open('pay.md').read()"
    for body in (f"return chat({read})", f"return post('/embeddings', input={read})"):
        program(body)
        assert project.run(*ON_FAKE, "--record").case["cause"] == "unsupported"
    tapes = "".join(path.read_text() for path in project.path.glob("tapes/*"))
    assert not server.calls and "payroll" not in tapes


def test_a_program_that_runs_out_of_time_leaves_no_call_going(project, server, program):
    server.script = Scripted("ok", delay=600)
    program(settings={"timeout": 1})
    assert project.run(*ON_FAKE).case["cause"] == "timeout"


def test_prune_drops_the_inner_calls_text(project, server, program):
    server.script = "A telling reply"
    program()
    project.run(*ON_FAKE)
    project.assay("prune", "--older-than", "0s")
    assert "telling" not in json.dumps(list(traces(project).values()))
    assert project.assay("show", "c0").code == 0
