import pandas
import pytest

import assay
from assay.core.errors import InputError
from assay.evals.examples import picking
from assay.models.embeddings import Embedder, downloaded_embedder

TRAIN = """\
Text,Category
my parcel is late,delivery
the parcel never came,delivery
I want my money back,refund
refund my money,refund
the screen is cracked,damage
"""


@pytest.fixture
def run(project, server):
    project.write("train.csv", TRAIN)

    def run(text="where is my parcel", *flags, examples=None, **keys):
        written = {"file": "train.csv", "answer": "{{ category }}", "count": 2, "pick": "spelling"}
        written = {k: v for k, v in (written | (examples or {})).items() if v is not None}
        cases = [{"vars": {"text": text, "category": "delivery"}}]
        keys = {"prompt": "Sort: {{ text }}", "cases": cases, "examples": written} | keys
        return project.run(*flags, **keys)

    return run


def said(server):
    return [message["content"] for message in server.calls[-1].body["messages"]]


def test_the_most_similar_rows_are_earlier_turns_with_the_nearest_last(run, server):
    assert run(system="Be brief.").code == 0
    roles = [message["role"] for message in server.calls[0].body["messages"]]
    assert roles == ["system", "user", "assistant", "user", "assistant", "user"]
    assert said(server)[1:] == [
        *("Sort: the parcel never came", "delivery", "Sort: my parcel is late", "delivery"),
        "Sort: where is my parcel",
    ]


@pytest.mark.parametrize("pick", ["spelling", "fixed"])
@pytest.mark.parametrize("text", ["my parcel is late", " My parcel  is LATE! "])
def test_a_case_is_never_shown_its_duplicate(run, server, project, text, pick):
    project.write("train.csv", TRAIN + "My parcel is late.,refund\n")
    ran = run(text, examples={"count": 4, "pick": pick})
    assert len(said(server)) == 9
    assert "late" not in " ".join(said(server)[:-1])
    assert ran.json["suites"][0]["examples"]["overlap"] == 1
    assert "also hold 1 case" in ran.json["notes"][0]


def test_sums_that_differ_in_a_sign_are_no_duplicates(run, server):
    rows = [{"text": text, "category": "x"} for text in ("2.5-3", "25+3", "2.5+3?")]
    run("2.5+3", examples={"file": None, "count": None, "pick": None, "rows": rows})
    assert said(server)[::2] == ["Sort: 2.5-3", "Sort: 25+3", "Sort: 2.5+3"]


def test_a_fixed_set_is_the_same_for_every_case_and_has_each_answer(run, server):
    run("one", examples={"count": 3, "pick": "fixed"})
    first = said(server)[:-1]
    run("my money", examples={"count": 3, "pick": "fixed"})
    assert said(server)[:-1] == first
    assert sorted(first[1::2]) == ["damage", "delivery", "refund"]


def test_examples_give_their_labels_and_their_own_score_to_classify(run, server):
    ran = run(classify={"truth": "{{ category }}"}, examples={"answer": None})
    found = ran.json["suites"][0]["classification"]
    assert list(found["labels"]) == ["damage", "delivery", "refund"]
    assert (found["accuracy"], found["nearest_neighbours"]) == (0, 1)


@pytest.mark.parametrize(
    ("model", "form"), [("ollama:fake", '"%s"'), ("openai:fake", '{"label": "%s"}')]
)
def test_examples_show_the_form_that_the_server_will_demand(run, server, model, form):
    run(model=model, classify={"truth": "{{ category }}"})
    assert said(server)[0].endswith(f"Write the label as {form % '...'}.")
    assert said(server)[2::2] == [form % "delivery"] * 2


def test_examples_follow_the_messages_that_never_change(run, server):
    messages = [{"user": "Ready?"}, {"assistant": "Yes"}, {"user": "Long words: {{ text }}"}]
    run(prompt=None, messages=messages, examples={"count": 1, "prompt": "{{ text }}"})
    assert said(server)[:4] == ["Ready?", "Yes", "my parcel is late", "delivery"]


def test_a_prompt_can_lay_the_examples_out_itself(run, server):
    run(prompt="{% for e in examples %}{{ e.answer }} {% endfor %}{{ text }}")
    assert said(server) == ["delivery delivery where is my parcel"]


def test_cases_with_their_own_prompts_get_examples(run, server):
    run(prompt=None, cases=[{"prompt": "A cracked screen"}], examples={"count": 1})
    assert said(server) == ["the screen is cracked", "damage", "A cracked screen"]


def test_examples_bring_their_images(run, server, project):
    for name in "abc":
        project.write(f"{name}.png", b"\x89PNG\r\n\x1a\n" + name.encode())
    rows = [{"text": f"{name}.png", "category": name} for name in "ab"]
    examples = {"file": None, "pick": None, "rows": rows}
    ran = run("c.png", prompt="What is it?", images="{{ text }}", examples=examples)
    assert ran.json["suites"][0]["examples"]["picked"] == "fixed"
    asked = server.calls[0].body["messages"][::2]
    assert len({message["content"][0]["image_url"]["url"] for message in asked}) == 3


def test_a_target_gets_the_rows_of_a_frame(project):
    frame = pandas.DataFrame({"text": ["快递还没到", "我要退款"], "label": ["delivery", "refund"]})
    suite = assay.Suite(
        target=lambda vars: vars["examples"][-1]["answer"],
        classify={"truth": "{{ label }}"},
        examples={"rows": frame, "count": 1},
        cases=[
            {"text": "请给我退款", "label": "refund"},
            {"text": "快递在哪", "label": "delivery"},
        ],
    )
    result = assay.run(suite)
    assert result.passed
    assert result.record.suites[0].examples.picked == "spelling"


def test_without_leave_to_download_the_run_says_how_it_picked(run, monkeypatch):
    def refuse(*_, **__):
        raise InputError("It needs a download.")

    monkeypatch.setattr(picking, "open_embedder", refuse)
    assert "picked by spelling" in run(examples={"pick": None}).json["notes"][0]
    assert run(examples={"pick": "meaning"}).code == 2


@pytest.mark.skipif(not downloaded_embedder(), reason="the embedding model is not downloaded")
def test_rows_are_picked_by_meaning_and_embedded_once(run, server, project, monkeypatch):
    embedded, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda *a: embedded.extend(a[1]) or embed(*a))
    examples = {"pick": None, "count": 1}
    run("shattered display", examples=examples)
    assert said(server)[1] == "damage"
    embedded.clear()
    project.write("train.csv", TRAIN + "new row,refund\n")
    run("shattered display", examples=examples)
    assert embedded == ["new row", "shattered display"]
    [cache] = project.path.glob(".assay/examples/*")
    cache.write_bytes(cache.read_bytes()[:500])
    assert run("shattered display", examples=examples).code == 0


@pytest.mark.parametrize(
    ("examples", "words"),
    [
        ({"file": "trian.csv"}, "train.csv"),
        ({"file": None}, "`file`, or else as `rows`"),
        ({"answer": None}, "right answer"),
        ({"answer": "{{ intent }}"}, "intent"),
        ({"count": 0}, "count"),
        ({"file": "many.csv", "count": None}, "all 101 examples"),
        ({"file": "other.csv"}, "text"),
    ],
)
def test_a_mistake_is_named_before_any_call(run, server, project, examples, words):
    project.write("many.csv", "text,category\n" + "a,b\n" * 101)
    project.write("other.csv", "question,category\na,b\n")
    ran = run(examples=examples)
    assert (ran.code, server.calls) == (2, [])
    assert words in ran.err + ran.out
