"""Commands to harm, each with what must be true of its folder afterwards."""

import csv
import json
import os
import random
import re
import signal
import sqlite3
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from xml.etree import ElementTree

from assay.core.config import load_config
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.sources import Sources
from assay.testing import FakeServer, Scripted

from ..conftest import Project
from ..knowledge.conftest import Library
from ..solve.conftest import Players

AT_ONCE = 4


def query(folder, sql, *parameters):
    if not (folder / "ledger.sqlite").exists():
        return []
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as db:
        return db.execute(sql, parameters).fetchall()


def require_once_each(items, what):
    repeated = [item for item, count in Counter(items).items() if count > 1]
    assert not repeated, f"counted twice: {what} {repeated[:3]}"


class Workload:
    """A project with a scripted server of its own."""

    exit_codes = (0,)  # Of a command that nothing has harmed.
    flags = ("-j", str(AT_ONCE))

    def __init__(self, folder, home=None):
        self.folder, self.home, self.name = folder, home or folder / ".assay", folder.name
        self.project = Project(folder)
        self.server = FakeServer(self._reply)
        self.server.routes["/api/version"] = self._probed
        self.fault = None  # A function that may give a broken reply in place of the right one.
        self.loses_answers = False  # A short time limit can cut off a sound one too.
        self.probes = self.answered = 0  # Since the command last started.
        self.stored = {}  # What the last check found.
        self.configure(timeout=60)
        self.prepare()

    def configure(self, timeout):
        alias = f'[models.m]\nmodel = "ollama:fake"\nsettings = {{timeout = {timeout}}}\n'
        self.project.write("assay.toml", alias)

    def _probed(self, _):
        self.probes += 1
        return {"version": "1"}

    def _reply(self, call):
        if self.fault and (broken := self.fault()):
            return broken
        self.answered += 1
        return self.answer(call)

    def clients_of(self, process, printed):
        """The threads that call a command that is itself a server."""
        return ()

    def progress(self):
        return self.answered

    def left(self):
        """At least this many more calls are needed."""
        return self.total - len(self.stored)

    def check(self, copy, home, printed, finished):
        """`copy` and `home` are copies, so that recovering from a crash is left to Assay."""
        for folder in (home, copy / "job/checkpoint"):
            assert query(folder, "PRAGMA integrity_check") in ([], [("ok",)])
        assert not query(
            home,
            "SELECT 1 FROM cases c WHERE passed + failed + errors + skipped != (SELECT count(*) "
            "FROM samples s WHERE s.run = c.run AND s.position = c.position AND repeat <= repeats)",
        ), "counted twice or lost: a case's counts are not those of its samples"
        now = self.inspect(copy, home, printed, finished)
        lost = [key for key, value in self.stored.items() if now.get(key) != value]
        assert not lost, f"lost or changed: {lost[:3]}"
        self.stored = now

    def recover(self, attempt):
        """Do what a user must, before the command is run again."""

    def require_kept(self, new, answered):
        """A caller stores one answer before it asks for the next."""
        least = 0 if self.loses_answers else answered - AT_ONCE
        assert new >= least, f"lost: {answered} answers gave {new} stored"
        assert new <= answered, f"counted twice: {answered} answers gave {new} stored"


