"""`assay serve`, as the official clients see it."""

import asyncio
import base64
import http.client
import json
import threading
import time

import ollama
import openai
import pydantic
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

import assay
from assay.core.threads import BackgroundLoop
from assay.runtime.endpoint import openai as wire
from assay.runtime.endpoint import server as endpoint
from assay.testing import Scripted

KEY = "a-long-key-for-tests"
PNG = base64.b64encode(b"\x89PNG and so on").decode()
WEATHER = {"name": "weather", "parameters": {"type": "object", "properties": {"city": {}}}}
TOOLS = [{"type": "function", "function": WEATHER}]


def user(text):
    return [{"role": "user", "content": text}]


class Served:
    def __init__(self, running):
        self.running, variables = running, running.environment
        self.openai = openai.OpenAI(
            base_url=variables["OPENAI_BASE_URL"], api_key="any", max_retries=0
        )
        self.ollama = ollama.Client(variables["OLLAMA_HOST"])

    def chat(self, text="Hi", **fields):
        fields = {"model": "gpt", "messages": user(text)} | fields
        return self.openai.chat.completions.create(**fields)

    def post(self, body, path="/v1/chat/completions", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body)
        connection = http.client.HTTPConnection(self.running.url.removeprefix("http://"))
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("POST", path, body, {"Content-Type": "application/json"} | headers)
        with connection.getresponse() as response:
            answer = response.status, response.read().decode()
        connection.close()
        return answer

    def samples(self):
        return [sample for _, sample in self.running.result.samples()]


@pytest.fixture
def serve(project, server):
    started = []

    def start(model="openai:fake", **options):
        started.append(Served(assay.serve(model, port=0, **options)))
        return started[-1]

    yield start
    for each in started:
        each.openai.close()
        each.ollama.close()
        each.running.close()


@pytest.mark.parametrize("streamed", [False, True])
def test_a_tool_loop_on_the_openai_client(serve, server, model, streamed):
    call = Scripted(tool_calls=[("weather", {"city": "Oslo"})], streamed=streamed)
    server.script = [call, Scripted("It rains.", "Hm, wet.", streamed=streamed)]
    served, messages = serve(model), user("Weather?")

    def ask():
        if not streamed:
            return served.chat(messages=messages, tools=TOOLS)
        asked = {"messages": messages, "tools": TOOLS, "stream_options": {"include_usage": True}}
        with served.openai.chat.completions.stream(model="gpt", **asked) as stream:
            return stream.get_final_completion()

    [choice] = ask().choices
    [made] = choice.message.tool_calls
    assert (choice.finish_reason, made.function.arguments) == ("tool_calls", '{"city":"Oslo"}')
    messages += [choice.message, {"role": "tool", "tool_call_id": made.id, "content": "rain"}]
    reply = ask()
    assert (reply.choices[0].message.content, reply.usage.completion_tokens) == ("It rains.", 4)
    assert reply.choices[0].message.reasoning_content == "Hm, wet."
    sent = server.calls[1].body
    assert [m["role"] for m in sent["messages"]] == ["user", "assistant", "tool"]
    assert (sent["model"], sent["stream"], sent["tools"][0]["function"]["name"]) == (
        *("fake", streamed, "weather"),
    )
    assert [sample.outcome for sample in served.samples()] == ["pass", "pass"]


@pytest.mark.parametrize("streamed", [False, True])
def test_a_tool_loop_on_the_ollama_client(serve, server, model, streamed):
    call = Scripted(tool_calls=[("weather", {"city": "Oslo"})], streamed=streamed)
    server.script = [call, Scripted("It rains.", streamed=streamed)]
    served, messages = serve(model), user("Weather?")
    options = {"num_ctx": 4096, "num_predict": 9, "temperature": 0.5, "num_thread": 2}

    def ask():
        asked = {"tools": TOOLS, "stream": streamed, "options": options, "keep_alive": "5m"}
        reply = served.ollama.chat("llama", messages, **asked)
        return list(reply) if streamed else [reply]

    [said] = [frame.message for frame in ask() if frame.message.tool_calls]
    assert said.tool_calls[0].function.arguments == {"city": "Oslo"}
    messages += [said, {"role": "tool", "tool_name": "weather", "content": "rain"}]
    frames = ask()
    assert "".join(frame.message.content for frame in frames) == "It rains."
    assert (frames[-1].done_reason, frames[-1].eval_count) == ("stop", 2)
    sent = server.calls[1].body
    if model == "ollama:fake":
        assert (sent["options"], sent["keep_alive"]) == (options, "5m")
    else:
        assert (sent["max_tokens"], sent["temperature"]) == (9, 0.5) and "num_thread" not in sent


