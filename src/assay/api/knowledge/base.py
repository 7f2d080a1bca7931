"""`assay kb`, as one object. What calls a model is imported late, so that `context` is quick."""

import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar, Unpack

from msgspec import structs

from assay.api.arguments import (
    Count,
    PathLike,
    SessionFlags,
    Texts,
    existing_folder,
    project_name,
    public,
    setup_of,
    several,
)
from assay.api.knowledge.results import ContextResult, IndexResult, LintResult
from assay.api.notebook import observer_or_default
from assay.core.config import Outlet, load_config
from assay.core.errors import AssayError, ExitCode, InputError
from assay.core.observer import Observer
from assay.core.pages.record import Page, PageType, RuleType, body_of, scope_of, slug
from assay.knowledge.retrieve import lookup
from assay.knowledge.retrieve.budget import CLOSEST, MAX_PAGES, ManifestBudget
from assay.knowledge.retrieve.eligibility import Audience, Eligibility
from assay.knowledge.retrieve.manifest import manifest_from
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index
from assay.models.retrieval.obtaining import offer_retrieval_model

if TYPE_CHECKING:
    from assay.knowledge.ingest.capture import Capture
    from assay.knowledge.ingest.routing import Router
    from assay.knowledge.ingest.running import Ingested
    from assay.knowledge.ingest.symbols import SymbolReport
    from assay.knowledge.promote.mining import MiningResult
    from assay.knowledge.promote.synthesis import SummaryPage
    from assay.knowledge.retrieve.answering import CitedAnswer
    from assay.knowledge.retrieve.receipts import Receipt, Verification
    from assay.knowledge.rules.review import RuleReview

T = TypeVar("T")


class ModelFlags(SessionFlags, total=False):
    """`model` does the work of each role that no other flag fills."""

    model: str | None
    local_model: str | None
    compiler_model: str | None
    ops_model: str | None