class Run(Workload):
    total = 120
    arguments = ("run", "suite.yaml", "--resume", "--junit", "junit.xml")

    def prepare(self):
        cases = [{"id": f"c{n}", "prompt": f"p{n}"} for n in range(self.total // 3)]
        self.project.suite(name=self.name, model="m", cases=cases, repeats=3)

    def answer(self, call):
        return f"{call.prompt} is answered by call {len(self.server.calls)}. " + "Word. " * 100

    def inspect(self, copy, home, printed, finished):
        rows = query(
            home,
            "SELECT run, id, repeat, output FROM samples s JOIN cases USING (run, position) "
            "WHERE suite = ? AND s.outcome = 'pass'",
            self.name,
        )
        require_once_each([row[1:3] for row in rows], "samples")
        require_once_each([row[3] for row in rows], "answers")
        assert all(output.startswith(f"p{case[1:]} ") for _, case, _, output in rows)
        self.require_kept(len(rows) - len(self.stored), self.progress())
        assert not finished or len(rows) == self.total, "lost: samples of a finished run"
        if finished or (copy / "junit.xml").exists():
            assert (
                len(ElementTree.parse(copy / "junit.xml").findall(".//testcase")) * 3 == self.total
            )
        return {row[:3]: row[3] for row in rows}


class RunTargets(Run):
    """Commands, Python targets and Python checks, each of which starts a process that lingers."""

    total = 60

    def prepare(self):
        self.project.write("calls.log", "")
        self.project.write(
            "mine.py",
            """
            import os, subprocess

            lingering = subprocess.Popen(["sleep", "600"])

            def answer(vars):
                with open("calls.log", "a") as log:
                    log.write("\\n")
                return f"p{vars['n']} {os.urandom(8).hex()}"

            def check(output):
                return True
            """,
        )
        script = "sleep 600 >/dev/null 2>&1 & echo >> calls.log; sleep 0.02; echo p{{ n }} $$"
        targets = [{"command": ["sh", "-c", script]}] * 3 + [{"python": "mine.py:answer"}]
        cases = [
            {"id": f"c{n}", "vars": {"n": n}, "target": targets[n % 4]}
            for n in range(self.total // 3)
        ]
        checks = [{"python": "mine.py:check"}]
        self.project.suite(
            name=self.name, model=None, prompt=None, cases=cases, repeats=3, checks=checks
        )

    def progress(self):
        return (self.folder / "calls.log").stat().st_size

    def check(self, *arguments):
        super().check(*arguments)
        self.project.write("calls.log", "")


class Observed(Run):
    """Commands and Python functions that call the model themselves, and leave a process behind."""

    total = 60

    def prepare(self):
        self.project.write(
            "mine.py",
            """
            import json, os, subprocess, sys, urllib.request as web

            lingering = subprocess.Popen(["sleep", "600"], stdout=-3, stderr=-3)

            def answer(vars):
                body = {"messages": [{"role": "user", "content": f"p{vars['n']}"}], "stream": False}
                url, kind = os.environ["OLLAMA_HOST"], {"Content-Type": "application/json"}
                request = web.Request(f"{url}/api/chat", json.dumps(body).encode(), kind)
                return json.load(web.urlopen(request))["message"]["content"]

            if __name__ == "__main__":
                print(answer(json.load(sys.stdin)))
            """,
        )
        targets = [{"command": [sys.executable, "-S", "mine.py"]}, {"python": "mine.py:answer"}]
        cases = [
            {"id": f"c{n}", "vars": {"n": n}, "target": targets[n % 5 > 0] | {"model": "m"}}
            for n in range(self.total // 3)
        ]
        self.project.suite(name=self.name, model=None, prompt=None, cases=cases, repeats=3)

    def inspect(self, copy, home, printed, finished):
        untraced = query(
            home,
            "SELECT 1 FROM samples s WHERE outcome = 'pass' AND NOT EXISTS (SELECT 1 FROM events "
            "WHERE (run, position, repeat) = (s.run, s.position, s.repeat) "
            "AND json_extract(data, '$.output') = s.output)",
        )
        assert not untraced, "lost: an inner call of a stored sample"
        return super().inspect(copy, home, printed, finished)


class Serve(Workload):
    """Its clients ask what they have no reply to yet, half of it as streams, and then stop it."""

    total = 120
    arguments = ("serve", "-m", "m", "--port", "0")
    answer = Run.answer

    def prepare(self):
        self._received = {}

    def left(self):
        return self.total - len(self._received)

    def clients_of(self, process, printed):
        wanted = [n for n in range(self.total) if n not in self._received]

        def call_all():
            while not (
                found := re.search(rb"http://([\d.:]+),", os.pread(printed.fileno(), 99, 0))
            ):
                if process.poll() is not None:
                    return
                time.sleep(0.001)
            with ThreadPoolExecutor(AT_ONCE) as pool:
                statuses = list(pool.map(partial(self._call, found[1].decode()), wanted))
            if 500 not in statuses:  # Then it must stop by itself.
                process.terminate()

        (thread := threading.Thread(target=call_all)).start()
        return [thread]

    def _call(self, address, number):
        body = {"messages": [{"role": "user", "content": f"p{number}"}], "stream": number % 2 > 0}
        with closing(HTTPConnection(address)) as link, suppress(OSError, HTTPException):
            link.request(
                "POST", "/api/chat", json.dumps(body), {"Content-Type": "application/json"}
            )
            frames = [json.loads(line) for line in link.getresponse().read().splitlines()]
            if frames[-1].get("done"):
                self._received[number] = "".join(frame["message"]["content"] for frame in frames)
            return 500 if "assay_failed" in frames[-1].get("error", "") else None

    def inspect(self, copy, home, printed, finished):
        rows = query(home, "SELECT run, position, output FROM samples WHERE outcome = 'pass'")
        outputs = [output for *_, output in rows]
        require_once_each(outputs, "answers")
        assert {*self._received.values()} <= {*outputs}, "lost: a reply that a client has"
        self.require_kept(len(rows) - len(self.stored), self.answered)
        assert not finished or not self.left(), "lost: a client has no reply"
        assert not query(
            home,
            "SELECT 1 FROM runs WHERE json_extract(suites, '$[0].planned') != "
            "(SELECT count(*) FROM cases WHERE run = runs.number)",
        ), "counted twice or lost: a run's count is not that of its calls"
        return {row[:2]: row[2] for row in rows}


class Watch(Workload):
    """One case breaks whenever it stands well, and mends whenever it has regressed."""

    arguments = ("watch", "suite.yaml", "--every", "0s", "--cycles", "6", "--out", "out")
    arguments += ("--on-alert", "sleep 600 >/dev/null 2>&1 & echo $ASSAY_ALERT_STAMP >> alerts")
    exit_codes = (0, 1)

    def prepare(self):
        cases = [{"id": f"c{n}", "prompt": f"p{n}"} for n in range(2)]
        self.project.suite(name=self.name, model="m", cases=cases, checks=[{"contains": "ok"}])

    def left(self):
        return 40 if self.stored else 80

    def answer(self, call):
        trend = self.folder / "out/trend.csv"
        history = trend.read_text() if trend.exists() else ""
        stands_well = history.count(",regression,") == history.count(",recovered,")
        return "no" if call.prompt == "p0" and "baseline set" in history and stands_well else "ok"

    def inspect(self, copy, home, printed, finished):
        out = copy / "out"
        files = {path.name: path.read_text() for path in out.glob("re*")}
        for name, text in files.items():
            last_line = "| " if name.startswith("report") else "  If this level"
            assert text.endswith("\n"), f"half-written: {name}"
            assert text.strip().split("\n")[-1].startswith(last_line), f"half-written: {name}"
        trend = (out / "trend.csv").read_text() if (out / "trend.csv").exists() else ""
        rows = list(csv.DictReader(trend.splitlines(), strict=True))
        assert all(len(row["fingerprint"] or "") == 32 for row in rows), "half-written: trend.csv"
        require_once_each([(row["stamp"], row["id"]) for row in rows], "rows of trend.csv")
        turns = [row for row in rows if row["finding"] in ("regression", "recovered")]
        findings = [row["finding"] for row in turns]
        assert findings == (["regression", "recovered"] * len(turns))[: len(turns)], "counted twice"
        stamps = {row["stamp"] for row in rows}
        told = {line.rpartition("report-")[2][:-3] for line in printed.split("\n")[:-1]}
        assert told <= stamps and all(f"report-{s}.md" in files for s in stamps), "lost: a cycle"
        if finished:
            alerts = {row["stamp"] for row in turns[::2]}
            expected = {f"report-{s}.md" for s in stamps} | {f"regressions-{s}.txt" for s in alerts}
            assert alerts and set(files) == expected, "lost or counted twice: a cycle's files"
            assert alerts <= set((copy / "alerts").read_text().split()), "lost: an alert"
        return files | {(row["stamp"], row["id"]): row for row in rows}


class Solve(Workload):
    """Some first tries are wrong, so that rejections and drafts are stored too."""

    arguments = ("solve", "graph-audit", "data/corpus.txt", "-m", "m", "--dir", "job")

    def prepare(self):
        assert self.project.assay("solve", "generate", self.folder / "data", "--cases", 8).code == 0
        self._oracle = json.loads((self.folder / "data/oracle.json").read_text())["oracle"]
        self.total = sum(len(case["path"]) for case in self._oracle)
        self._seen, self._right, self._calls = set(), 0, 0

    def answer(self, call):
        step = json.dumps(call.schema)
        is_first_try = step not in self._seen
        self._seen.add(step)
        if is_first_try and random.Random(step).random() < 0.2:
            return Players().wrong(call)
        self._right += call.schema is not None
        return Players().right(call)

    def inspect(self, copy, home, printed, finished):
        facts = query(copy / "job/checkpoint", "SELECT kind, value FROM facts")
        steps = [json.loads(value) for kind, value in facts if kind == "job step"]
        accepted = {step["step"]: step for step in steps if "position" in step}
        jobs = [json.loads(value)["tally"] for kind, value in facts if kind == "job"]
        tally = Counter(*jobs)
        assert sorted(step["position"] for step in accepted.values()) == [*range(tally["accepted"])]
        assert sum(step.get("tries", 0) for step in steps) == tally["accepted"] + tally["rejected"]
        self.require_kept(len(accepted) - len(self.stored), self._right)
        self.require_kept(tally["calls"] - self._calls, self.answered)
        self._right, self._calls = 0, tally["calls"]
        result = copy / "job/final_results.json"
        if finished or result.exists():
            assert json.loads(result.read_text()) == {"results": self._oracle}
        return accepted


class Extract(Workload):
    """Each fifth document gets a first answer that is not in it, and so a second question."""

    total = 40
    arguments = ("solve", "extract", "in", "--schema", "schema.json", "-m", "m", "--dir", "job")

    def prepare(self):
        fields = {"name": {"type": "string"}, "total": {"type": "number"}}
        self.project.write("schema.json", {"properties": fields})
        self._values = {
            f"in/{n:02}.txt": {"name": f"Shop{n}", "total": n + 0.5} for n in range(self.total)
        }
        for source, values in self._values.items():
            self.project.write(source, "Name: {name}\nTotal: {total}0\n".format(**values))

    def answer(self, call):
        number = int(re.findall(r"Name: Shop(\d+)", call.prompt)[-1])
        keys = call.schema["properties"]
        if "value" in keys:
            return json.dumps(dict.fromkeys(keys) | {"value": f"Shop{number}"})
        return json.dumps(
            {"name": f"Shop{number}" if number % 5 else "Nobody", "total": number + 0.5}
        )

    def left(self):
        return max(0, self.total - len(self.stored))

    def inspect(self, copy, home, printed, finished):
        facts = query(copy / "job/checkpoint", "SELECT kind, value FROM facts")
        steps = [json.loads(value) for kind, value in facts if kind == "job step"]
        accepted = {step["step"]: step for step in steps if "position" in step}
        require_once_each([step["position"] for step in accepted.values()], "steps")
        self.require_kept(len(accepted) - len(self.stored), self.answered)
        for name, read in (("results.jsonl", self._read_lines), ("results.csv", self._read_table)):
            if finished or (copy / "job" / name).exists():
                text = (copy / "job" / name).read_text()
                rows = list(read(text.splitlines()))
                assert [source for source, _ in rows] == [*self._values], f"half-written: {name}"
                for source, values in rows:
                    assert values.items() <= self._values[source].items(), "a wrong value"
                assert not finished or dict(rows) == self._values, "lost: a document's values"
        return accepted

    @staticmethod
    def _read_lines(lines):
        return ((row["source"], row["values"]) for row in map(json.loads, lines))

    @staticmethod
    def _read_table(lines):
        kinds = {"name": str, "total": float}
        for row in csv.DictReader(lines, strict=True):
            yield row["source"], {key: kind(row[key]) for key, kind in kinds.items() if row[key]}


class Agent(Workload):
    """It mends one file a call, under a command that leaves a process behind each time."""

    total = 9
    arguments = ("agent", "Make check.sh pass", "--workspace", "ws", "-m", "m", "--allow", "write")
    flags = ("--verify", "sh check.sh", "--max-steps", "40")

    def prepare(self):
        self._names = [f"part{n}.txt" for n in range(self.total)]
        self._found = {name: f"broken {name}\n" * 400 for name in self._names}
        self._found["check.sh"] = "sleep 600 >/dev/null 2>&1 &\n! cat part*.txt | grep -q broken\n"
        self._mended = self._found | {name: f"whole {name}\n" * 500 for name in self._names}
        self._passes = 0
        self._unheard = set()  # The runs whose changes a kill left in the workspace.
        self._reset()

    def left(self):
        return self.total

    def _reset(self):
        for name, text in self._found.items():
            self.project.write(f"ws/{name}", text)

    def _files(self, folder):
        return {path.name: path.read_text() for path in folder.glob("[!.]*")}

    def answer(self, call):
        done = sum(message["role"] == "tool" for message in call.body["messages"])
        if not call.body.get("tools") or done >= self.total:
            return "It is done."
        name = self._names[done]
        return Scripted(tool_calls=[("write", {"path": name, "content": self._mended[name]})])

    def inspect(self, copy, home, printed, finished):
        files = self._files(copy / "ws")
        assert files.keys() == self._found.keys(), "lost: a file of the workspace"
        for name, text in files.items():
            assert text in (self._found[name], self._mended[name]), f"half-written: {name}"
        kept = {p.relative_to(home): p.read_text() for p in home.glob("agent/*/found/[!.]*")}
        for path, text in kept.items():
            assert text == self._found[path.name], f"half-written: {path}"
        for patch in home.glob("agent/*/attempt.patch"):
            assert patch.read_text().count("\n+whole") % 500 == 0 < patch.stat().st_size
        assert not finished or files == self._mended, "lost: verified work"
        return kept

    def recover(self, attempt):
        workspace, was_killed = self.folder / "ws", attempt.code == -signal.SIGKILL
        if attempt.code == 0:
            assert all(run in attempt.err for run in self._unheard), "untold: a killed run's files"
        passes = len(query(self.home, "SELECT 1 FROM events WHERE data LIKE '%passed: sh%'"))
        is_verified = self._files(workspace) == self._mended and passes > self._passes
        self._passes = passes
        if not is_verified and self._files(workspace) != self._found:
            assert was_killed or "Not put back" in attempt.err, "untold: unverified changes"
            newest = max(self.home.glob("agent/*/found"), key=lambda path: path.stat().st_mtime_ns)
            restored = self._files(workspace) | self._files(newest)
            assert restored == self._found, "lost: a file as it was found"
            if was_killed:
                self._unheard.add(newest.parent.name)
        self._reset()


class Ingest(Workload):
    total = 24

    def prepare(self):
        self.arguments = ("kb", "ingest", "docs", "-p", self.name, "-m", "m")
        self._facts, self._answers, self._excused = set(), 0, 0
        for document in range(3):
            text = ""
            for section in range(self.total // 3):
                pump = f"Pump {document}{section} of {self.name}"
                facts = [f"{pump} weighs {section + 2} kg.", f"{pump} needs a yearly service."]
                facts.append(f"{pump} is painted in the colours of the northern district.")
                text += f"# {pump}\n\n" + "\n\n".join(facts) + "\n\n"
                self._facts.update(facts)
            self.project.write(f"docs/{document}.md", text)

    def answer(self, call):
        self._answers += 1
        return Library.copy_sentences(call)

    def left(self):
        return max(0, self.total - self._answers)

    def inspect(self, copy, home, printed, finished):
        base = KnowledgeBase(load_config(copy))
        pages, sources = list(base), Sources(base)
        assert not base.problems and not sources.problems(), "half-written: a page or a source"
        assert not any(map(sources.flaw_in, pages))
        require_once_each([page.title for page in pages], "claims")
        self._excused += self.answered if self.loses_answers else 0 if finished else AT_ONCE
        assert self._answers <= self.total + self._excused, "lost: passages are read again"
        assert not finished or {page.title for page in pages} == self._facts
        return {page.path: (base.folder / page.path).read_bytes() for page in pages}
