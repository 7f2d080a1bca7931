"""Translates a Hugging Face tokenizer into one that llama.cpp has built in.

llama.cpp does not run a tokenizer's pipeline: it has a fixed set of them, chosen by name. So a
pipeline is accepted only when it equals, step for step, one that is known to give the same ids.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import gguf
import msgspec

from assay.models.engine.conversion.checkpoint import Json, UnconvertibleError, read_json

_GPT2_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_LLAMA3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_BYTE_TOKEN = re.compile(r"<0x[0-9A-F]{2}>")


@dataclass(frozen=True, slots=True)
class _Family:
    """A built-in tokenizer, and the normalizers and pre-tokenizers that it stands for."""

    name: str
    steps: tuple[Json, ...]
    ignore_merges: bool = False
    sentencepiece: bool = False
    space_prefix: bool = False


_BYTE_LEVEL = {"type": "ByteLevel"}
_DIGITS = {"type": "Digits", "individual_digits": True}
_SPLIT = {"type": "Split", "behavior": "Isolated", "invert": False}
_GPT2_SPLIT = _SPLIT | {"pattern": _GPT2_PATTERN}
_LLAMA3_SPLIT = _SPLIT | {"pattern": _LLAMA3_PATTERN}
_MARK_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
_PREPEND_SPACE = {"type": "Prepend", "prepend": "▁"}
_FAMILIES = (
    _Family("gpt-2", (_GPT2_SPLIT, _BYTE_LEVEL)),
    _Family("smollm", (_DIGITS, _GPT2_SPLIT, _BYTE_LEVEL)),
    _Family("llama-bpe", (_LLAMA3_SPLIT, _BYTE_LEVEL), ignore_merges=True),
    _Family("default", (_PREPEND_SPACE, _MARK_SPACES), sentencepiece=True, space_prefix=True),
    _Family("default", (_MARK_SPACES,), sentencepiece=True),
)


class _AddedToken(msgspec.Struct):
    id: int
    content: str
    special: bool = False
    control: bool = False
    normalized: bool = False
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False


class _Bpe(msgspec.Struct, tag_field="type", tag="BPE"):
    vocab: dict[str, int]
    merges: list[str | tuple[str, str]]
    unk_token: str | None = None
    byte_fallback: bool = False
    byte_level: bool = False
    ignore_merges: bool = False
    dropout: float | None = None
    continuing_subword_prefix: str | None = None
    end_of_word_suffix: str | None = None


class _Tokenizer(msgspec.Struct):
    model: _Bpe
    version: str = "1.0"
    added_tokens: list[_AddedToken] = []
    normalizer: Json | None = None
    piece_normalizer: Json | None = None
    pre_tokenizer: Json | None = None
    post_processor: Json | None = None


class _TokenizerConfig(msgspec.Struct):
    bos_token: str | Json | None = None
    eos_token: str | Json | None = None
    chat_template: str | list[dict[str, str]] | None = None


class _Endings(msgspec.Struct):
    eos_token_id: int | list[int] | None = None


class Vocabulary:
    """A checkpoint's tokenizer and chat template, checked and ready to be written."""

    def __init__(self, folder: Path, size: int) -> None:
        tokenizer = read_json(folder / "tokenizer.json", _Tokenizer)
        config = read_json(folder / "tokenizer_config.json", _TokenizerConfig, required=False)
        self._family = _recognize(tokenizer)
        self._templates = _chat_templates(folder, config)
        self._ids = tokenizer.model.vocab | {t.content: t.id for t in tokenizer.added_tokens}
        self._tokens, self._types = _token_table(tokenizer, self._ids, size)
        self._merges = [m if isinstance(m, str) else " ".join(m) for m in tokenizer.model.merges]
        self._scores = self._merge_scores() if self._family.sentencepiece else []
        self._unknown = self._id_of(tokenizer.model.unk_token)
        self._endings = self._read_endings(folder, config)
        self._bos = self._id_of(config.bos_token)
        self._leading = _leading_ids(tokenizer.post_processor)
        if self._leading not in ([], [self._bos]):
            raise UnconvertibleError("its tokenizer starts a text with more than its bos_token")

    def describe(self, writer: gguf.GGUFWriter) -> None:
        writer.add_tokenizer_model("llama" if self._family.sentencepiece else "gpt2")
        writer.add_tokenizer_pre(self._family.name)
        writer.add_token_list(self._tokens)
        writer.add_token_types(self._types)
        if self._family.sentencepiece:
            writer.add_token_scores(self._scores)
        else:
            writer.add_token_merges(self._merges)
        writer.add_add_space_prefix(self._family.space_prefix)
        writer.add_add_bos_token(bool(self._leading))
        writer.add_add_eos_token(False)
        if self._bos is not None:
            writer.add_bos_token_id(self._bos)
        if self._unknown is not None:
            writer.add_unk_token_id(self._unknown)
        setters = (writer.add_eos_token_id, writer.add_eot_token_id, writer.add_eom_token_id)
        for add, token_id in zip(setters, self._endings, strict=False):
            add(token_id)
        writer.add_chat_template(self._templates)

    def _id_of(self, token: str | Json | None) -> int | None:
        text = token.get("content") if isinstance(token, dict) else token
        return self._ids.get(text) if isinstance(text, str) else None

    def _read_endings(self, folder: Path, config: _TokenizerConfig) -> list[int]:
        """The tokens that end a reply. First is the one that the template calls eos_token."""
        ids = [self._id_of(config.eos_token)]
        for name in ("generation_config.json", "config.json"):
            given = read_json(folder / name, _Endings, required=False).eos_token_id
            if given is not None:
                ids += given if isinstance(given, list) else [given]
                break
        endings = [token_id for token_id in dict.fromkeys(ids) if token_id is not None]
        if not 1 <= len(endings) <= 3:
            raise UnconvertibleError(f"it names {len(endings)} end tokens, and GGUF holds 1 to 3")
        for token_id in endings:
            if not 0 <= token_id < len(self._tokens):
                raise UnconvertibleError(f"its end token {token_id} is not in its vocabulary")
        return endings

    def _merge_scores(self) -> list[float]:
        """SentencePiece joins any two neighbours that make a token, the best score first."""
        ranks = {merge: rank for rank, merge in enumerate(self._merges)}
        pieces = {
            token
            for token, kind in zip(self._tokens, self._types, strict=True)
            if kind == gguf.TokenType.NORMAL
        }
        scores = dict.fromkeys(self._tokens, 0.0)
        for piece in pieces:
            cuts = ((piece[:at], piece[at:]) for at in range(1, len(piece)))
            joins = [f"{left} {right}" for left, right in cuts if {left, right} <= pieces]
            if any(join not in ranks for join in joins):
                raise UnconvertibleError("its tokenizer's merges are not SentencePiece's")
            scores[piece] = -float(min((ranks[join] for join in joins), default=len(ranks)))
        return [scores[token] for token in self._tokens]


