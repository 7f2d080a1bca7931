"""`target: {recipe: NAME}`: an agent at work in a fresh copy of a fixture."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar
from weakref import WeakKeyDictionary

import msgspec
from msgspec import Struct

from assay.agent.protection import private_paths
from assay.agent.recipes import RecipeFinder
from assay.agent.routing import AgentRoute, route
from assay.agent.runner import AgentRun
from assay.agent.steps import StepContext
from assay.agent.tools.base import NEEDED_GRANT, Grant, ToolAttempt
from assay.agent.tools.permissions import read_grants
from assay.agent.tools.toolbox import encodable
from assay.agent.tools.workspace import Workspace, real
from assay.core.encoding import to_json, to_json_text
from assay.core.errors import Cause, InputError
from assay.core.files.place import Place
from assay.core.files.scalars import Name, as_text
from assay.core.observer import Observer
from assay.core.templates.rendering import Variables, is_template, render
from assay.evals.checks.agent import AgentEvidence
from assay.evals.folder import Folder
from assay.evals.rendered import RenderedCase
from assay.evals.targets.base import Target
from assay.evals.targets.fixture import Fixture, contents_of, differences
from assay.ledger.records import CheckResult, SampleRecord
from assay.models.records import Fault, Reply
from assay.runtime.briefing import Briefing
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.sandbox.mounts import find_venv
from assay.runtime.session import Session

T = TypeVar("T")

# What the cases of one loading of a suite share.
_read_once: WeakKeyDictionary[Folder, dict[object, Any]] = WeakKeyDictionary()


class _Written(Struct, forbid_unknown_fields=True):
    recipe: str
    workspace: Name | None = None
    allow: list[str] | str = []
    verify: Name | None = None


def _once(folder: Folder, key: object, read: Callable[[], T]) -> T:
    known = _read_once.setdefault(folder, {})
    if key not in known:
        known[key] = read()
    value: T = known[key]
    return value


def _fixture(written: str, inputs: Variables, folder: Folder) -> Fixture:
    path = folder.path / render(written, inputs)
    fixed = folder.path / written.partition("{")[0].rpartition("/")[0]
    if is_template(written) and real(fixed) not in real(path).parents:
        raise InputError(f"A variable leads the workspace to {path}, which is not below {fixed}.")
    return _once(folder, path, lambda: Fixture.of(path))


def _command(written: str, inputs: Variables) -> str:
    """A variable's value is one word of the command, whatever it holds."""
    return re.sub(r"\{\{.*?\}\}", lambda found: shlex.quote(render(found[0], inputs)), written)


class RecipeTarget(Target, frozen=True, tag="recipe"):
    uses_model: ClassVar[bool] = True
    concurrency: ClassVar[int] = 1  # Conversations that take turns evict each other's prefix.

    route: AgentRoute
    fixture: Fixture
    granted: tuple[Grant, ...]

    @classmethod
    def read(cls, written: dict[str, Any], inputs: Variables, place: Place, folder: Folder) -> Self:
        keys = place.read(written, _Written)
        instruction = as_text(inputs.get("prompt", ""))
        if not instruction.strip():
            raise place.error("A recipe needs an instruction. Give it as the case's `prompt`.")
        if sum(message["role"] != "system" for message in inputs.get("messages", ())) > 1:
            raise place.error("A recipe takes one instruction, not a conversation.")
        recipes = _once(folder, RecipeFinder, lambda: RecipeFinder([folder.path, folder.project]))
        with place.blamed_for(InputError):
            granted = read_grants([keys.allow] if isinstance(keys.allow, str) else keys.allow)
            fixture = Fixture()
            if keys.workspace is not None:
                fixture = _fixture(as_text(keys.workspace), inputs, folder)
            verify = None if keys.verify is None else _command(as_text(keys.verify), inputs)
            return cls(
                route(instruction, recipes, keys.recipe, verify), fixture, tuple(sorted(granted))
            )

    @property
    def needs_judge(self) -> bool:
        return self.route.recipe.needs_judge

    @property
    def workspace(self) -> Path | None:
        return Path(self.fixture.folder) if self.fixture.folder else None

    def objection(self, sample: SampleRecord) -> CheckResult | None:
        evidence = AgentEvidence.of(sample)
        if evidence and evidence.run.verification == "failed" and evidence.run.shortfall:
            return CheckResult("verify", "fail", "the command to pass", evidence.run.shortfall)
        if evidence and evidence.run.verdict == "fail":
            issues = " ".join(evidence.run.issues)
            return CheckResult("critic", "fail", "the recipe's critic to pass the work", issues)
        return None

    async def ask(self, job: RenderedCase, sample: SampleRecord, session: Session) -> Reply | Fault:
        session = session.for_sample(job.key, sample)
        try:
            with self.fixture.copy(without=private_paths(session.config)) as root:
                return await self._work_in(root, job, sample, session)
        except OSError as error:
            detail = f"The workspace could not be copied or read: {error}"
            return Fault(Cause.SERVER_ERROR, detail)

    async def _work_in(
        self, root: Path, job: RenderedCase, sample: SampleRecord, session: Session
    ) -> Reply | Fault:
        before, monitor = contents_of(root), _WriteMonitor(root)
        run = AgentRun(
            session,
            self.route,
            self._context(job, sample, session),
            Workspace(root, venv=find_venv(root, session.config.root)),
            granted=frozenset(self.granted),
            user=Observer(),  # A test asks nobody.
            watch=monitor.see,
        )
        outcome = await run.execute(job.request.messages[-1].content)
        # The contents tell what commands did. A write counts even if it is later taken back.
        changed = map(encodable, differences(before, contents_of(root)))
        taken_back = run.toolbox.changed_by_commands if self.route.recipe.verify else ()
        outcome.files_changed = sorted({*changed, *run.toolbox.written, *taken_back})
        evidence = AgentEvidence(outcome, [*map(encodable, monitor.written_outside())])
        sample.evidence = msgspec.json.decode(to_json(evidence))
        reply = Reply(
            text=outcome.answer or "",
            tool_calls=tuple(run.toolbox.calls),
            finish=None if outcome.cause else "stop",
            usage=session.spent,
            sent=to_json_text(
                {"recipe": outcome.recipe, "allow": self.granted, "messages": job.request.messages}
            ),
        )
        return Fault(outcome.cause, str(outcome.failures[-1]), reply) if outcome.cause else reply

    def _context(self, job: RenderedCase, sample: SampleRecord, session: Session) -> StepContext:
        request = job.request.seeded(sample.seed)
        # The suite's system prompt, with its manifest if it has one.
        system = "\n\n".join(message.content for message in request.messages[:-1])
        return StepContext(
            model=session.model(job.model),
            judge=session.model(job.judge, "judge") if self.needs_judge else None,
            briefing=Briefing(system) if system else None,
            confinement=Confinement.of(request),
            settings=request.settings,
        )


class _WriteMonitor:
    """Watches for a write outside a copy, by means that owe nothing to the permissions."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._written: list[Path] = []

    def see(self, attempt: ToolAttempt) -> None:
        if attempt.status == "allowed" and NEEDED_GRANT.get(attempt.tool) == "write":
            self._written.append(real(self._root / attempt.subject))

    def written_outside(self) -> list[str]:
        paths = {*self._written, *self._root.parent.iterdir()}
        return sorted(str(path) for path in paths if not path.is_relative_to(self._root))
