"""The suite that `assay init` writes."""

from pathlib import Path

from assay.core.config import Config
from assay.core.encoding import to_json_text
from assay.core.errors import CallError
from assay.models.backends.endpoint import Endpoint
from assay.models.backends.ollama.installed import is_cloud, list_models
from assay.models.engine.weights import SMALL_MODEL
from assay.models.references import ollama_url

DEMONSTRATION_MODEL = f"local:{SMALL_MODEL}"


async def models_on_offer(config: Config) -> list[str]:
    """The default role's model, a running Ollama's chat models, and last the demonstration."""
    endpoint = Endpoint(ollama_url())
    try:
        listed = await list_models(endpoint)
    except CallError:
        listed = []
    finally:
        await endpoint.close()
    chat_models = [m for m in listed if not is_cloud(m) and "embed" not in m.name.lower()]
    offered = [config.role("default"), *(f"ollama:{m.name}" for m in chat_models)]
    return list(dict.fromkeys([*filter(None, offered), DEMONSTRATION_MODEL]))


def starter_suite(model: str) -> str:
    text = Path(__file__).with_name("starter.yaml").read_text("utf-8")
    return text.replace("MODEL", to_json_text(model), 1)
