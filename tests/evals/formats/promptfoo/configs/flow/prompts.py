def chat(context):
    system = {"role": "system", "content": f"Be {context['vars']['tone']}."}
    return [system, {"role": "user", "content": "Say: {{ say }}"}]


def get_var(name, prompt, others):
    return {"output": name.upper()}


def generate(config):
    return [{"description": f"made {n}", "vars": {"say": str(n)}} for n in range(config["count"])]
