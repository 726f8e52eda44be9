"""The `bicmine` command. A subcommand's module is imported only when it is called."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from bicmine import InputError, __version__

SECTIONS = {
    "On this machine, with no server": {
        "run": "Find the biclusters of a file.",
        "rerun": "Run a job again from its bundle and inputs.",
        "convert": "Write a file's matrix as it was read.",
        "generate": "Write a synthetic matrix with planted biclusters.",
        "score": "Compare a result with the planted biclusters.",
    },
    "On a stored result (run … --out result.npz)": {
        "enrich": "Apply gene-set libraries or a sample sheet.",
        "find": "List the biclusters that hold a gene, sample or term.",
        "plot": "Draw a figure.",
        "network": "Write the co-expression network of a bicluster.",
        "export": "Write it in another format.",
    },
    "Through a server": {
        "submit": "Send files to a server, and fetch their results.",
    },
    "Running a server": {
        "serve": "Start the whole service on this machine.",
        "api": "Serve REST and the pages.",
        "worker": "Run jobs.",
        "scheduler": "Fire schedules, send webhooks and tidy up.",
        "migrate": "Create or upgrade the database.",
        "keys": "Make, list and revoke keys.",
        "libraries": "Add, list and remove gene-set libraries.",
    },
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in SECTIONS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(
            import_module(f"bicmine_cli.commands.{cmd_name}"), cmd_name
        )
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(list(section.items()))

    def invoke(self, ctx: click.Context) -> Any:
        # Imports make a great many objects that live to the end. Going over them again and again,
        # and once more at exit, is a tenth of a short command's time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="bicmine")
def main() -> None:
    """Find biclusters: groups of genes that act together in only some samples."""
