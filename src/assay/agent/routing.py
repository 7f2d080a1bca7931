"""Choosing a recipe from the instruction and the recipes alone: no model, and no workspace."""

import re

import Stemmer
from msgspec import Struct, structs

from assay.agent.recipes import AUTO, Recipe, RecipeFinder
from assay.agent.tools.base import NEEDED_GRANT

DEFAULT_RECIPE = "explain"  # It changes nothing.

# `fix.py` and `add_user` are names, not what the user wants done.
_NAME = re.compile(r"`[^`\n]*`|\b\w+(?:[./\\]\w+)+")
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


def route(instruction: str, recipes: RecipeFinder, wanted: str | None = None) -> AgentRoute:
    if wanted and wanted != AUTO:
        return AgentRoute(recipes.get(wanted), "it was asked for")
    text = _NAME.sub(" name ", instruction.casefold())
    words = _stems(_COURTESY.sub("", text, count=1))
    ranked = sorted(((_score(recipe, words), recipe) for recipe in recipes.all()), key=_rank)
    scores = tuple(score for score, _ in ranked)
    if not scores[0].score:
        return AgentRoute(recipes.get(DEFAULT_RECIPE), "no trigger matched", scores)
    return AgentRoute(ranked[0][1], f"it matched {', '.join(scores[0].matched)}", scores)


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
