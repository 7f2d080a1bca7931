"""Using skills from Python."""

from pathlib import Path
from typing import Unpack

from msgspec import Struct

from assay.api.arguments import Count, PathLike, SessionFlags, Texts, public, setup_of, several
from assay.core.encoding import digest
from assay.core.errors import ExitCode
from assay.core.observer import Observer
from assay.core.threads import block_on
from assay.runtime.session import open_session
from assay.skills.asking import SkillAnswer, SkillAnswerer, find_skill
from assay.skills.precook import PrecookResult, precook_all


class PrecookReport(Struct, frozen=True):
    skills: list[PrecookResult]

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.PASSED if any(b.stored for b in self.skills) else ExitCode.NOTHING_RAN


@public
async def ask_async(
    skill: PathLike,
    text: str,
    *,
    model: str | None = None,
    fresh: bool = False,
    **flags: Unpack[SessionFlags],
) -> SkillAnswer:
    """`ask`, for a coroutine."""
    setup = setup_of(flags)
    found = find_skill(skill if isinstance(skill, str) else Path(skill), setup.config.root)
    async with open_session("ask", setup, f"{found.name} {digest(text)[:8]}") as session:
        answerer = SkillAnswerer(session.reading([text]), model)
        precooked = None if fresh else await answerer.serve(found, text)
        return precooked or await answerer.ask(found, text)


def ask(
    skill: PathLike,
    text: str,
    *,
    model: str | None = None,
    fresh: bool = False,
    **flags: Unpack[SessionFlags],
) -> SkillAnswer:
    """A verified answer from a skill, given by file or name. Raises NoVerifiedAnswer."""
    return block_on(ask_async(skill, text, model=model, fresh=fresh, **flags))


@public
def precook(
    *paths: PathLike,
    inputs: Texts = (),
    model: str | None = None,
    pool: Count = 5,
    yes: bool = False,
    observer: Observer | None = None,
) -> PrecookReport:
    """Store answers of the skills that history proves stable, by default those in skills/.

    Where answers are sampled, up to `pool` different ones are kept for each input.
    """
    files = [*map(Path, paths or ["skills"])]
    setup = setup_of({"observer": observer, "yes": yes})
    return PrecookReport(block_on(precook_all(files, several(inputs), model, pool, setup)))
