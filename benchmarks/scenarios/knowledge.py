"""Filling, reading and evaluating a knowledge base."""

import json

from assay.core.observer import Observer
from assay.models.embeddings import open_embedder
from assay.models.engine.cache import cache_folder
from benchmarks.scenarios.model import sentences_of
from benchmarks.scenarios.project import Preparation, Project, Scenario
from benchmarks.tools.base import DRIVERS

PAGES, DOCUMENTS, LESSONS, LABELLED, DISTRACTORS = 500, 20, 3, 5, 100
FEW_PAGES = 100
_PROJECTS = ("shop", "billing", "search", "mobile", "payroll", "support")
_TYPES = ("decision", "constraint", "pattern", "anti-pattern", "entity")
_TASK = "'Change the session token cache of the payment worker'"
_BASE = {"pages": PAGES, "ingested documents": DOCUMENTS}


def write_pages(project: Project, folder: str, usual: int) -> None:
    """As people write them. A few lessons recur in two projects."""
    writer = project.writer("pages")
    lessons = [writer.sentence() for _ in range(LESSONS * project.scale)]
    titles = [lesson for lesson in lessons for _ in range(2)]
    titles += [writer.sentence() for _ in range(usual * project.scale - len(titles))]
    for number, title in enumerate(titles):
        owner = _PROJECTS[number % len(_PROJECTS)]
        status = "stale" if number % 17 == 16 else "active"
        project.write(
            f"{folder}/{owner}/page-{number}.md",
            f"---\nid: page-{number}\ntype: {writer.choice(_TYPES)}\nscope: project:{owner}\n"
            f"status: {status}\n---\n# {title}\n\n{writer.paragraph(3)}\n",
        )


def pages(project: Project) -> None:
    write_pages(project, "knowledge", PAGES)


def small_base(project: Project) -> None:
    """`eval stability` indexes a base twenty times, so the full one would take a minute."""
    project.prepare(documents)
    write_pages(project, "small", FEW_PAGES)
    project.assay("kb capture docs --kb small")


def write_documents(project: Project, folder: str) -> None:
    writer = project.writer("documents")
    for number in range(DOCUMENTS * project.scale):
        project.write(f"{folder}/part-{number % 7}/guide-{number}.md", writer.document())


def documents(project: Project) -> None:
    write_documents(project, "docs")


def edited_documents(project: Project) -> None:
    """A tenth of them gain a paragraph at the top, which moves their claims."""
    writer = project.writer("edits")
    for path in sorted(project.folder.glob("docs/*/*.md"))[::10]:
        path.write_text(f"{writer.paragraph(2)}\n\n{path.read_text('utf-8')}", "utf-8")


def labelled_sources(project: Project) -> None:
    writer = project.writer("labels")
    for number in range(LABELLED * project.scale):
        hello, end = f"Hello, and thanks for reading part {number}!", f"What a week {number} was!"
        text = f"{hello}\n\n{writer.document()}\n{end}\n"
        claims = [{"statement": line, "quote": line} for line in sentences_of(text)]
        project.write(f"labels/{number}.yaml", json.dumps({"text": text, "claims": claims}))


def proposals(project: Project) -> None:
    writer = project.writer("proposals")
    for number in range(LESSONS * project.scale):
        project.write(
            f"knowledge/patterns/proposal-{number}.md",
            f"---\nid: proposal-{number}\ntype: pattern\nscope: project:shop\nstatus: proposed\n"
            f"---\n# {writer.sentence()}\n",
        )


def distractors(project: Project) -> None:
    project.names["distractors"] = DISTRACTORS * project.scale


def embedding_model(project: Project) -> None:
    """The small one alone, so that the other scenarios go on by words."""
    open_embedder(Observer(), yes=True)
    project.write("cache/embeddings", (cache_folder() / "embeddings").read_text("utf-8"))
    project.environment["ASSAY_CACHE"] = str(project.folder / "cache")