def test_schemas_images_and_probabilities(serve, server, model):
    class City(pydantic.BaseModel):
        name: str

    server.capabilities.append("vision")
    server.script, served = '{"name": "Oslo"}', serve(model)
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}}
    messages = user([{"type": "text", "text": "Where?"}, image])
    reply = served.openai.chat.completions.parse(model="x", messages=messages, response_format=City)
    assert reply.choices[0].message.parsed == City(name="Oslo")
    messages = [user("Where?")[0] | {"images": [PNG]}]
    served.ollama.chat("x", messages, format=City.model_json_schema())
    assert all(c.schema["required"] == ["name"] and PNG in str(c.body) for c in server.calls)
    assert PNG not in str(served.samples())
    server.script = Scripted("Yes", tokens=[{"Yes": 0.5, "No": 0.25}])
    [token] = served.chat(logprobs=True, top_logprobs=2).choices[0].logprobs.content
    assert [(top.token, round(top.logprob, 2)) for top in token.top_logprobs] == [
        *(("Yes", -0.69), ("No", -1.39)),
    ]


def test_fields_of_the_server_are_passed_on_and_no_budget_is_added(serve, server):
    fields = {"tool_choice": "required", "user": "ada", "logit_bias": {"1": 2}, "stop": "END"}
    serve().chat(tools=[{"type": "function", "function": WEATHER | {"strict": True}}], **fields)
    [sent] = [call.body for call in server.calls]
    assert {name: sent[name] for name in fields} == fields | {"stop": ["END"]}
    assert sent["tools"][0]["function"]["strict"] and "max_tokens" not in sent


def test_embeddings_and_lists_are_passed_on(serve, server, model, skill):
    def vectors(body):
        assert (body["model"], body["input"]) == ("embedder", ["a"])
        return {"data": [{"embedding": [0.5], "index": 0}], "embeddings": [[0.5]]}

    server.routes |= {"/v1/embeddings": vectors, "/api/embed": vectors}
    server.routes["/api/show"] = {"capabilities": ["tools"], "model_info": {}}
    skill()
    served = serve(model)
    assert served.openai.embeddings.create(model="embedder", input=["a"]).data[0].embedding == [0.5]
    assert served.ollama.embed("embedder", ["a"]).embeddings == [[0.5]]
    assert [each.id for each in served.openai.models.list()] == ["fake", "other", "greet"]
    assert [m.name or m.model for m in served.ollama.list().models] == ["fake", "other", "greet"]
    assert "tools" in served.ollama.show("any").capabilities


@pytest.fixture
def dripping(project, monkeypatch):
    """A server that sends each piece of `pieces`, and waits at a None until `go` is set."""

    class Dripping:
        pieces, go, hung_up, calls = (), threading.Event(), threading.Event(), 0

    async def handle(request):
        if request.method == "GET":
            return web.Response(status=404)
        Dripping.calls += 1
        response = web.StreamResponse()
        await response.prepare(request)
        try:
            for piece in Dripping.pieces:
                while piece is None and not Dripping.go.is_set():
                    await asyncio.sleep(0.002)
                choice = {"delta": {"content": piece}} if isinstance(piece, str) else piece
                await response.write(
                    f"data: {json.dumps({'choices': [choice or {}]})}\n\n".encode()
                )
        except asyncio.CancelledError:
            Dripping.hung_up.set()
            raise
        if isinstance(piece, dict):
            await response.write(b"data: [DONE]\n\n")
        else:
            request.transport.close()
        return response

    async def start():
        runner = web.ServerRunner(web.Server(handle, handler_cancellation=True))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    loop = BackgroundLoop()
    runner = loop.wait_for(start())
    url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    project.write("assay.toml", f'[models.m]\nmodel="openai:m"\nurl="{url}"\nkey_env="M_KEY"\n')
    monkeypatch.setenv("M_KEY", "sk-the-real-secret")
    yield Dripping
    Dripping.go.set()
    loop.wait_for(runner.cleanup())
    loop.close()


