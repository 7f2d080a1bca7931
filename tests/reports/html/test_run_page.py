"""A run's page in a real Chromium."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from assay.ledger.database import Ledger
from assay.testing import Scripted

from ...evals.targets.test_observed import CLIENT

pytestmark = pytest.mark.live

BOTH = ("-m", "ollama:fake", "-m", "ollama:other")
MARKUP = "</script><!--<script>document.title='ran'</script><img src=x.png><b>bold</b> $data &amp;"


def mixed(call, number):
    if call.model == "fake":
        return "ok"
    return {3: "a wrong needle (1+1)", 5: Scripted("cut", finish="length")}.get(number, "ok")


def listed(page):
    return page.locator("button.case").all_text_contents()


def focused(page):
    return page.locator(":focus").text_content()


def test_the_grid_is_filtered_and_searched(graded, open_report):
    graded(mixed, *BOTH, count=7)
    page = open_report()
    assert page.locator("#grid thead th").all_text_contents() == ["Case", *BOTH[1::2]]
    assert listed(page) == ["c3", "c5", "c0", "c1", "c2", "c4", "c6"]
    page.get_by_label("Outcome").select_option("Columns disagree")
    assert listed(page) == ["c3", "c5"]
    page.get_by_role("searchbox").fill("NEEDLE (1+")
    page.reload()
    assert listed(page) == ["c3"]
    assert page.locator("mark").all_text_contents() == ["needle (1+"]
    page.get_by_role("button", name="output_truncated").click()
    assert listed(page) == ["c5"]
    page.get_by_label("Model and prompt").select_option("ollama:fake")
    assert listed(page) == []
    page.get_by_role("button", name="Clear").click()
    assert page.locator("#matches").text_content() == "7 cases"


def test_the_keyboard_reaches_answers_side_by_side(graded, open_report):
    graded(mixed, *BOTH, count=105)
    page = open_report()
    for key in ("Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    answers = page.locator(".answer")
    assert answers.all_text_contents() == ["ok", "a wrong needle (1+1)"]
    left, right = (answer.bounding_box() for answer in answers.all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] < right["x"]
    assert page.locator(".checks > .fail").count() == 1
    assert page.locator(".conversation").text_content() == "userCase 3"
    page.keyboard.press("Escape")
    assert answers.count() == 0
    for key, case in (("ArrowDown", "c5"), ("End", "c104"), ("Home", "c3")):
        page.keyboard.press(key)
        assert focused(page) == case
    page.keyboard.type("/c104\n")
    assert focused(page) == "c104"


def test_each_repeat_can_be_read(project, server, open_report):
    server.script = ["ok", "no", Scripted("ok", reasoning="Let me think.")]
    project.run("-j", 1, repeats=3, checks=[{"equals": "ok"}])
    page = open_report()
    page.locator("button.case").click()
    assert page.locator(".answer").text_content() == "no"
    repeats = page.get_by_role("group", name="Repeats on").get_by_role("button")
    assert repeats.all_text_contents() == ["✓1", "✕2", "✓3"]
    assert page.get_by_role("button", pressed=True).text_content() == "✕2"
    page.get_by_role("button", name="Repeat 3: pass").click()
    assert "Let me think." in page.locator(".sample").text_content()


def test_text_stays_text(project, server, open_report):
    server.script = MARKUP + "\u202e"
    case = {"id": MARKUP, "tags": [MARKUP], "checks": [{"not_contains": MARKUP}]}
    project.run(name=MARKUP, prompt=None, prompts={MARKUP: MARKUP}, cases=[case])
    page = open_report()
    page.locator("button.case").click()
    assert listed(page) == [MARKUP]
    assert page.locator(".answer").text_content() == MARKUP + "\\u202e"
    assert page.title().startswith("Failed")
    page.keyboard.press("r")
    assert page.locator("#review .answer").text_content() == MARKUP + "\\u202e"
    assert (page.locator("img, b").count(), page.locator("script").count()) == (0, 2)
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "unsafe" not in policy


def test_charts_mark_a_changed_model_and_the_baseline_is_shown(server, graded, open_report):
    graded(mixed, model="ollama:other", count=4)
    server.digests["other"] = "f" * 64
    graded(lambda call, number: "ok", "--baseline", "latest", model="ollama:other", count=4)
    page = open_report()
    expect(page.locator("svg text.model-change")).to_have_count(2)
    assert "1 case flipped" in page.locator("#baseline").text_content()
    assert "4 of 4" in page.locator("#readout").text_content()
    page.get_by_role("slider", name="Cases passing").press("ArrowLeft")
    assert "3 of 4" in page.locator("#readout").text_content()
    page.get_by_label("Outcome").select_option("Flipped since the baseline")
    assert listed(page) == ["c3"]


def test_the_theme_follows_the_system_and_the_button(project, server, open_report):
    project.run("-k", "nothing-has-this")
    page = open_report()
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    button = page.get_by_role("button", name="Light theme")
    button.wait_for()
    assert page.evaluate(background) != light
    button.click()
    assert page.evaluate(background) == light


def by_skill(skills):
    """A model passes that many cases under the prompt that says "Best", and half under others."""

    def reply(call, number):
        passes = skills[call.model] // (1 if "Best" in call.prompt else 2)
        return Scripted("ok" if number < passes else "no", delay=0.002 * (call.model == "fake"))

    return reply


def boxes(locator):
    return [each.bounding_box() for each in locator.all()]


def overlap(a, b):
    sides = (("x", "width"), ("y", "height"))
    return all(a[at] + 3 < b[at] + b[size] and b[at] + 3 < a[at] + a[size] for at, size in sides)


@pytest.mark.parametrize(
    ("skills", "claim", "standings"),
    [
        ({"fake": 8, "other": 40}, "ollama:other [b] is best", ["best", *["beaten"] * 3]),
        (
            {"fake": 39, "other": 40},
            "cannot be told from it",
            ["best", "cannot tell", *["beaten"] * 2],
        ),
    ],
)
def test_the_page_makes_the_terminals_decision(
    project, graded, open_report, skills, claim, standings
):
    prompts = {"a": "Plain {{ n }}", "b": "Best {{ n }}"}
    graded(by_skill(skills), *BOTH, prompts=prompts, count=40)
    page = open_report()
    sentence = page.locator(".decision h2").text_content()
    assert claim in sentence
    assert sentence in " ".join(project.assay("show").out.split())
    assert page.locator("#cards .chip").all_text_contents() == standings
    assert page.locator("#cards h2").first.text_content() == "ollama:other [b]"
    expect(page.get_by_role("img", name="Quality against speed").locator("circle")).to_have_count(4)


def test_a_card_has_the_terminals_rate_of_cases_and_no_other(project, graded, open_report):
    seen = set()

    def reply(call, number):
        is_first = (call.model, number) not in seen
        seen.add((call.model, number))
        return "no" if is_first and number < 6 and call.model == "other" else "ok"

    graded(reply, *BOTH, "-j", 1, repeats=3, count=8)
    page = open_report()
    assert "at 100% of samples over 8 cases" in page.locator(".decision h2").text_content()
    assert "samples passing" in page.locator(".decision th").all_text_contents()
    card = page.locator("#cards article", has_text="other").text_content()
    assert re.findall(r"\d+%", card) == ["25%", "7%", "59%"]
    assert re.search(r"ollama:other +2 +6 +25% +7% to 59%", project.assay("show").out)


@pytest.mark.parametrize("width", [360, 1280])
def test_nine_columns_are_all_ranked_named_and_within_reach(
    graded, open_report, out_of_reach, width
):
    prompts = {f"wording-number-{n}": f"{'Best' if n == 8 else n} {{{{ n }}}}" for n in range(9)}
    for _ in range(3):
        graded(by_skill({"fake": 4}), prompts=prompts, count=4, tags=["a-tag-" * 20])
    page = open_report(width=width)
    assert page.locator("#cards .chip").count() == 9
    assert "wording-number-8" in page.locator("#cards h2").first.text_content()
    expect(page.locator("svg text.name")).to_have_count(9)
    expect(page.locator("svg")).to_have_count(3)
    for chart in page.locator("svg").all():
        labels = chart.locator("text").evaluate_all(
            "all => all.map(text => DOMRect.fromRect(text.getBBox()).toJSON())"
        )
        assert not [pair for pair in combinations(labels, 2) if overlap(*pair)]
    page.locator("button.case").first.click()
    assert page.locator(".answer").count() == 9
    assert out_of_reach(page) == []
    if width == 360:
        assert max(box["x"] + box["width"] for box in boxes(page.locator(".answer"))) <= width
    page.keyboard.press("r")
    assert out_of_reach(page) == []


def test_a_turns_check_stands_under_that_turns_reply(project, server, open_report):
    server.script = ["First reply", "Second reply", "Third reply"]
    turns = [{"user": f"Question {n}", "checks": [{"contains": "d reply"}]} for n in (1, 2, 3)]
    project.suite(prompt=None, cases=[{"id": "talk", "turns": turns}], checks=[{"max_words": 5}])
    printed = project.assay("run", "suite.yaml").out
    assert ("First reply" in printed, "Third reply" in printed) == (True, False)
    page = open_report()
    assert page.locator(".preview").text_content() == "First reply"
    page.locator("button.case").click()
    assert page.locator(".opened").locator(".text, .checks .badge").all_text_contents() == [
        *("Question 1", "First reply", "✕fail"),
        *("Question 2", "Second reply", "✓pass"),
        *("Question 3", "Third reply", "✓pass", "✓pass"),
    ]


@pytest.mark.parametrize("is_old_run", [False, True])
def test_a_tool_loop_is_a_transcript(project, server, model, open_report, is_old_run):
    server.script = [
        Scripted(reasoning="Oslo first.", tool_calls=[("weather", {"city": "Oslo"})]),
        Scripted(reasoning="Now the time.", tool_calls=[("clock", {"zone": "CET", "hours": 24})]),
        Scripted("Take a coat.", reasoning="That will do."),
    ]
    tools = [{"name": "weather", "result": "Rain"}, {"name": "clock", "result": "Noon"}]
    project.run(model=model, tools=tools, checks=[{"contains": "coat"}])
    if is_old_run:
        with Ledger(project.path / ".assay") as ledger, ledger.transaction() as db:
            db.execute("UPDATE samples SET transcript = '[]'")
    page = open_report()
    page.locator("button.case").click()
    assert page.locator(".steps .step").all_text_contents() == [
        *["thinkingOslo first."] * (not is_old_run),
        *("callweathercity: Oslo", "resultweatherRain"),
        *["thinkingNow the time."] * (not is_old_run),
        *("callclockzone: CET\nhours: 24", "resultclockNoon"),
        *("thinkingThat will do.", "replyTake a coat."),
    ]


def test_a_hard_subset_is_no_fall_in_the_history(graded, open_report):
    for flags in ((), (), ("-k", "c3")):
        graded(mixed, *flags, model="ollama:other", count=5)
    for run in ("latest", "previous"):
        page = open_report(run)
        dots = page.get_by_role("slider", name="Cases passing").locator("circle")
        expect(dots.nth(1)).to_be_attached()
        assert len({dot.get_attribute("cy") for dot in dots.all()}) == 1
    graded(mixed, model="ollama:other", count=5)
    dots = open_report().get_by_role("slider", name="Cases passing").locator("circle")
    expect(dots.nth(2)).to_be_attached()
    assert len({dot.get_attribute("cy") for dot in dots.all()}) == 1


def test_a_link_opens_its_case_on_any_page(graded, open_report):
    cases = [{"id": f"a&b=#{n} é/%", "vars": {"n": n}} for n in range(105)]
    graded(lambda call, number: f"Answer {number}", cases=cases)
    page = open_report()
    page.keyboard.type("/answer 104\n\n")
    for link in (page.url, page.get_by_role("link", name="Copy link").get_attribute("href")):
        other = open_report(at="#" + link.partition("#")[2])
        assert other.locator(".answer").all_text_contents() == ["Answer 104"]
        expect(other.locator(".answer")).to_be_in_viewport()
    assert other.locator("#matches").text_content() == "105 cases"


def test_each_line_runs_in_its_own_direction(project, server, open_report):
    server.script = "iPhone هو هاتف جيد جدا.\nوهذا سطر ثان.\nThe word مرحبا means hello."
    project.run()
    page = open_report()
    assert page.locator(".preview").evaluate("node => getComputedStyle(node).direction") == "rtl"
    page.locator("button.case").click()
    gaps = """node => {
      const range = new Range();
      range.selectNodeContents(node);
      const [words, box] = [range.getBoundingClientRect(), node.getBoundingClientRect()];
      return words.left - box.left > box.right - words.right ? "right" : "left";
    }"""
    lines = page.locator(".answer .text > div").all()
    assert [line.evaluate(gaps) for line in lines] == ["right", "right", "left"]


def test_checks_are_searched_and_tags_and_slices_have_tables(project, server, open_report):
    server.script = lambda call: call.prompt
    cases = [
        {"id": "a", "tags": ["easy"], "vars": {"land": "NO"}, "checks": [{"max_words": 9}]},
        {"id": "b", "tags": ["easy", "long"], "vars": {"land": "SE"}, "checks": [{"regex": "x"}]},
        {"id": "c", "vars": {"land": "SE"}, "checks": [{"contains": "it"}]},
    ]
    project.run("--by", "land", cases=cases)
    assert (
        project.run("--resume").json["run"]
        == project.assay("runs", "--json").json["runs"][-1]["run"]
    )
    page = open_report()
    page.get_by_role("searchbox").fill("max_words")
    assert listed(page) == ["a"]
    tags = page.get_by_role("region", name="By tag")
    assert tags.locator("tbody tr").first.locator("td").all_text_contents() == [
        "easy",
        "50% (9% to 91%) 1 pass, 1 fail",
    ]
    tags.get_by_role("button", name="easy").click()
    assert listed(page) == ["b", "a"]
    page.get_by_role("region", name="By land").get_by_role("button", name="SE").click()
    assert listed(page) == ["b", "c"]
    page.go_back()
    expect(page.locator("button.case")).to_have_text(["b", "a"])


def test_an_answers_parts_are_shown_and_searched(project, open_report):
    project.write(
        "app.py",
        """
        def answer(vars):
            found = [{"id": "a.md", "text": "Refunds take 5 days."}, "Open on Sundays."]
            return {"answer": "Five days.", "passages": found, "days": 5}
        """,
    )
    target = {"python": "app.py:answer", "parts": ["passages", "days"]}
    project.run(model=None, target=target, checks=[{"retrieved": "a.md"}])
    page = open_report(at="#search=sundays")
    page.locator("button.case").click()
    assert page.locator(".conversation").text_content() == "varsid: a\nprompt: Say it."
    assert page.locator(".passages li").all_text_contents() == [
        "a.mdRefunds take 5 days.",
        "Open on Sundays.",
    ]
    assert (
        page.locator("details", has=page.get_by_text("days", exact=True)).text_content() == "days5"
    )


def test_a_cell_of_the_confusion_matrix_opens_its_cases(project, server, open_report, out_of_reach):
    said = {"a": "cat", "b": "dog", "c": "dog", "d": "A fish, perhaps", "e": "dog", "f": ""}

    def reply(call):
        label = said[call.prompt] if call.model == "fake" else "cat"
        sure = 0.95 if call.prompt in "ae" else 0.65
        return Scripted(label, tokens=[{label: sure, "cat" if label == "dog" else "dog": 1 - sure}])

    server.script = reply
    cases = [{"id": n, "vars": {"kind": "dog" if n in "ef" else "cat"}} for n in said]
    project.run(*BOTH, prompt="{{ id }}", classify={"truth": "{{ kind }}"}, cases=cases)
    page = open_report(width=360)
    assert page.locator(".matrix td button").all_text_contents() == ["4", "2"]
    page.get_by_role("group", name="Matrix of").get_by_role("button", name="fake").click()
    expect(
        page.get_by_role("img", name="Accuracy against coverage").locator("circle")
    ).to_have_count(2)
    assert out_of_reach(page) == []
    assert max(box["x"] + box["width"] for box in boxes(page.locator(".matrix td button"))) < 360
    for cell, opened in {
        "cat answered cat: 1 sample": ["a"],
        "cat answered dog: 2 samples": ["b", "c"],
        "cat answered (outside): 1 sample": ["d"],
        "dog answered (error): 1 sample": ["f"],
    }.items():
        page.get_by_role("button", name=cell).click()
        assert listed(page) == opened
    page.reload()
    assert (listed(page), page.locator("#confused").text_content()) == (
        ["f"],
        "truth dog, answered with an error",
    )


def test_a_programs_inner_calls_are_shown_with_their_faults(project, server, open_report):
    project.write("app.py", CLIENT + "def answer(v): return chat('Plan', chat('Plan'), 'Go on')")
    server.script = [Scripted("A plan", reasoning="Hm."), Scripted("The first ha", finish="length")]
    project.run("-m", "openai:fake", model=None, prompt=None, target={"python": "app.py:answer"})
    page = open_report(at="#search=a plan&case=suite/a")
    first, second = page.locator(".calls > li").all()
    assert first.locator(".step").all_text_contents() == ["userPlan", "thinkingHm.", "replyA plan"]
    assert second.locator(".text").all_text_contents() == ["Go on", "The first ha"]
    assert "output_truncated" in second.locator(".problem").text_content()
