import json
import re
from fractions import Fraction
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.files.place import Place
from assay.core.numerals import read_number
from assay.evals.checks.base import Answer
from assay.evals.checks.final_number import final_numerals
from assay.evals.checks.number import Number
from assay.models.records import Message, Request


def result(text, question=""):
    values = {numeral.value for numeral in final_numerals(text, question)}
    return values.pop() if len(values) == 1 else None


READINGS = {
    "1/2": ["1/2", "It is ½.", r"$\frac{1}{2}$", r"\boxed{\dfrac12}", "0,5", ".5", "1 / 2"],
    "5/2": ["2 1/2 cups", "2½", r"\boxed{2\frac{1}{2}}", "2 and 1/2", "2,50 €", "2{,}5"],
    "-5": [r"-\$5", "$-5", "-$5.00", "negative 5", r"\boxed{-\$5}", r"\(x = - 5\)", "−5°C"],
    "-7": ["It is minus 7.", "-**7**", r"-\mathbf{7} after 2 days"],
    "18": [
        '{"steps": ["9 * 2"], "final_answer": "18", "confidence": 0.9}',
        '{"answer": 18, "reasoning": "x = 9 and y = 2"}',
        "**Answer:** 18\n\nTo verify the answer: 18 / 2 = 9.",
        "The answer to the question is 18, found in 3 steps.",
        r"The total is $\mathbf{18}$ for the 2 of them.",
        "So the total is 18.\n\n*(Note: this assumes 52 weeks a year.)*",
        "It is 18, not 9.",
        "Note: it is 18.",
    ],
    "-3/4": [r"-\frac{3}{4}", r"\frac{-3}{4}", "-3/4"],
    "7200": [
        *("7{,}200", r"7,\!200", r"7\,200", "7\u202f200", "7 200", "7'200", "7,200.00", "7.200,00"),
        *(r"7.2 \times 10^{3}", "7.2×10³", "7.2e3", "7.2 thousand", "$7.2K", "７２００", "٧٢٠٠"),
        r"\boxed{\$7{,}200 \text{ in 4 weeks}}",
    ],
    "1500000": ["1.5 million", "1.500.000", "15,00,000", "$1.5M", "150万"],
    "96": [
        "**Answer: 96** (over 4 weeks)",
        "**Answer:** 96 eggs over 4 weeks.",
        "24 a week.\n\n**Final Answer**:\n\n$96$\n\nThat took 4 weeks.",
        "### Final Answer\nShe has **96 eggs** from 3 hens.",
        "Answer: She has 96 eggs after 4 weeks.",
        "Answer: After 4 weeks, Mrs. Lee has 96 eggs.",
        "Answer: 24 eggs × 4 weeks = 96 eggs",
        "Answer: 2x = 192 => 96",
        "Answer: <b>96</b> in 4 weeks",
        "Answer: 96, since 96 / 4 = 24",
        "Answer: 96. It took 4 weeks.",
        "Answer: She has 96.\nExplanation: 24 in each of 4 weeks.",
        "Answer: She gets 24 a week.\nIn 4 weeks that makes 96.",
        "Answer:\n1. She gets 24 a week.\n2. That makes 96.",
        "Answer: Let us see.\n24 * 4 = 96",
        "Answer: 95. No, wait.\nAnswer: 96",
        "The answer is 96, for 4 weeks. This answer is based on 3 hens.",
        "#### 96\nI checked it 2 times.",
        "#### 1. Count\n24\n#### 2. Multiply\nIt makes 96",
        r"\boxed{24} a week, so \[ \boxed{x = 96} \] in 4 weeks",
        r"\boxed{\textbf{96}\ \text{cm}^2}",
        '{"answer": 96, "weeks": 4}',
        "<answer>96</answer> after 4 tries",
        "答案是96个，共4周。",
        "She has **96** eggs from 3 hens.",
        "**3.** That makes 96",
        "After **4 weeks** she has 96.",
        "She has 96 (over 4 weeks).",
        *("96 m²", "96 cm^2", "x_1 is 96, as is x_2", "96%", "100-4=96", "(96)", "$96/day"),
    ],
    None: [
        *("3:30", "2024-01-02", "1/2/2024", "1.2.3", "1,2,3", "(3,5)", "4-5", "5 or 6", "1/0"),
        *(r"\boxed{\sqrt{2}}", r"\boxed{2\pi}", r"\boxed{\frac{\pi}{2}}", r"3\sqrt{2}", "3万5千"),
        *(r"\boxed{5} or \boxed{6}", r"\boxed{3, 5}", "Answer: 5 + 3", "Answer: 3 to 4 days"),
        "Answer: 5 apples or 6 apples",
        *(r"\boxed{x+5}", r"\boxed{2x}", r"\boxed{\pm 5}", "Answer: < 5", "Answer: x = 5, y = 3"),
        "The answer is 2 hours 30 minutes",
        "Answer: Tom has 5 and Ann has 6.",
        "That makes 96.\nAnswer: it cannot be known",
        "Answer: five (over 4 weeks)",
        "9" * 5000,
        "9^999999999",
    ],
}


