def get_assert(output, context):
    fits = len(output) <= context["vars"]["most"]
    return {"pass": fits, "score": float(fits), "reason": f"{len(output)} characters"}


def shouts(output, context):
    return output.isupper()
