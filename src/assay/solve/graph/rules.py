"""The rules of the audit, as the verifier applies them."""

from assay.solve.graph.corpus import STOP, Corpus, CorpusError, Problem, Row


def rows_about(corpus: Corpus, service: str) -> list[Row]:
    return [corpus.nodes[service], *corpus.patches.get(service, ())]


def pointers(corpus: Corpus, service: str) -> list[str]:
    """Everywhere that the service's rows point, in force or not."""
    node, *patches = rows_about(corpus, service)
    return [node.values[0], *(patch.values[1] for patch in patches)]


def _in_force(corpus: Corpus, service: str) -> dict[str, Row]:
    """The next hop and the row that sets it. There are several if revisions are tied."""
    node, *patches = rows_about(corpus, service)
    if not patches:
        return {node.values[0]: node}
    highest = max(int(patch.values[0]) for patch in patches)
    return {patch.values[1]: patch for patch in patches if int(patch.values[0]) == highest}


def is_next_hop(corpus: Corpus, service: str, proposed: str) -> bool:
    return list(_in_force(corpus, service)) == [proposed]


def refuse_unanswerable(corpus: Corpus) -> None:
    """Only what a case meets counts. The rest of a registry may be as broken as it likes."""
    sound: set[str] = set()
    problems = [
        problem._replace(detail=f"Case {case}: {problem.detail}")
        for case, row in corpus.cases.items()
        if (problem := _problem_on_path(corpus, row, sound))
    ]
    if problems:
        raise CorpusError(corpus.path, problems)


def _problem_on_path(corpus: Corpus, case: Row, sound: set[str]) -> Problem | None:
    service, pointer = case.values[0], case
    path: set[str] = set()
    while service not in sound:
        if service not in corpus.nodes:
            detail = f"this row leads to {service}, which has no NODE row."
            return Problem("dangling_pointer", pointer.line, detail)
        if service in path:
            return Problem("cycle", pointer.line, f"this row leads back to {service}.")
        path.add(service)
        (following, pointer), *rivals = _in_force(corpus, service).items()
        if rivals:
            detail = (
                f"this PATCH of {service} and the one on line {rivals[0][1].line} share the "
                "highest rev, and disagree."
            )
            return Problem("tied_revisions", pointer.line, detail)
        if following == STOP:
            node = corpus.nodes[service]
            if node.values[1] not in corpus.teams:
                detail = f"{service} belongs to {node.values[1]}, which has no TEAM row."
                return Problem("missing_team", node.line, detail)
            break
        service = following
    sound.update(path)
    return None
