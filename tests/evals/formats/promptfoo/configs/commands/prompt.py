import json
import sys


class Prompts:
    @staticmethod
    def short(context):
        return f"Say: {context['vars']['say']}"


if __name__ == "__main__":
    print(Prompts.short(json.loads(sys.argv[1])))
