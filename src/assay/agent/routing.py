"""Choosing a recipe from the instruction and the recipes alone: no model, and no workspace."""

import re

import Stemmer
from msgspec import Struct, structs

from assay.agent.intent import changes_asked, is_an_order, only_looks, without_names
from assay.agent.recipes import AUTO, Recipe, RecipeFinder, read_command
from assay.agent.tools.base import NEEDED_GRANT

DEFAULT_RECIPE = "explain"  # It changes nothing.
CHANGE_RECIPE = "fix"

_COURTESY = re.compile(r"\s*(?:please,?\s+|(?:can|could|would|will) you\s+)*")
_WITHOUT_SPACES = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
_OPENING_BONUS = 2


class RecipeScore(Struct, frozen=True):
    recipe: str
    score: int
    matched: tuple[str, ...]
    description: str


class AgentRoute(Struct, frozen=True):
    recipe: Recipe
    reason: str
    scores: tuple[RecipeScore, ...] = ()

    def document(self) -> dict[str, object]:
        return {"recipe": self.recipe.name, "reason": self.reason, "scores": self.scores}

    def bounded(self, **bounds: float | None) -> "AgentRoute":
        """With those of the recipe's bounds replaced that are not None."""
        given = {name: value for name, value in bounds.items() if value is not None}
        recipe = structs.replace(self.recipe, bounds=structs.replace(self.recipe.bounds, **given))
        return structs.replace(self, recipe=recipe)

    def expects_change(self, instruction: str) -> bool:
        if self.recipe.name == CHANGE_RECIPE:
            return self.recipe.can_write and not only_looks(instruction)
        return self.recipe.can_write and changes_asked(instruction) > 0


def route(
    instruction: str, recipes: RecipeFinder, wanted: str | None = None, verify: str | None = None
) -> AgentRoute:
    """`verify` replaces the recipe's own command."""
    command = read_command(verify)
    chosen = _choose(instruction, recipes, wanted, has_command=bool(command))
    recipe = structs.replace(chosen.recipe, verify=command or chosen.recipe.verify)
    return structs.replace(chosen, recipe=recipe)


def _choose(
    instruction: str, recipes: RecipeFinder, wanted: str | None, *, has_command: bool
) -> AgentRoute:
    if wanted and wanted != AUTO:
        return AgentRoute(recipes.get(wanted), "it was asked for")
    words = _stems(_COURTESY.sub("", without_names(instruction), count=1))
    ranked = sorted(((_score(recipe, words), recipe) for recipe in recipes.all()), key=_rank)
    scores = tuple(score for score, _ in ranked)
    best = ranked[0][1]
    if not scores[0].score or (best.is_shipped and not best.can_write):
        if changes_asked(instruction) or (not scores[0].score and is_an_order(instruction)):
            return AgentRoute(recipes.get(CHANGE_RECIPE), "it asks for a change", scores)
        if (
            has_command
            and not only_looks(instruction)
            and not (scores[0].score and best.needs_judge)
        ):
            return AgentRoute(recipes.get(CHANGE_RECIPE), "there is a command to pass", scores)
    if not scores[0].score:
        return AgentRoute(recipes.get(DEFAULT_RECIPE), "no trigger matched", scores)
    return AgentRoute(best, f"it matched {', '.join(scores[0].matched)}", scores)


def _stems(text: str) -> list[str]:
    """Words, and single characters of the scripts that have no spaces."""
    spaced = _WITHOUT_SPACES.sub(lambda found: f" {' '.join(found[0])} ", text.casefold())
    stems: list[str] = Stemmer.Stemmer("english").stemWords(re.findall(r"\w+", spaced))
    return stems


def _score(recipe: Recipe, words: list[str]) -> RecipeScore:
    """A point for each word of a trigger that occurs, and more if the instruction opens with it."""
    triggers = (recipe.name.replace("_", " "), *recipe.triggers)
    phrases = {" ".join(_stems(trigger)): trigger for trigger in triggers}
    text = f" {' '.join(words)} "
    found = [phrase for phrase in phrases if phrase and f" {phrase} " in text]
    points = sum(len(phrase.split()) for phrase in found)
    points += _OPENING_BONUS * any(text.startswith(f" {phrase} ") for phrase in found)
    return RecipeScore(
        recipe.name, points, tuple(phrases[phrase] for phrase in found), recipe.description
    )


def _rank(entry: tuple[RecipeScore, Recipe]) -> tuple[int, bool, int, str]:
    """A tie goes to the user's own recipe, and then to the one that can do less."""
    score, recipe = entry
    return -score.score, recipe.is_shipped, len(recipe.tools & NEEDED_GRANT.keys()), recipe.name
