"""`assay schema` and `assay completion`."""

import click


@click.command()
def schema() -> None:
    """Print the suite format as a JSON Schema.

    Save it, and start a suite with this line to get completion and checking in an editor:

    \b
      # yaml-language-server: $schema=suite.schema.json
    """
    import json

    from assay.evals.formats.schema.document import suite_schema

    click.echo(json.dumps(suite_schema(), indent=2))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in a shell.

    \b
    bash, in ~/.bashrc:  eval "$(assay completion bash)"
    zsh, in ~/.zshrc:    eval "$(assay completion zsh)"
    fish:                assay completion fish > ~/.config/fish/completions/assay.fish
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "assay", "_ASSAY_COMPLETE", f"{shell}_source")