def _steps(stage: Json | None) -> list[Json]:
    """A stage of the pipeline as a flat list, spelled alike for both formats of tokenizer.json."""
    match stage:
        case None:
            return []
        case {"type": "Sequence"}:
            children = next((value for value in stage.values() if isinstance(value, list)), [])
            return [step for child in children for step in _steps(child)]
        case {"type": "ByteLevel", "add_prefix_space": False}:
            return [_GPT2_SPLIT, _BYTE_LEVEL] if stage.get("use_regex", True) else [_BYTE_LEVEL]
        case {"type": "Split", "pattern": {"Regex": {"pattern": pattern} | pattern}}:
            return [_SPLIT | stage | {"pattern": pattern}]
        case _:
            return [stage]


def _recognize(tokenizer: _Tokenizer) -> _Family:
    if tokenizer.version not in ("1.0", "2.0"):
        raise UnconvertibleError(f"its tokenizer.json is in the unknown format {tokenizer.version}")
    model = tokenizer.model
    stages = (tokenizer.normalizer, tokenizer.piece_normalizer, tokenizer.pre_tokenizer)
    steps = tuple(step for stage in stages for step in _steps(stage))
    if model.byte_level:
        steps += (_BYTE_LEVEL,)
    family = next((family for family in _FAMILIES if family.steps == steps), None)
    if family is None:
        names = ", ".join(str(step.get("type")) for step in steps) or "none"
        raise UnconvertibleError(f"its normalizer or pre-tokenizer is not a known one ({names})")
    for option, unusual in (
        ("ignore_merges", model.ignore_merges != family.ignore_merges),
        ("byte_fallback", family.sentencepiece and not model.byte_fallback),
        ("dropout", model.dropout),
        ("continuing_subword_prefix", model.continuing_subword_prefix),
        ("end_of_word_suffix", model.end_of_word_suffix),
    ):
        if unusual:
            raise UnconvertibleError(f"its tokenizer sets {option} to {getattr(model, option)!r}")
    for token in tokenizer.added_tokens:
        rewritten = token.normalized and tokenizer.normalizer
        if token.lstrip or token.rstrip or token.single_word or token.control or rewritten:
            raise UnconvertibleError(f"its token {token.content!r} has matching rules of its own")
    return family


def _token_table(
    tokenizer: _Tokenizer, ids: dict[str, int], size: int
) -> tuple[list[str], list[gguf.TokenType]]:
    # Embedding tables are often padded beyond the last token.
    tokens = [f"[unused {index}]" for index in range(size)]
    types = [gguf.TokenType.UNUSED] * size
    added = {token.content: token for token in tokenizer.added_tokens}
    for text, index in ids.items():
        if not 0 <= index < size:
            raise UnconvertibleError(f"its token {text!r} has no row among the {size} embeddings")
        tokens[index] = text
        if text in added:
            special = added[text].special
            types[index] = gguf.TokenType.CONTROL if special else gguf.TokenType.USER_DEFINED
        elif tokenizer.model.byte_fallback and _BYTE_TOKEN.fullmatch(text):
            types[index] = gguf.TokenType.BYTE
        else:
            types[index] = gguf.TokenType.NORMAL
    return tokens, types


def _leading_ids(post_processor: Json | None) -> list[int]:
    """The ids that the tokenizer puts before a text."""
    ids: list[int] = []
    for step in _steps(post_processor):
        # A byte-level post-processor only moves offsets.
        if step != _GPT2_SPLIT and step.get("type") not in ("ByteLevel", "TemplateProcessing"):
            raise UnconvertibleError(f"its tokenizer's post-processor is {step.get('type')}")
        for piece in step.get("single", []):
            if "SpecialToken" in piece:
                ids += step["special_tokens"][piece["SpecialToken"]["id"]]["ids"]
            elif "ids" in piece:
                ids += piece["ids"]
            else:
                break
    return ids


def _chat_templates(folder: Path, config: _TokenizerConfig) -> str | list[dict[str, str]]:
    file = folder / "chat_template.jinja"
    templates = file.read_text(encoding="utf-8") if file.is_file() else config.chat_template
    if not templates or (
        isinstance(templates, list) and all(item.get("name") != "default" for item in templates)
    ):
        raise UnconvertibleError("it has no chat template, which suggests a base model")
    return templates
