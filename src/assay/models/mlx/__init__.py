"""`mlx:` models: safetensors on this machine, served by mlx-lm."""