class Knowledge:
    """What `open_knowledge` gives. Each call reads afresh, so that an edit holds at once.

    With an `outlet`, the pages that privacy bars from it are treated as unknown.
    """

    def __init__(
        self, root: Path, folder: Path | None, observer: Observer, outlet: Outlet | None = None
    ) -> None:
        self._root, self._named = root, folder
        self._observer, self._outlet = observer, outlet

    @property
    def folder(self) -> Path:
        """A page's `path` is within it."""
        return self._base().folder

    def __repr__(self) -> str:
        return f"assay.open_knowledge({str(self.folder)!r})"

    @public
    def add(
        self,
        type: PageType,
        title: str,
        *,
        body: str = "",
        project: str | None = None,
        scope: str | None = None,
        id: str | None = None,
        triggers: Texts = (),
        review_by: str | None = None,
        supersedes: Texts = (),
        overrides: Texts = (),
        cites: Texts = (),
        source: PathLike | None = None,
        quote: str | None = None,
    ) -> Page:
        """Write a page, for a `project` or a `scope`. A claim needs a `source` and a `quote`."""
        from assay.knowledge.ingest.adding import add_page

        # No default: a project's page that turned global would reach every agent and model.
        if (project is None) == (scope is None):
            raise InputError("Give one of --project NAME, --scope domain:NAME and --scope global.")
        if not title.strip():
            raise InputError("The title is empty. State the rule or fact in one line.")
        if source and Path(source).is_dir():
            raise InputError(f"{source} is a folder. Name the file that holds the quote.")
        page = Page(
            id=slug(title) if id is None else id,
            type=type,
            scope=scope_of(project_name(project)) if scope is None else scope,
            body=body_of(title, body),
            triggers=several(triggers),
            review_by=review_by,
            supersedes=several(supersedes),
            overrides=several(overrides),
            cites=several(cites),
            quote=quote,
        )
        return add_page(self._base(), page, Path(source) if source else None, self._observer)

    @public
    def capture(
        self,
        *paths: PathLike,
        project: str | None = None,
        git: PathLike | None = None,
        commits: Count | None = None,
    ) -> "Capture":
        """Keep hashed copies of files, of a folder's documents, or of URLs. It calls no model.

        `git` is a repository, whose latest `commits` are captured too.
        """
        from assay.knowledge.rules.proposals import propose_rules

        taken = self._read(paths, project, git, commits)
        taken.store()
        propose_rules(taken, add_new=False)
        return taken

    @public
    def ingest(
        self,
        *paths: PathLike,
        project: str | None = None,
        fresh: bool = False,
        verbatim: bool = False,
        git: PathLike | None = None,
        commits: Count | None = None,
        **flags: Unpack[ModelFlags],
    ) -> "Ingested":
        """Capture files, and have a model extract claims with their proof.

        With `verbatim` no model is called, and each claim is a sentence of its source.
        """
        from assay.knowledge.ingest.running import ingest, ingest_verbatim
        from assay.knowledge.rules.proposals import propose_rules

        taken = self._read(paths, project, git, commits)
        if verbatim:
            done = ingest_verbatim(taken)
        else:
            done = self._with_models(
                "ingest", flags, lambda _, router: ingest(taken, router, fresh=fresh)
            )
        taken.proposed = propose_rules(taken)
        return done

    @public
    def propose(
        self,
        title: str,
        *,
        reason: str = "",
        type: RuleType = "pattern",
        project: str | None = None,
        by: str = "an agent",
    ) -> Page:
        """Put a lesson up for `review`. Until a person accepts it, no agent is told of it."""
        from assay.knowledge.rules.proposals import propose_lesson

        scope = scope_of(project_name(project))
        return propose_lesson(self._base(), type, title, reason, scope, by)

    @public
    def review(
        self,
        *names: str,
        accept: bool = False,
        reject: bool = False,
        all: bool = False,
        ask: bool = True,
        type: RuleType | None = None,
        title: str | None = None,
        by: str | None = None,
        project: str | None = None,
    ) -> "RuleReview":
        """The proposed rules of these ids or sources, by default all. `accept` makes them bind.

        With neither that nor `reject`, an observer that can `choose` is asked about each.
        """
        from assay.knowledge.rules.review import RuleReviewer, waiting_rules

        if self._outlet:
            raise InputError("Only a person can review rules, with `assay kb review`.")
        if accept and reject:
            raise InputError("Give one of --accept and --reject.")
        if (accept or reject) and bool(names) == all:
            raise InputError("Either name the rules, by id or source, or give --all.")
        if (type or title) and not accept:
            raise InputError("--as and --title go with --accept.")
        base = self._base_to_read()
        pages, reviewer = waiting_rules(base, names, project_name(project)), RuleReviewer(base, by)
        if title is not None and (len(pages) != 1 or not title.strip()):
            raise InputError("--title gives the words of one rule. Name that rule by its id.")
        if accept:
            for page in pages:
                reviewer.accept(page, type, title)
        elif reject:
            for page in pages:
                reviewer.reject(page)
        else:
            reviewer.ask_about(pages, self._observer if ask else Observer())
        return reviewer.done

    @public
    def symbols(self, repository: PathLike = ".", *, project: str | None = None) -> "SymbolReport":
        """Write an entity page for each file of code."""
        from assay.knowledge.ingest.symbols import index_symbols

        folder = existing_folder(repository)
        return index_symbols(self._base(), folder, project_name(project), self._observer)

    @public
    def context(
        self,
        task: str,
        *,
        project: str | None = None,
        domains: Texts = (),
        max_pages: Count = MAX_PAGES,
        max_tokens: Count | None = None,
        closest: Count = CLOSEST,
        receipt: bool = False,
        yes: bool = False,
    ) -> ContextResult:
        """What an agent should know before a task, as `text`. No language model takes part.

        `yes` agrees to the download of the embedding model, which is used from then on.
        """
        base, audience = self._base_to_read(), self._audience(project, domains)
        if yes or (base.folder.is_dir() and not self._outlet):
            offer_retrieval_model(self._observer, yes=yes)
        with open_index(base, self._observer) as index:
            budget = ManifestBudget(max_pages, max_tokens, closest)
            manifest = manifest_from(index, task, audience, budget)
        result = ContextResult(**structs.asdict(manifest))
        if not receipt:
            return result
        from assay.knowledge.retrieve.receipts import receipt_path, store_receipt

        stored = store_receipt(base, manifest).id
        path = receipt_path(base.config, stored)
        return structs.replace(result, receipt=stored, receipt_path=path)

    @public
    def search(
        self, query: str, *, project: str | None = None, domains: Texts = (), limit: Count = 20
    ) -> list[lookup.Hit]:
        """The pages in force that share a word or their meaning with `query`, the best first."""
        with open_index(self._base_to_read(), self._observer) as index:
            for problem in index.problems():
                self._observer.notice(f"Not used: {problem.message}")
            return lookup.search(index, query, self._audience(project, domains), limit)

    @public
    def pages(self, *, project: str | None = None, type: PageType | None = None) -> list[Page]:
        """The pages in force for a project: rules before facts, and its own before general ones."""
        with open_index(self._base_to_read(), self._observer) as index:
            return lookup.pages_in_force(index, self._audience(project), type)

    @public
    def page(self, id: str, *, project: str | None = None) -> Page:
        """A whole page. One that is not in force is refused, with the reason."""
        with open_index(self._base_to_read()) as index:
            return lookup.page_in_force(index, id, self._audience(project))

    @public
    def ask(
        self,
        question: str,
        *,
        project: str | None = None,
        max_tokens: Count = 3000,
        **flags: Unpack[ModelFlags],
    ) -> "CitedAnswer":
        """An answer from the pages with verified `citations`, or else one that is not `known`."""
        from assay.knowledge.retrieve.answering import answer

        name, budget = project_name(project), ManifestBudget(tokens=max_tokens, closest=8)
        return self._with_models(
            "ask", flags, lambda base, router: answer(base, router, question, name, budget)
        )

    @public
    def synthesize(
        self,
        topic: str | None = None,
        *,
        project: str | None = None,
        replace: bool = False,
        **flags: Unpack[ModelFlags],
    ) -> "SummaryPage":
        """Sum up a project's claims, on `topic` or on all, in a page that cites them."""
        from assay.knowledge.promote.synthesis import synthesize

        name = project_name(project)
        return self._with_models(
            "synthesize",
            flags,
            lambda base, router: synthesize(base, router, topic, name, replace=replace),
        )

    @public
    def mine(self, *, limit: Count | None = None, **flags: Unpack[ModelFlags]) -> "MiningResult":
        """Write a dossier on each lesson that recurs in two or more projects."""
        from assay.knowledge.promote.mining import mine

        return self._with_models("mine", flags, lambda base, router: mine(base, router, limit))

    @public
    def promote(
        self,
        dossier: str,
        *,
        type: Literal["pattern", "anti-pattern"] | None = None,
        scope: str = "global",
        title: str | None = None,
        approve: bool = False,
        by: str | None = None,
        **flags: Unpack[ModelFlags],
    ) -> Page:
        """Make a dossier policy. That takes `approve`, or the yes of the observer's `confirm`."""
        from assay.knowledge.promote import promotion

        base = self._base()
        found = promotion.open_dossier(base, dossier)
        self._with_models(
            "promote", flags, lambda _, router: promotion.pass_gate(base, router, found)
        )
        policy = promotion.policy_from(base, found, kind=type, scope=scope, title=title)
        if not approve:
            for line in (*found.body.splitlines(), ""):
                self._observer.notice(line)
            question = f"Make {policy.title!r} a {policy.scope} {policy.type}?"
            if not self._observer.confirm(question):
                raise promotion.NotPromoted(
                    "Nothing was promoted: that takes a person's approval. Give it at a terminal, "
                    "or with --approve."
                )
        return promotion.promote(base, found, policy, by)

    @public
    def lint(self, *, strict: bool = False, yes: bool = False, pairs: int = 20) -> LintResult:
        """Find broken pages, quotes and links, and contradictions.

        With `strict`, a warning fails too. `yes` agrees to download the models that compare pages.
        The entailment model compares at most `pairs` new pairs of pages in one call.
        """
        from assay.knowledge.store.lint import lint, lint_contradictions

        base = self._base()
        base.require_folder()
        if yes:
            offer_retrieval_model(self._observer, yes=True)
        contradictions = lint_contradictions(base, self._observer, yes=yes, pairs=pairs)
        findings = sorted([*lint(base), *contradictions])
        pages = len(list(base))
        errors = sum(finding.severity == "error" for finding in findings)
        if errors or (strict and findings):
            exit_code = ExitCode.FAILED
        else:
            exit_code = ExitCode.PASSED if pages else ExitCode.NOTHING_RAN
        return LintResult(pages, errors, len(findings) - errors, findings, exit_code)

    @public
    def reindex(self) -> IndexResult:
        """Rebuild the index. The same pages give the same digest."""
        base = self._base()
        base.require_folder()
        with open_index(base, self._observer, rebuild=True) as index:
            if index.embedder:
                _ = index.vectors  # So that no manifest has to wait for them.
            return IndexResult(len(index), index.digest(), index.problems())

    @public
    def receipts(self) -> "list[Receipt]":
        """Those that `context` has stored, the latest last."""
        from assay.knowledge.retrieve.receipts import read_receipt, stored_receipts

        found = []
        for path in stored_receipts(load_config(self._root)):
            try:
                found.append(read_receipt(path))
            except AssayError as error:
                self._observer.notice(str(error))
        return found

    @public
    def receipt(self, name: PathLike | None = None) -> "Receipt":
        """By its id, the start of that, or its file. By default, the latest."""
        from assay.knowledge.retrieve.receipts import read_receipt

        return read_receipt(self._receipt_file(name))

    @public
    def verify_receipt(self, name: PathLike | None = None) -> "Verification":
        """Whether a receipt is intact, and its pages are as they were delivered."""
        from assay.knowledge.retrieve.receipts import read_receipt, verify_receipt

        stored = read_receipt(path := self._receipt_file(name))
        base = KnowledgeBase(load_config(self._root), self._named or self._root / stored.kb)
        with open_index(base) as index:
            standing = Eligibility(index, Audience(project=stored.project, outlet=self._outlet))
            found = [index.headers_with(page.id) for page in stored.pages]
            is_withheld = any(standing.is_withheld(card) for cards in found for card in cards)
            if is_withheld or (standing.withholds and not all(found)):  # One that is gone may be.
                raise InputError(
                    "This receipt may list private pages. Use `assay kb receipt verify`."
                )
            return verify_receipt(stored, path, index)

    def _receipt_file(self, name: PathLike | None) -> Path:
        from assay.knowledge.retrieve.receipts import find_receipt

        if name and not self._outlet and Path(name).is_file():  # An outlet may name no file.
            return Path(name)
        return find_receipt(load_config(self._root), None if name is None else os.fspath(name))

    def _base(self) -> KnowledgeBase:
        return KnowledgeBase(load_config(self._root), self._named)

    def _base_to_read(self) -> KnowledgeBase:
        """A project may have no knowledge yet, but a folder that is named must be there."""
        base = self._base()
        if self._named:
            base.require_folder()
        return base

    def _audience(self, project: str | None, domains: Texts = ()) -> Audience:
        name = project_name(project)
        return Audience(project=name, domains=several(domains), outlet=self._outlet)

    def _read(
        self,
        paths: Sequence[PathLike],
        project: str | None,
        git: PathLike | None,
        commits: int | None,
    ) -> "Capture":
        from assay.knowledge.ingest.capture import COMMITS, Capture

        if not paths and git is None:
            raise InputError(
                "Name files, folders of documents or URLs, or a repository with --git."
            )
        if commits and git is None:
            raise InputError("--commits goes with --git.")
        named = [path if isinstance(path, str) else Path(path) for path in paths]
        repository = None if git is None else existing_folder(git)
        return Capture(
            self._base(),
            named,
            project_name(project),
            self._observer,
            repository,
            commits or COMMITS,
        )

    def _with_models(
        self,
        command: str,
        flags: ModelFlags,
        work: "Callable[[KnowledgeBase, Router], Awaitable[T]]",
    ) -> T:
        from assay.core.threads import block_on
        from assay.knowledge.ingest.routing import ModelsByRole, Router
        from assay.runtime.session import open_session

        base, observer = self._base(), flags.get("observer") or self._observer
        setup = setup_of(flags, self._named)
        setup = replace(setup, observer=observer, config=load_config(self._root))
        choice = ModelsByRole(
            model=flags.get("model"),
            local=flags.get("local_model"),
            compiler=flags.get("compiler_model"),
            ops=flags.get("ops_model"),
        )

        async def in_session() -> T:
            async with open_session(f"kb {command}", setup) as session:
                outcome = await work(base, Router(session, base, choice))
                session.exit_code = getattr(outcome, "exit_code", ExitCode.PASSED)
            return outcome

        return block_on(in_session())


@public
def open_knowledge(
    folder: PathLike | None = None, *, observer: Observer | None = None
) -> Knowledge:
    """The knowledge in `folder`, by default knowledge/ beside assay.toml."""
    named = None if folder is None else Path(folder).absolute()
    if named and named.is_file():
        raise InputError(f"{named} is a file. Name the folder of pages.")
    return Knowledge(load_config().root, named, observer_or_default(observer))
