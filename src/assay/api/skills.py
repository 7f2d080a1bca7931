"""Using skills from Python."""

import os
from pathlib import Path

from assay.api.notebook import observer_or_default
from assay.core.encoding import digest
from assay.core.observer import Observer
from assay.core.threads import block_on
from assay.runtime.session import Setup, open_session
from assay.skills.asking import SkillAnswer, SkillAnswerer, find_skill


async def ask_with(
    setup: Setup, skill: str | os.PathLike[str], text: str, model: str | None, fresh: bool
) -> SkillAnswer:
    wanted = skill if isinstance(skill, str) else Path(skill)
    found = find_skill(wanted, setup.config.root)
    async with open_session("ask", setup, f"{found.name} {digest(text)[:8]}") as session:
        answerer = SkillAnswerer(session.reading([text]), model)
        precooked = None if fresh else await answerer.serve(found, text)
        return precooked or await answerer.ask(found, text)


async def ask_async(
    skill: str | os.PathLike[str],
    text: str,
    *,
    model: str | None = None,
    fresh: bool = False,
    yes: bool = False,
    observer: Observer | None = None,
) -> SkillAnswer:
    """A verified answer from a skill, given by file or name. Raises NoVerifiedAnswer."""
    return await ask_with(
        Setup(observer=observer_or_default(observer), yes=yes), skill, text, model, fresh
    )


def ask(
    skill: str | os.PathLike[str],
    text: str,
    *,
    model: str | None = None,
    fresh: bool = False,
    yes: bool = False,
    observer: Observer | None = None,
) -> SkillAnswer:
    """`ask_async`, blocking."""
    return block_on(ask_async(skill, text, model=model, fresh=fresh, yes=yes, observer=observer))
