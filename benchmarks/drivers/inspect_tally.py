"""Print how many answers and passes the Inspect logs in `logs/` hold."""

import json

from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.scorer import CORRECT

if __name__ == "__main__":
    answers = passes = 0
    for log in list_eval_logs("logs"):
        for sample in read_eval_log(log).samples or []:
            if sample.scores and sample.output.completion:
                answers += 1
                passes += all(score.value == CORRECT for score in sample.scores.values())
    print(json.dumps({"answers": answers, "passes": passes}))
