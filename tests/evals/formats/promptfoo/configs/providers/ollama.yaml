id: ollama:chat:other
label: ollama
config: {num_predict: 30, num_ctx: 2048, top_k: 3, num_thread: 1, format: json, keep_alive: 5m}
