"""The commands that read a repository."""

import subprocess
from functools import partial

from benchmarks.scenarios.agents import FILES, write_code
from benchmarks.scenarios.knowledge import DOCUMENTS, write_documents
from benchmarks.scenarios.model import sentences_of
from benchmarks.scenarios.project import Project, Scenario

_REQUESTS = 2
_SIZES = {"files": FILES, "documents": DOCUMENTS}


def repository(project: Project) -> None:
    def git(*arguments: str) -> None:
        author = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
        settings = (*author, "-c", "commit.gpgsign=false", "-c", "gc.auto=0")
        subprocess.run(["git", *settings, *arguments], cwd=project.folder / "repo", check=True)

    writer = project.writer("requests")
    write_code(project, "repo/src")
    write_documents(project, "repo/docs")
    git("init", "--quiet", "--initial-branch=main")
    git("add", ".")
    git("commit", "--quiet", "--message=Start")
    paths = sorted(project.folder.glob("repo/docs/*/*.md"))
    for number, path in enumerate(writer.sample(paths, _REQUESTS), start=1):
        text = path.read_text("utf-8")
        path.write_text(f"{text}\n{writer.paragraph(2)}\n", "utf-8")
        title = f"Change {sentences_of(text)[0].rstrip('.').lower()} (#{number})"
        git("commit", "--quiet", "--all", f"--message={title}")


_on_repository = partial(Scenario, sizes=_SIZES, needs=[repository])

SCENARIOS = [
    _on_repository(
        "kb symbols",
        "repo -p shop",
        prints="[1-9][0-9,]+ written",
        call="assay.open_knowledge().symbols('repo', project='shop').written",
    ),
    _on_repository(
        "eval real",
        "--repo repo",
        prints="symbols.hit_rate",
        exit_codes=(0, 1),  # Its gates are for real documents, and these may miss one.
        call="assay.evaluate_real('repo').metrics",
    ),
    _on_repository(
        "eval pr",
        f"--from-git repo --auto {_REQUESTS}",
        prints="term_coverage",
        call=f"assay.evaluate_pr(from_git='repo', auto={_REQUESTS}).passed",
    ),
]
