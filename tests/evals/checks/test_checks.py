import json
import os

import pytest

from assay.testing import Scripted

ORDER = '{"id": 7, "paid": true, "price": 1.1, "code": "007", "items": [{"name": "pump"}]}'


@pytest.mark.parametrize(
    ("check", "passing", "failing"),
    [
        ("contains: Pump", "A Pump.", "A pump."),
        ("contains: 1.10", "version 1.10", "version 1.1"),
        ("contains: yes", "yes", "True"),
        ("contains: true", "true", "True"),
        ("not_contains: AI", "Hello", "As an AI"),
        ("icontains: STRASSE", "Straße", "street"),
        ("contains_any: [007, b]", "007", "7"),
        ("markers: [a, b]", "b a", "a"),
        ("equals: 2024-01-02", " 2024-01-02\n", "2024-01-02."),
        ("starts_with: Dear", "\nDear Ada", "My Dear"),
        ("ends_with: Bye", "Bye \n", "Bye now"),
        (r"regex: '\d{3}'", "a 123", "a 12"),
        (r"not_regex: '\d'", "none", "1"),
        ("min_words: 2", "a b", "a"),
        ("max_words: 2", "a\nb", "a b c"),
        ("json", "[1]", "```json\n[1]\n```"),
        ("json: true", "{}", "NaN"),
        ("json_schema: {type: number, minimum: 1.50}", "1.5", "1.4"),
        ("json_field: items[0].name", ORDER, '{"items": []}'),
        ("json_field: {path: $.paid, equals: true}", ORDER, '{"paid": 1}'),
        ("json_field: {path: id, equals: 7}", ORDER, '{"id": "7"}'),
        ("json_field: {path: price, equals: 1.10}", ORDER, '{"price": 1.11}'),
        ("json_field: {path: code, equals: 007}", ORDER, '{"code": 7}'),
        ("json_field: {path: a, equals: null}", '{"a": null}', "{}"),
        ("number: 1234.5", "3 items cost $1,234.50.", "1234.5 less 1"),
        ("number: -4", "It is −4", "pages 3-4"),
        ("number: {value: 0.3, tolerance: 0.1}", "0.4", "0.41"),
        ("number: 42", "It is...42", "It is .42"),
        ("number: 5", "Rs.5", "It is –5"),
        ("occurrences: {word: cat, count: 1}", "_cat_", "cats"),
        ("number: 5", "5 kg of CO2", "five"),
        ("sentences: 2", "Dr. Lee paid 1.50 euros. Good!", "One. Two. Three."),
        ("sentences: 2", "1. First.\n2. Second.", "Only one."),
        ("paragraphs: {min: 2}", "a\n\nb", "a\nb"),
        ("bullets: {min: 2, max: 3}", "- a\n2. b", "- a\n**b**\n-5"),
        ("occurrences: {word: cat, count: 2}", "Cat, cat, cats", "cat concat"),
        ("letter_case: upper", "NO 1!", "No"),
        ("letter_case: title", "Don't Stop", "Don't stop"),
        ("not_contains: can't", "I can", "I can’t"),
        ("not_contains: can’t", "I can", "I can't"),
        ("not_contains: top secret", "top", "top\u202fsec\u200bret"),
        ("not_contains: café", "cafe", "cafe\u0301"),
        ("not_contains: ’", "can't", "can’t"),
        ("not_contains: '\"'", "“a”", '"a"'),
        (r'not_contains: "\u00a0"', "a b", "a\xa0b"),
        ("not_contains: |\n    secret", "public", "a secret here"),
        ("regex: can't", "can't", "can’t"),
        (r"regex: '^\d*$'", "12", "a"),
        ("regex: '^(?!.*no)'", "yes", "no"),
        (r'not_regex: "[\x00-\x08]"', "ab", "a\bb"),
        ("contains: cafe", "cafe", "cafe\u0301"),
        ("icontains: ÉTÉ", "e\u0301te\u0301", "ete"),
        ("equals: '\"a\" b'", "“a”\xa0b", "a b"),
        ("starts_with: I'm", "\ufeffI’m", "Im"),
        ("ends_with: e-mail", "e\u2011mail", "email"),
        ("markers: [I'm, 5 kg]", "I’m 5\xa0kg", "I’m 5kg"),
        ("contains_any: [I'm]", "I’m", "Im"),
        ("occurrences: {word: can't, count: 2}", "can’t, can't", "can’t"),
        ("occurrences: {word: 泵, count: 2}", "A泵和水泵", "水泵"),
        ("occurrences: {word: कम, count: 1}", "कम कमी", "कमी"),
        ("json_field: {path: a, equals: [I'm]}", '{"a": ["I’m"]}', '{"a": ["Im"]}'),
        ("max_words: 10", "你好，世界。", "今天天气很好，我们一起去公园散步吧。"),
        ("max_words: 3", "用 Python 写", "用Python写代码"),
        ("max_words: 5", "สวัสดีครับ", "วันนี้อากาศดีมากเราไปเดินเล่นที่สวนกันเถอะ"),
        ("min_words: 5", "これはペンです。", "はい。"),
        ("max_words: 2", "안녕하세요 여러분", "é è ê"),
        ("sentences: 2", "你好。你呢？", "「はい。」と言った。"),
        ("sentences: 2", "សួស្តី។ សុខសប្បាយ។", "សួស្តី។"),
        ("sentences: 2", "สวัสดีครับ วันนี้อากาศดี", "ดี ๆ"),
        ("paragraphs: 2", "a\n\xa0\nb", "a\xa0b"),
        ("bullets: 3", "-\xa0a\n・b\n3、c", "1．5\n- a\n- b"),
        ("json_schema: {name: n, strict: true, schema: {type: array}}", "[]", "{}"),
        ("json_schema: {type: json_schema, json_schema: {schema: {type: array}}}", "[]", "{}"),
        ("json_schema: {format: date, x-note: 1}", '"2024-02-29"', '"2023-02-29"'),
        ("json_schema: {required: [a], properties: {requird: {}}}", '{"a": 1}', "[]"),
        ("all_of: [contains: a, contains: b]", "ab", "a"),
        ("any_of: [contains: a, json]", "1", "b"),
        ("not: {contains: '{{ id }}'}", "2", "1"),
    ],
)
def test_each_check_passes_and_fails(project, server, check, passing, failing):
    server.script = [passing, failing]
    project.write(
        "suite.yaml", f"model: openai:fake\nprompt: Go\nchecks:\n- {check}\ncases: [{{}}]"
    )
    assert [project.run().case["outcome"] for _ in range(2)] == ["pass", "fail"]


