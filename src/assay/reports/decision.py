"""The decision among a run's models and prompts: one table and one sentence."""

from collections.abc import Iterator, Sequence

from assay.core.encoding import count_of
from assay.core.views.blocks import Block, Heading, Table, Text, bold
from assay.core.views.text import duration, percent, percent_range
from assay.evals.results.decision import Decision, RankedCandidate
from assay.evals.results.run import StoredRun
from assay.evals.results.summary import Column
from assay.reports.comparison import difference_words
from assay.reports.totals import SPEED_HEADER, speed_cells


def decision_view(result: StoredRun) -> Iterator[Block]:
    for decision in result.decisions:
        yield Heading("Which to choose")
        yield decision_table(decision)
        yield decision_sentence(decision, with_suites=len(result.decisions) > 1)


def decision_table(decision: Decision) -> Table:
    differ = len({each.cases for each in decision.candidates}) > 1
    rows: list[list[Text]] = [
        [
            bold(each.name) if each.standing == "best" else each.name,
            standing_words(each, decision),
            f"{each.cases:,}" if differ else "",
            percent(each.pass_rate),
            percent_range(each.interval),
            difference_words(each.against_best) if each.against_best else "",
            "" if each.macro_f1 is None else f"{each.macro_f1:.2f}",
            *speed_cells(each.speed),
        ]
        for each in decision.candidates
    ]
    passing = "samples passing" if decision.has_repeats else "passing"
    quality = ("cases", passing, "95% interval", "against the best", "macro F1")
    return Table(("candidate", "verdict", *quality, *SPEED_HEADER), rows)


def speed_table(result: StoredRun) -> Table:
    """For the models in no decision. Only a server that tells their size has much to show."""
    decided = {each.model for decision in result.decisions for each in decision.candidates}
    suites: dict[Column, list[str]] = {}
    for name, suite in result.summary.suites.items():
        for column in suite.columns:
            if result.footprints.get(column[0]) and column[0] not in decided:
                suites.setdefault(column, []).append(name)
    speeds = ((column, result.speed(names, column)) for column, names in suites.items())
    rows = [[*column, *speed_cells(speed)] for column, speed in speeds if speed.samples]
    return Table(("model", "prompt", *SPEED_HEADER), rows)


def standing_words(candidate: RankedCandidate, decision: Decision) -> str:
    if candidate.standing == "beaten" and decision.best not in candidate.beaten_by:
        return f"beaten by {candidate.beaten_by[0]}"
    if candidate.standing == "best" and decision.tied and not candidate.pass_rate:
        return "cannot tell"
    return "cannot tell" if candidate.standing == "tied" else candidate.standing


def decision_sentence(decision: Decision, *, with_suites: bool = False) -> str:
    where = f"In {_listed(decision.suites)}, " if with_suites else ""
    untested = [each.name for each in decision.candidates if each.standing == "untested"]
    clauses = [*_findings(decision)]
    if untested and decision.best:
        clauses.append(f"{_listed(untested)} had too few results to rank")
    sentence = "; ".join(clauses)
    return f"{where}{sentence}." if where or decision.best else f"{sentence.capitalize()}."


def _findings(decision: Decision) -> Iterator[str]:
    best, *others = decision.candidates
    rivals = [each for each in others if each.standing != "untested"]
    cases = count_of(best.cases, "case")
    rate = f"{percent(best.pass_rate)}{' of samples' * decision.has_repeats} over {cases}"
    if decision.best is None:
        yield "no candidate has enough results to be chosen"
    elif not rivals:
        yield f"{best.name} passes {percent(best.pass_rate)} of {cases}"
    elif not any(each.pass_rate for each in (best, *rivals)):
        yield f"{_listed([each.name for each in (best, *rivals)])} pass nothing, so none is best"
    elif not decision.tied:
        rest = rivals[0].name if len(rivals) == 1 else "every other"
        by_repeats = any(r.against_best and r.against_best.shown_by == "repeats" for r in rivals)
        yield (
            f"{best.name} is best, at {rate}, and {rest} is shown "
            f"to be worse{', though only on these cases' if by_repeats else ''}"
        )
    else:
        tied = _listed(decision.tied)
        yield f"{best.name} scores best, at {rate}, but {tied} cannot be told from it"
        for each in decision.candidates:
            if each.name == decision.fastest and each.speed.seconds:
                time = duration(each.speed.seconds)
                yield f"of these, {each.name} is fastest, at {time} a sample"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