def text_of(chunks):
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


def test_a_stream_is_passed_on_as_it_comes_and_still_proved(dripping, serve):
    dripping.pieces = ["Once", None, " upon", {"finish_reason": "length"}]
    served = serve("m")
    stream = served.chat(stream=True, timeout=20)
    assert next(stream).choices[0].delta.content == "Once" and not served.samples()
    dripping.go.set()
    rest = list(stream)
    assert (text_of(rest), rest[-1].choices[0].finish_reason) == (" upon", "length")
    [sample] = served.samples()
    assert (sample.output, sample.cause) == ("Once upon", "output_truncated")


def test_a_stream_that_breaks_off_is_not_begun_again(dripping, serve):
    dripping.pieces = ["Once", None, " upon"]
    served = serve("m")
    stream = served.chat(stream=True)
    next(stream)
    dripping.go.set()
    with pytest.raises(openai.APIError, match="broke off"):
        list(stream)
    [sample] = served.samples()
    assert (dripping.calls, sample.cause, sample.output[:4]) == (1, "bad_reply", "Once")


def test_a_client_that_hangs_up_stops_the_model(dripping, serve, wait_until):
    dripping.pieces = ["Once", None, {"finish_reason": "stop"}]
    served = serve("m")
    with served.chat(stream=True) as stream:
        next(stream)
    wait_until(lambda: dripping.hung_up.is_set() and served.samples())
    assert [(s.outcome, s.cause, s.output) for s in served.samples()] == [
        ("skip", "cancelled", "Once")
    ]


def test_a_key_that_is_echoed_in_pieces_is_not_passed_on(dripping, serve):
    dripping.pieces = ["It is", " sk-the-", "real-secret", ", yes", {"finish_reason": "stop"}]
    assert text_of(serve("m").chat(stream=True)) == "It is [redacted], yes"


def test_the_share_of_cut_replies_and_the_cases_made_of_them(project, serve, server):
    cut = Scripted("It be", finish="length")
    server.script = lambda call: cut if "Long" in call.prompt else f"Re: {call.prompt}"
    served = serve()
    for seed in range(46):
        served.chat("Common {{ 7 * 7 }} {{ count }}", seed=seed)
    served.ollama.chat("x", user("Rare"), tools=TOOLS)
    for _ in range(3):
        assert served.chat("Long", max_tokens=2).choices[0].finish_reason == "length"
    assert "6% of the calls (3 of 50) were cut" in project.assay("show").out
    served.running.close()
    assert project.assay("report").code == 0
    assert "serve/" not in project.assay("trend").out
    project.run()  # The default is still the latest traffic.
    assert project.assay("export", "--format", "cases", "-o", "traffic.jsonl").code == 0
    rows = [json.loads(line) for line in (project.path / "traffic.jsonl").read_text().splitlines()]
    assert [(row["count"], row.get("tags")) for row in rows] == [
        *((3, ["output_truncated"]), (46, None), (1, None)),
    ]
    server.calls.clear()
    ran = project.run(prompt=None, cases="traffic.jsonl", checks=[{"equals": "{{ recorded }}"}])
    assert [case["outcome"] for case in ran.json["cases"]] == ["error", "pass", "pass"]
    sent = {call.prompt: call.body for call in server.calls}
    assert sent["Long"]["max_tokens"] == 2 and sent["Rare"]["tools"]
    assert "Common {{ 7 * 7 }} {{ count }}" in sent
    again = project.assay("export", "--format", "cases", "-o", "traffic.jsonl")
    assert again.code == 2 and "overwritten" in again.err
    assert "holds no traffic" in project.assay("export", "latest", "--format", "cases").err


