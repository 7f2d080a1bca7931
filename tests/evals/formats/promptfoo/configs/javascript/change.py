def get_transform(output, context):
    return output + "!"


def has_context(output, context=None):
    return context["vars"]["say"] == output
