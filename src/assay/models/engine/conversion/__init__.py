"""From a safetensors checkpoint to a GGUF file."""