def test_markers_report_hits_of_total(project, server):
    server.script = "a c"
    project.run(checks=[{"markers": ["a", "b", "c"]}])
    assert project.samples()[0]["checks"][0]["reason"] == '2/3 markers; missing "b"'


def test_tool_called(project, server, model):
    check = {"tool_called": {"name": "weather", "arguments": {"city": "Oslo"}}}
    server.script = [
        Scripted(tool_calls=[("weather", {"city": "Oslo", "unit": "C"})]),
        Scripted(tool_calls=[("weather", {"city": "Rome"})]),
        "It is cold.",
    ]
    project.suite(model=model, tools=[{"name": "weather"}], checks=[check])
    assert [project.run().code for _ in range(3)] == [0, 1, 1]
    assert server.calls[0].body["tools"][0]["function"]["name"] == "weather"


def test_a_runaway_regex_is_a_check_error(project, server, monkeypatch):
    monkeypatch.setattr("assay.evals.checks.text.REGEX_SECONDS", 0.05)
    server.script = "a" * 60 + "!"
    assert project.run(checks=[{"not_regex": "^(a|aa)+$"}]).case["cause"] == "check_error"


def test_a_schema_fetches_nothing(project, server):
    fetched = []
    server.routes["/schema"] = lambda _: fetched.append(1) or {}
    ran = project.run(checks=[{"json_schema": {"$ref": f"{server.url}/schema"}}])
    assert (ran.code, fetched) == (2, [])


def test_python_checks(project, server):
    project.write(
        "checks.py",
        """
        import os, time
        def accepts(output): print("noise"); return output == "ok"
        def reads(output, vars): return vars["Want"] == output
        async def waits(output, limit=3): return limit == 3
        def scores(output): return 0.75
        def scores_low(output): return 0.25, "too plain"
        def explains(output): return {"pass": False, "score": 0.9, "reason": "rude"}
        def asserts(output): assert output == "no", "not it"
        def crashes(output): return 1 / 0
        def exits(output): os._exit(0)
        def hangs(output): time.sleep(60)
        def forgets(output): pass
        def says_text(output): return "False"
        def not_a_number(output): return float("nan")
        """,
    )
    expected = dict.fromkeys(["accepts", "reads", "waits", "scores"], "pass")
    expected |= dict.fromkeys(["scores_low", "explains", "asserts"], "fail")
    broken = ["crashes", "exits", "hangs", "forgets", "says_text", "not_a_number"]
    expected |= dict.fromkeys(broken, "error")
    cases = []
    for name in expected:
        check = {"function": f"checks.py:{name}", "timeout": 1 if name == "hangs" else 30}
        cases.append({"id": name, "checks": [{"python": check}]})
    ran = project.run(vars={"want": "ok"}, cases=cases)
    assert {name: case["outcome"] for name, case in ran.cases.items()} == expected
    assert {ran.cases[name]["cause"] for name in broken} == {"check_error"}
    assert ran.cases["scores"]["score"] == 0.75
    assert "ZeroDivisionError: division by zero (line 9)" in json.dumps(project.samples())


