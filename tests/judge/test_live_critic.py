import json
from collections import Counter

import pytest

from assay.core.config import load_config
from assay.ledger.database import Ledger
from assay.ledger.journal import Journal
from assay.ledger.runs import runs_of

pytestmark = pytest.mark.live

CRITERIA = (
    "Summarises the quarter's sales.",
    "Explains how to reset a password.",
)


def test_advisory_critiques_of_draft_done(real_model, critique, capsys):
    model = real_model("llama-server")
    tally = Counter()
    for criterion in CRITERIA:
        ran = critique("--advisory", "--json", work="draft done", criteria=[criterion], model=model)
        said = ran.json
        assert said["verdict"] is None
        assert (ran.code, said["opinion"]) in ((0, "pass"), (0, "fail"), (3, None))
        assert (said["opinion"] is None) == (said["cause"] is not None)
        tally[said["opinion"] or said["cause"]] += 1
    with Ledger(load_config().state_dir) as ledger:
        runs = list(runs_of(ledger, "critique", "[]"))
        assert len(runs) == len(CRITERIA)
        for run in runs:
            assert run.finished
            _assert_the_opinion_is_what_the_model_said(list(Journal(ledger, run.number).events()))
    with capsys.disabled():
        print(f"\nOpinions of {model} on 'draft done': {dict(tally)}")
    assert tally["pass"] + tally["fail"] + tally["judge_unsure"] >= 1


def _assert_the_opinion_is_what_the_model_said(events):
    last = {event.kind: event.data for event in events}
    [finding], said = last["critique"]["findings"], last["call"]["output"]
    if finding["stage"] == "reason":
        assert json.loads(said)["verdict"] == finding["opinion"]
    elif finding["stage"]:
        assert {"pass": "yes", "fail": "no"}[finding["opinion"]] in said.lower()
        assert finding["confidence"] > 0.5
