import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.judge.calibration.roles import GROUNDING
from assay.judge.grounding.passages import MOST_PASSAGES, PASSAGE_CHARS, Source, statements
from assay.ledger.records import Usage
from assay.models.entailment.backend import Entailment
from assay.models.records import ModelInfo, Reply, Token

SOURCE = "The pump weighs 3 kg. It is red. Perhaps it floats."
SUITE = {"model": "ollama:fake", "checks": [{"grounded": "{{ context }}"}]}


class ScriptedEntailment:
    """Knows the shipped labels. Another statement follows if its words are in the text."""

    def __init__(self):
        self.labels = {draft.work: draft.verdict for draft in GROUNDING.shipped().drafts}
        self.asked = []

    def chance(self, text, statement):
        if statement in self.labels:
            return float(self.labels[statement] == "pass")
        self.asked.append((text, statement))
        if "floats" in statement:
            return 0.7
        return float({*re.findall(r"\w+", statement)} <= {*re.findall(r"\w+", text)})


@pytest.fixture
def entailment(monkeypatch, server):
    scripted = ScriptedEntailment()
    server.script = lambda call: call.prompt

    async def probe(self):
        return ModelInfo(identity="sha256:scripted", verified=True, on_this_machine=True)

    async def loaded(self):
        pass

    async def send(self, request, body):
        chance = scripted.chance(*(message.content for message in request.messages))
        token = Token("label", 1, {"entailment": chance, "neutral": 1 - chance})
        return Reply(text="label", tokens=(token,), finish="stop", usage=Usage())

    for name, method in (("probe", probe), ("_loaded", loaded), ("send", send)):
        monkeypatch.setattr(Entailment, name, method)
    return scripted


@pytest.fixture
def answered(project):
    def run(answer, *flags, context=SOURCE):
        cases = [{"vars": {"context": context, "answer": answer}}]
        return project.run(*flags, **SUITE, prompt="{{ answer }}", cases=cases)

    return run


def test_it_needs_no_judge_and_is_calibrated_once(entailment, answered, locked):
    assert answered("The pump is red.\n\n- It weighs **3 kg**").code == 0
    assert [statement for _, statement in entailment.asked] == [
        "The pump is red.",
        "It weighs 3 kg",
    ]
    assert [(entry["role"], entry["qualified"]) for entry in locked()] == [("grounding", True)]
    assert "has not been tried" not in answered("It is red.").err


def test_a_fail_names_the_sentences_that_do_not_follow(project, entailment, answered):
    ran = answered("The pump is red. The pump is blue. It floats. It is cheap.")
    assert ran.case["outcome"] == "fail"
    [check] = project.samples(ran.json["run"])[0]["checks"]
    assert check["reason"] == '2 sentences did not: "The pump is blue.", "It is cheap."'


def test_doubt_and_an_answer_without_a_sentence_do_not_pass(entailment, answered):
    assert answered("It is red. It floats.").case["cause"] == "judge_unsure"
    assert answered("...").case["outcome"] == "fail"


def test_a_model_that_keeps_everything_gives_no_verdict(entailment, answered):
    entailment.labels = dict.fromkeys(entailment.labels, "pass")
    assert answered("It is red.").case["cause"] == "judge_unqualified"


@pytest.mark.parametrize("context", ["", " \n"])
def test_an_empty_source_is_refused(entailment, answered, server, context):
    assert (answered("It is red.", context=context).code, server.calls) == (2, [])


def test_a_replay_needs_no_model(project, entailment, answered, monkeypatch):
    assert answered("It is red. It is blue.", "--record").code == 1
    monkeypatch.delattr(Entailment, "probe")
    (project.path / "assay.lock").unlink()
    assert project.run("--replay").case["outcome"] == "fail"


def test_each_role_takes_its_own_kind_of_model(project, entailment):
    for arguments in (("ollama:fake", "--role", "grounding"), ("nli:a/b",)):
        ran = project.assay("models", "qualify", *arguments)
        assert (ran.code, "cannot have the role" in ran.err) == (2, True)
    assert project.assay("models", "qualify", "--role", "grounding").code == 0


def test_a_long_source_is_searched_to_its_end(entailment, answered):
    filler = "".join(f"Order {number} left the depot on time. " for number in range(3000))
    context = f"{filler}\n\n## The valve\n\nIt opens at 2 bar.\n\n## The gate\n\nIt shuts at noon."
    assert answered("The valve opens at 2 bar.", context=context).code == 0
    assert entailment.asked == [("The valve: It opens at 2 bar.", "The valve opens at 2 bar.")]
    assert answered("The valve shuts at noon.", context=context).code == 1


@given(
    st.lists(st.sampled_from(["word ", "Stop. ", "\n\n", "\n- ", "\n# ", "x" * 900, "long " * 90]))
)
def test_passages_are_few_and_bounded_and_lose_no_word(parts):
    text = "".join(parts) + " needle"
    passages = Source(text).passages_for("needle")
    assert 1 <= len(passages) <= MOST_PASSAGES
    assert all(len(passage) <= 2 * PASSAGE_CHARS for passage in passages)
    assert any("needle" in passage for passage in passages)
    assert "needle" in statements(text)[-1]


@pytest.mark.live
def test_the_real_model_tells_contradictions_from_paraphrases(project, server, capsys):
    source = "The ferry leaves the north pier at nine, and dogs travel free."
    pairs = {
        "Dogs pay nothing on the ferry.": "follows",
        "The ferry leaves at nine.": "follows",
        "The ferry leaves the south pier.": "does not",
        "Dogs are banned from the ferry.": "does not",
    }
    server.script = lambda call: call.prompt
    cases = [{"vars": {"context": source, "statement": statement}} for statement in pairs]
    ran = project.run("--yes", **SUITE, prompt="{{ statement }}", cases=cases)
    said = [case["cause"] or case["outcome"] for case in ran.json["cases"]]
    assert {"pass", "fail"} <= set(said) <= {"pass", "fail", "judge_unsure"}
    with capsys.disabled():
        print(f"\nGrounded: {[*zip(said, pairs.values(), strict=True)]}")


@pytest.mark.parametrize(
    ("answer", "passages", "outcome"),
    [
        ("The pump is red.", [{"id": "a", "text": "The pump is red."}], "pass"),
        ("The pump is blue.", ["The pump is red."], "fail"),
        ("It is red.", [], "fail"),
    ],
)
def test_an_answer_is_held_against_what_was_retrieved(
    project, entailment, answer, passages, outcome
):
    result = {"answer": answer, "passages": passages}
    project.write("app.py", f"def answer(vars):\n    return {result!r}")
    target = {"python": "app.py:answer", "parts": ["passages"]}
    assert (
        project.run(target=target, checks=[{"grounded": "{{ passages }}"}]).case["outcome"]
        == outcome
    )
    assert all(source == "The pump is red." for source, _ in entailment.asked)