def a_dossier(project: Project) -> None:
    project.names["dossier"] = min(project.folder.glob("knowledge/**/dossier-*.md")).stem


def _on_base(
    name: str, arguments: str, *needs: Scenario | Preparation, prints: str, call: str
) -> Scenario:
    call = f"assay.open_knowledge().{call}"
    return Scenario(name, arguments, prints=prints, sizes=_BASE, needs=[INGEST, *needs], call=call)


GOLDEN = Scenario(
    "eval golden",
    "--sources labels",
    prints="(?i)recall",
    sizes={"sources": LABELLED},
    needs=[labelled_sources],
    call="assay.evaluate_golden(sources='labels').passed",
)
INGEST = Scenario(
    "kb ingest",
    "docs -p shop",
    prints="claims",
    sizes=_BASE,
    needs=[GOLDEN, pages, documents],
    call="assay.open_knowledge().ingest('docs', project='shop').exit_code == 0",
)
REINDEX = _on_base("kb reindex", "", prints="pages", call="reindex().pages")
RECEIPT = _on_base(
    "kb context --receipt",
    f"{_TASK} -p shop",
    REINDEX,
    prints="P1",
    call=f"context({_TASK}, project='shop', receipt=True).receipt",
)
MINE = _on_base("kb mine", "", embedding_model, prints="dossier-", call="mine().dossiers")

SCENARIOS = [
    GOLDEN,
    INGEST,
    REINDEX,
    _on_base(
        "kb context",
        f"{_TASK} -p shop",
        REINDEX,
        prints="P1",
        call=f"context({_TASK}, project='shop').text",
    ),
    RECEIPT,
    _on_base("kb receipt list", "", RECEIPT, prints="session token", call="receipts()"),
    _on_base("kb receipt verify", "", RECEIPT, prints="(?i)intact", call="verify_receipt().intact"),
    _on_base(
        "kb search",
        "'session token' -p shop",
        REINDEX,
        prints="session",
        call="search('session token', project='shop')",
    ),
    Scenario(
        "kb serve",
        "-p shop",
        prints="20 manifests",
        sizes=_BASE,
        needs=[REINDEX],
        driver=DRIVERS / "mcp_client.py",
        call=None,
    ),
    _on_base(
        "kb ask",
        f"{_TASK} -p shop",
        REINDEX,
        prints=r"\[",
        call=f"ask({_TASK}, project='shop').known",
    ),
    _on_base(
        "kb review", "--list", proposals, prints="proposal-2", call="review(ask=False).waiting"
    ),
    _on_base("kb lint", "", prints="pages", call="lint().pages"),
    _on_base(
        "kb add",
        "decision 'Sessions end after an hour' -p shop",
        prints="sessions-end",
        call="add('decision', 'Sessions end after an hour', project='shop').path",
    ),
    _on_base(
        "kb synthesize",
        "invoice -p shop",
        REINDEX,
        prints="summary-",
        call="synthesize('invoice', project='shop').points",
    ),
    Scenario(
        "eval stability",
        "--kb small",
        prints="G3",
        sizes={"pages": FEW_PAGES},
        needs=[small_base],
        call="assay.evaluate_stability(kb='small').passed",
    ),
    Scenario(
        "eval behavior",
        "--distractors {distractors}",
        prints="(?i)utility",
        sizes={"distractors": DISTRACTORS},
        needs=[distractors],
        call="assay.evaluate_behavior(distractors={distractors}).passed",
    ),
    _on_base(
        "kb capture",
        "docs -p shop",
        edited_documents,
        prints="(?i)moved|relocated",
        call="capture('docs', project='shop').captured",
    ),
    MINE,
    _on_base(
        "kb promote",
        "{dossier} --approve",
        MINE,
        a_dossier,
        prints="pattern",
        call="promote('{dossier}', approve=True).path",
    ),
]
