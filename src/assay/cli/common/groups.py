"""A group whose help lists its commands under the questions that they answer."""

from importlib import import_module
from typing import Any

import click

from assay.core.errors import likely_meant


class ByQuestion(click.Group):
    """Each command is named as `module:function` in this package, and imported when wanted."""

    def __init__(self, *, questions: dict[str, tuple[str, ...]], **options: Any) -> None:
        super().__init__(**options)
        self._questions = {
            question: {name: module for module, name in (entry.split(":") for entry in entries)}
            for question, entries in questions.items()
        }

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for modules in self._questions.values() for name in modules]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for modules in self._questions.values():
            if module := modules.get(cmd_name):
                command: click.Command = getattr(import_module(f"assay.cli.{module}"), cmd_name)
                return command
        return None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not (args[0].startswith("-") or ctx.resilient_parsing):
            ctx.fail(f"No such command {args[0]!r}. {likely_meant(args[0], names)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for question, names in self._questions.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            formatter.write(f"\n{question}\n")
            with formatter.indentation():
                formatter.write_dl(
                    [(f"{c.name:<{width}}", c.get_short_help_str(100)) for c in commands]
                )