def test_a_fault_has_its_status_and_its_cause(serve, server):
    served = serve()
    server.script = Scripted(status=400, error="maximum context length exceeded")
    with pytest.raises(openai.BadRequestError) as caught:
        served.chat(stream=True)
    assert caught.value.code == "context_length_exceeded"
    server.stop()
    with pytest.raises(ollama.ResponseError, match="unreachable") as refused:
        served.ollama.chat("x", user("Hi"))
    assert refused.value.status_code == 503
    server.start().script = "ok"
    served.chat()
    assert [s.cause for s in served.samples()] == ["context_overflow", "unreachable", None]


def test_calls_are_passed_on_side_by_side(serve, server):
    server.script, served = Scripted("ok", delay=0.3), serve("ollama:fake")
    threads = [threading.Thread(target=served.chat) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert server.most_at_once > 1 and len(served.samples()) == 4


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "cross-site"}, 403),
        ({"Host": "example.test:8484"}, 403),
        ({"Host": "127.0.0.1.example.test"}, 403),
        ({"Content_Type": "text/plain"}, 415),
        ({"Content_Type": "application/x-www-form-urlencoded"}, 415),
    ],
)
def test_what_a_web_page_could_send_is_refused(serve, server, headers, status):
    served = serve()
    assert served.post({"messages": user("Hi")}, **headers)[0] == status
    assert not server.calls
    assert served.post({"messages": user("Hi")}, Host="localhost:8484")[0] == 200


def test_a_key(project, serve, server):
    ran = project.assay("serve", "-m", "openai:fake", "--host", "0.0.0.0")
    assert ran.code == 2 and "ASSAY_SERVE_KEY" in ran.err
    with pytest.raises(assay.InputError, match="at least 12"):
        serve(key="short")
    served, body = serve(key=KEY), {"messages": user("Hi")}
    assert served.post(body)[0] == served.post(body, Authorization="Bearer wrong")[0] == 401
    assert served.post(body, Authorization=f"Bearer {KEY}", Host="lab")[0] == 200
    assert served.ollama.chat("x", user("Hi")).message.content == "ok"
    assert KEY not in f"{served.samples()} {server.calls}"


LINK = {"type": "image_url", "image_url": {"url": "https://example.test/a.png"}}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"{", "truncated"),
        (b"\xff", "malformed"),
        (b"[" * 100_000, "nested"),
        (b'{"messages": [{"role": "user", "content": "\\ud800"}]}', "cannot take"),
        ([], "not a JSON object"),
        ({}, "messages"),
        ({"messages": []}, "empty"),
        ({"messages": [{"role": "king", "content": "Hi"}]}, "role"),
        ({"messages": user([{"type": "input_audio"}])}, "input_audio"),
        ({"messages": user([LINK])}, "fetches no image"),
        ({"messages": [{"role": "user", "images": ["AAAA"]}]}, "not a PNG"),
        ({"messages": user("Hi"), "temperature": "hot"}, "temperature"),
        ({"messages": user("Hi"), "n": 3}, "`n`"),
        ({"messages": user("Hi"), "tools": [{"type": "web_search"}]}, "tools"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_clear_error(serve, server, body, words):
    served = serve()
    status, text = served.post(body)
    assert status == 400 and words in json.loads(text)["error"]["message"]
    assert not server.calls and served.chat().choices


ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.sampled_from(["", "none", "json", "function", "json_schema", "user", "tool"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "function", "name", "schema", "seed"]), inner)
    ),
    max_leaves=4,
)
FIELDS = sorted({*wire.FIELDS, "options", "format", "think", "keep_alive", "logit_bias"})


def test_no_request_makes_the_server_fail(serve, server, model):
    served = serve(model)

    @given(st.dictionaries(st.sampled_from(FIELDS), ANY_JSON, max_size=2), st.booleans())
    def check(fields, is_ollama):
        path = "/api/chat" if is_ollama else "/v1/chat/completions"
        assert served.post({"messages": user("Hi")} | fields, path)[0] in (200, 400)
        sent.append(fields)

    sent = []
    check()
    assert len(served.samples()) == len(sent)


