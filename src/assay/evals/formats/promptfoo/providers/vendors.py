"""What a provider's id means: a server that Assay speaks to, a program, or another vendor's API."""

import re
from typing import Literal, NamedTuple

Kind = Literal["ollama", "openai", "program", "other"]

# Chat Completions under another name: the usual address, and the variable that holds the key.
COMPATIBLE = {
    "aimlapi": ("https://api.aimlapi.com/v1", "AIML_API_KEY"),
    "alibaba": ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
    "azure": ("", "AZURE_API_KEY"),
    "cerebras": ("https://api.cerebras.ai/v1", "CEREBRAS_API_KEY"),
    "cometapi": ("https://api.cometapi.com/v1", "COMETAPI_KEY"),
    "deepseek": ("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    "docker": ("http://localhost:12434/engines/v1", "DOCKER_MODEL_RUNNER_API_KEY"),
    "fireworks": ("https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY"),
    "github": ("https://models.github.ai/inference", "GITHUB_TOKEN"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "huggingface": ("https://router.huggingface.co/v1", "HF_TOKEN"),
    "hyperbolic": ("https://api.hyperbolic.xyz/v1", "HYPERBOLIC_API_KEY"),
    "litellm": ("http://localhost:4000", "LITELLM_API_KEY"),
    "llamaapi": ("https://api.llama.com/compat/v1", "LLAMA_API_KEY"),
    "localai": ("http://localhost:8080/v1", "LOCALAI_API_KEY"),
    "minimax": ("https://api.minimax.io/v1", "MINIMAX_API_KEY"),
    "mistral": ("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    "moonshot": ("https://api.moonshot.ai/v1", "MOONSHOT_API_KEY"),
    "novita": ("https://api.novita.ai/openai/v1", "NOVITA_API_KEY"),
    "nscale": ("https://inference.api.nscale.com/v1", "NSCALE_API_KEY"),
    "nvidia": ("https://integrate.api.nvidia.com/v1", "NVIDIA_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "perplexity": ("https://api.perplexity.ai", "PERPLEXITY_API_KEY"),
    "togetherai": ("https://api.together.xyz/v1", "TOGETHER_API_KEY"),
    "truefoundry": ("https://llm-gateway.truefoundry.com", "TRUEFOUNDRY_API_KEY"),
    "xai": ("https://api.x.ai/v1", "XAI_API_KEY"),
}
_SPELLINGS = {"azureopenai": "azure", "hf": "huggingface", "dashscope": "alibaba"}
_CHAT_ONLY_IF_SAID = ("azure", "huggingface")
_ID = re.compile(r"(\w+):(?:(chat|completion):)?(.+)")
_OTHER_APIS = re.compile(
    r"(embeddings?|responses|assistant|agents(-api)?|image|video|moderation|realtime|live|tts"
    r"|speech|audio|voice|transcription|decisions|chatkit|codex[\w-]*)(:|$)"
)
_PROGRAM = re.compile(r"echo$|(exec|python):|https?(:|$)|[^\n]*\.(py|[cm]?[jt]s)(:\w+)?$")


class Meaning(NamedTuple):
    kind: Kind
    vendor: str = ""
    model: str = ""
    takes_messages: bool = True


def meaning_of(name: str) -> Meaning:
    if found := _ID.fullmatch(name):
        vendor, api, model = found.groups()
        vendor = _SPELLINGS.get(vendor, vendor)
        is_chat = api == "chat" or not (
            api or _OTHER_APIS.match(model) or vendor in _CHAT_ONLY_IF_SAID
        )
        if vendor == "ollama" and (api or is_chat):
            return Meaning("ollama", vendor, model, api == "chat")
        if is_chat and (vendor == "openai" or vendor in COMPATIBLE):
            return Meaning("openai", vendor, model)
    return Meaning("program" if _PROGRAM.match(name) else "other")