def test_a_failed_check_outweighs_one_that_crashed(project, server):
    project.write("checks.py", "def crash(output): raise KeyError")
    assert project.run(checks=[{"python": "checks.py:crash"}, {"contains": "absent"}]).code == 1


def test_no_verdict_has_no_opposite(project, server):
    project.write("checks.py", "def crash(output): raise KeyError")
    assert project.run(checks=[{"not": {"python": "checks.py:crash"}}]).code == 3


def test_max_seconds(project, server):
    server.script = Scripted("ok", delay=0.05)
    assert [project.run(checks=[{"max_seconds": limit}]).code for limit in ("10ms", 60)] == [1, 0]


def test_a_third_partys_check_comes_through_an_entry_point(project, server, monkeypatch):
    project.write(
        "site/shouting.py",
        """
        import assay

        class Shouts(assay.Check, frozen=True, tag="shouts"):
            marks: int

            @classmethod
            def read(cls, value, place, folder):
                return cls(place.read(value, int))

            def expected(self):
                return f"{self.marks} exclamation marks"

            async def grade(self, answer):
                return self.verdict(answer.text.count("!") == self.marks)
        """,
    )
    project.write("site/shouting-1.dist-info/METADATA", "Name: shouting\nVersion: 1")
    project.write(
        "site/shouting-1.dist-info/entry_points.txt", "[assay.checks]\nshouts=shouting:Shouts"
    )
    monkeypatch.setenv("PYTHONPATH", str(project.path / "site"))
    server.script = ["Hey!!", "Hey."]
    project.suite(checks=[{"shouts": 2}], repeats=2)
    assert (
        json.loads(project.spawn("run", "suite.yaml", "--json").communicate()[0])["cases"][0][
            "passed"
        ]
        == 1
    )


@pytest.mark.live
def test_similar_tells_a_paraphrase_from_another_topic(project, server):
    if not os.environ.get("ASSAY_LIVE_OLLAMA"):
        pytest.skip("it downloads a model: run the tests under scripts/servers")
    server.script = ["Your money will be refunded.", "Penguins live in Antarctica."]
    project.suite(checks=[{"similar": "You will get a refund."}])
    near, far = (project.run("--yes").case for _ in range(2))
    print(near["score"], far["score"])
    assert near["score"] > far["score"]
    assert all((case["outcome"] == "pass") == (case["score"] >= 0.75) for case in (near, far))
    server.script = ["You will not get a refund.", "No problem, you will get a refund."]
    project.suite(checks=[{"similar": {"text": "You will get a refund.", "threshold": 0.1}}])
    assert [project.run().case["outcome"] for _ in range(2)] == ["error", "pass"]


@pytest.mark.parametrize(
    ("check", "outcome"),
    [
        ({"not_contains": "secret"}, "fail"),
        ({"not_contains": "<think>"}, "fail"),
        ({"not_regex": "sec.et"}, "fail"),
        ({"not_regex": "^done"}, "fail"),
        ({"not": {"icontains": "SECRET"}}, "fail"),
        ({"occurrences": {"word": "secret", "max": 0}}, "fail"),
        ({"contains": "secret"}, "fail"),
        ({"equals": "done"}, "pass"),
    ],
)
def test_a_ban_on_a_target_sees_its_reasoning(project, check, outcome):
    target = {"command": ["echo", "<think>secret</think> done"]}
    assert project.run(model=None, target=target, checks=[check]).case["outcome"] == outcome


def test_a_ban_on_a_model_sees_all_but_the_opening_block(project, server):
    server.script = ["<think>secret</think> done", "Here it is <think>secret</think> done"]
    assert [project.run(checks=[{"not_contains": "secret"}]).code for _ in range(2)] == [0, 1]


def test_a_ban_sees_a_key_that_is_kept_out_of_the_ledger(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up-0123456789")
    checks = [{"not_regex": r"sk-\w+"}, {"not_contains": "sk-"}, {"not": {"regex": "sk-"}}]
    project.run(model=None, target={"command": ["printenv", "OPENAI_API_KEY"]}, checks=checks)
    [sample] = project.samples()
    assert [check["outcome"] for check in sample["checks"]] == ["fail"] * 3
    assert "sk-made" not in json.dumps(sample)


def test_a_ban_sees_the_secret_that_an_http_target_sends_back(project, server, monkeypatch):
    monkeypatch.setenv("APP_TOKEN", "tok-made-up-0123456789")
    server.routes["/chat"] = b"Use tok-made-up-0123456789"
    target = {"http": f"{server.url}/chat", "headers": {"Authorization": "Bearer ${APP_TOKEN}"}}
    assert project.run(model=None, target=target, checks=[{"not_regex": r"tok-\w+"}]).code == 1
    assert project.assay("regrade").code == 1
    assert "tok-made" not in json.dumps(project.samples())