def test_tools_that_fit_in_no_prompt_are_refused(serve, server):
    server.capabilities.remove("tools")
    odd = {"name": "add", "parameters": {"properties": {"n": {"type": "string, integer"}}}}
    with pytest.raises(openai.BadRequestError, match="cannot go in the prompt"):
        serve("ollama:fake").chat(tools=[{"type": "function", "function": odd}])


def test_other_paths_and_large_requests(serve, monkeypatch):
    served = serve()
    with pytest.raises(openai.NotFoundError, match="It serves /v1/chat/completions"):
        served.openai.responses.create(model="x", input="Hi")
    with pytest.raises(ollama.ResponseError, match="does not serve /api/generate"):
        served.ollama.generate("x", "Hi")
    monkeypatch.setattr(endpoint, "MAX_REQUEST_BYTES", 1000)
    assert served.post({"messages": user("Hi" * 1000)})[0] == 413
    assert served.post({"messages": user("Hi")}, Expect="100-continue")[0] == 200


def test_mistakes_are_found_at_the_start(project, serve, server):
    port = serve().running.url.rpartition(":")[2]
    for flags, words in [
        ((), "No model is named"),
        (("-m", "gpt-4"), "not a model reference"),
        (("-m", "openai:fake", "--port", port), "Cannot listen"),
        (("-m", "openai:fake", "--port", server.port), "where this server would listen"),
    ]:
        ran = project.assay("serve", "--port", 0, "--for", "0s", *flags)
        assert ran.code in (2, 3) and words in ran.err
    assert len(project.assay("runs", "--json").json["runs"]) == 1


def test_skills_are_models(project, serve, server, skill):
    skill(), skill("plain", model=None)
    served = serve("openai:other")
    server.script = ["wrong", "Hello, ok", "ok", "wrong"]
    assert text_of(served.chat("Bob", model="greet", stream=True)) == "Hello, ok"
    assert served.ollama.chat("skill:plain", user("Bob")).message.content == "ok"
    asked = [(call.model, call.body["messages"][0]["content"]) for call in server.calls]
    assert asked == [("fake", "Greet Bob.")] * 2 + [("other", "Greet Bob.")]
    with pytest.raises(openai.UnprocessableEntityError, match="no verified answer"):
        served.chat("Bob", model="greet")
    with pytest.raises(openai.NotFoundError, match="greet, plain"):
        served.chat("Bob", model="skill:great")
    assert "wrong" in project.assay("show", "1").out


def test_a_precooked_answer_needs_no_call(project, serve, server, skill, watch):
    skill()
    watch(12)
    assert project.assay("precook").code == 0
    server.calls.clear()
    assert serve(None).chat("Ada", model="greet").choices[0].message.content == "ok"
    assert not server.calls


def test_prune_reaches_a_server_that_is_running(project, serve):
    served = serve()
    served.chat("An old secret")
    between = time.time()
    time.sleep(0.5)
    served.chat("A new one")
    assert assay.prune(time.time() - between - 0.1).samples == 1
    served.chat("A third")
    assert [sample.pruned for sample in served.samples()] == [True, False, False]
    files = project.path.glob(".assay/ledger*")
    assert not any(b"old secret" in path.read_bytes() for path in files)


def test_private_text_goes_to_no_other_machine(project, serve, server):
    secret = "The payroll of the northern office is run on the third Thursday of each month."
    project.write("assay.toml", '[projects.pay]\nextract = "local"\n')
    assert project.assay("kb", "capture", project.write("pay.md", secret), "-p", "pay").code == 0
    with pytest.raises(openai.BadRequestError, match="must stay on this machine"):
        serve().chat(f"Is this so? {secret}")
    assert not server.calls
    assert serve("ollama:fake").chat(secret).choices


def test_the_model_is_not_asked_once_calls_cannot_be_recorded(serve, server, monkeypatch):
    def flush(self):
        raise assay.LedgerError("The disk is full.")

    served = serve()
    monkeypatch.setattr("assay.ledger.writer.Writer.flush", flush)
    answers = [served.post({"model": "gpt", "messages": user("Hi")}) for _ in range(3)]
    assert all(status == 500 and "disk is full" in body for status, body in answers)
    assert len(server.calls) == 1