@pytest.mark.parametrize(
    ("value", "text"),
    [pytest.param(value, text, id=text[:40]) for value in READINGS for text in READINGS[value]],
)
def test_the_result_of_an_answer(value, text):
    assert result(text) == (value and Fraction(value))


def test_a_number_from_the_question_is_not_the_result():
    answer = "Answer: He reads the 96 pages in 4 weeks."
    assert result(answer, "A book has 96 pages. How long does he take?") == 4


def outcomes(project, server, pairs):
    """Of each answer against its number."""
    server.script = lambda call: pairs[int(call.prompt[1:])][0]
    rows = [{"id": f"c{i}", "n": number} for i, (_, number) in enumerate(pairs)]
    project.write("cases.json", rows)
    ran = project.run(prompt="{{ id }}", checks=[{"number": "{{ n }}"}], cases="cases.json")
    return [ran.cases[row["id"]]["outcome"] for row in rows]


def test_two_readings_never_pass_by_the_wrong_one(project, server):
    right = [("1,200", "1,200"), ("1.200", 1.2), ("3,5", 3.5), ("2/6", "1/3"), ("50%", "50%")]
    wrong = [("1,200", 1.2), ("1,200", 200), ("1.200", 1200), ("3,5", 5), ("3,5", 35), ("1/2", 2)]
    wrong += [("2,50 mal 480 sind 1.200", 1.2), ("2,5 durch 2 sind 1,250", 1250)]
    assert outcomes(project, server, right + wrong) == ["pass"] * 5 + ["fail"] * 8


SPELLINGS = [
    lambda n: f"#### {n}",
    lambda n: rf"So the result is \[ \boxed{{\${n:,}}} \]".replace(",", "{,}"),
    lambda n: f"**Answer: {n:,}** (over 4 weeks)",
    lambda n: f"The final answer is {n:_}.00, as step 2 shows.".replace("_", "\u202f"),
    lambda n: rf"In all, that comes to $\frac{{{2 * n}}}{{2}}$.",
]


def graded(number, answer):
    with pytest.raises(StopIteration) as done:  # It awaits nothing, so it needs no event loop.
        Number.read(number, Place(Path()), None).grade(answer).send(None)
    return done.value.value.outcome


def test_gsm8k_in_five_spellings(checkout):
    data = checkout.parent / "shared/data/gsm8k/test.jsonl"
    if not data.exists():
        pytest.skip("the GSM8K sample is not beside this checkout")
    rows = [json.loads(line) for line in data.read_text().splitlines()]
    assert len(rows) == 300
    for row, spell in product(rows, SPELLINGS):
        working, _, number = re.sub("<<.*?>>", "", row["answer"]).partition("#### ")
        number = int(number.replace(",", ""))
        job = SimpleNamespace(request=Request((Message("user", row["question"]),)))
        answer = Answer(working + spell(number), (), None, job, None)
        # The first wrong number is one that a misreading would find.
        wrong = next(n for n in (number % 1000, 4, 2) if n != number), number + 1
        outcomes = [graded(n, answer) for n in (number, *wrong)]
        assert outcomes == ["pass", "fail", "fail"], answer.text


@given(
    st.integers(-(10**12), 10**12),
    st.integers(0, 2),
    st.sampled_from([",.", " .", " ,", "'.", ("{,}", "."), (r"\,", "{,}"), ("", ".")]),
    st.sampled_from(["{}", "Answer: {} (in 4 weeks)", r"\boxed{{{}}} for 7", "#### {}\n2 more"]),
    st.text("abc 123.,\n=", max_size=20),
)
def test_a_number_is_its_value_however_it_is_spelt(units, places, marks, frame, working):
    whole, part = divmod(abs(units), 10**places)
    spelt = "-" * (units < 0) + f"{whole:,}".replace(",", marks[0])
    spelt += f"{marks[1]}{part:0{places}}" if places else ""
    assert result(f"{working}\n{frame.format(spelt)}") == Fraction(units, 10**places)
    if "{" not in spelt:
        assert read_number(spelt.replace("\\,", " ")) == Fraction(units, 10**places)


@given(st.lists(st.sampled_from([*"019.,-/^e{}$ (*)\n=", "\\frac", "\\boxed{", "Answer:", "½"])))
def test_any_text_is_read_without_a_crash(pieces):
    assert all(numeral.written for numeral in final_numerals("".join(pieces), ""))
