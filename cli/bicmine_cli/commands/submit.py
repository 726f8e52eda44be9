import math
import time
from pathlib import Path
from typing import Any

import click
import httpx

from bicmine.exports import FORMATS
from bicmine.parameters import PARAMETERS, Algorithm, Parameters
from bicmine.printable import printable
from bicmine.readers.options import ReadOptions
from bicmine_cli.client import ApiError, Client
from bicmine_cli.client.connection import DEFAULT_URL
from bicmine_cli.inputs import side_file_options
from bicmine_cli.options import FILE, model_options
from bicmine_cli.submission import Downloads, Exit, Submission, files_in, report


class _CcsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["ccs", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_CcsByDefault, subcommand_metavar="[ccs|bibit] FILE...")
def submit() -> None:
    """Send files, or folders of files, to a server: a job for each, by default of CCS.

    A line with the job's id, its state and the file is printed for each.
    `bicmine submit ccs --help` lists the options.

    \b
    Exit status:
      0  every file was accepted and, with --wait, every job succeeded
      1  a file was refused, or a job failed or was cancelled
      2  the command line is wrong
      3  the server cannot be reached, refuses the key, or has no room in its queue
      4  --timeout has passed; the jobs go on
    """


def _add_command(algorithm: Algorithm) -> None:
    @submit.command(algorithm, help=f"Submit a {algorithm} job for each file.")
    @click.argument(
        "paths",
        metavar="FILE...",
        nargs=-1,
        required=True,
        type=click.Path(exists=True, path_type=Path),
    )
    @click.option(
        "--url",
        envvar="BICMINE_URL",
        default=DEFAULT_URL,
        show_envvar=True,
        show_default=True,
        help="The server.",
    )
    @click.option(
        "--key",
        envvar="BICMINE_KEY",
        required=True,
        show_envvar=True,
        help="Better set in the variable, which other users cannot see.",
    )
    @click.option("--wait", is_flag=True, help="Wait until the jobs have ended.")
    @click.option("--timeout", type=click.IntRange(0), help="Wait, but only so many seconds.")
    @click.option(
        "--out",
        type=click.Path(file_okay=False, writable=True, path_type=Path),
        help="Wait, and save the results in this folder.",
    )
    @click.option(
        "--format",
        "formats",
        type=click.Choice(list(FORMATS)),
        multiple=True,
        default=["json"],
        help="What to save; by default, json.",
    )
    @click.option("--tag", "tags", multiple=True, help="A tag for the datasets and jobs.")
    @click.option("--external-reference", help="Their id in your own system.")
    @click.option("--library", type=FILE, multiple=True, help="Gene sets (GMT) to enrich with.")
    @click.option("--library-id", multiple=True, help="A library that the server has already.")
    @click.option(
        "--idempotency-key",
        help="For 30 days, a file sent again with this key starts no second job.",
    )
    @click.option(
        "--retry-seconds",
        type=click.FloatRange(0),
        default=60,
        show_default=True,
        help="How long to keep trying a server that is down or busy.",
    )
    @model_options(PARAMETERS[algorithm], "parameters")
    @model_options(ReadOptions, "read_options")
    @side_file_options
    def command(
        paths: tuple[Path, ...],
        url: str,
        key: str,
        wait: bool,
        timeout: int | None,
        out: Path | None,
        formats: tuple[str, ...],
        library: tuple[Path, ...],
        library_id: tuple[str, ...],
        idempotency_key: str | None,
        retry_seconds: float,
        parameters: Parameters,
        read_options: ReadOptions,
        **fields: Any,
    ) -> None:
        beside = [*library, *(value for value in fields.values() if isinstance(value, Path))]
        files = files_in(paths, beside)
        downloads = Downloads(out, algorithm, formats) if out else None
        if downloads:
            downloads.prepare(files, [*paths, *beside])
        waits = wait or out is not None or timeout is not None
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        fields |= read_options.model_dump(exclude_defaults=True)
        fields["parameters"] = parameters.model_dump(exclude_unset=True)
        try:
            client = Client(url, key, retry_seconds=retry_seconds)
        except (ValueError, httpx.InvalidURL) as error:
            raise click.UsageError(str(error)) from error

        submission, sent = Submission(client, idempotency_key), []
        try:
            with client:
                fields["library_ids"] = [*library_id, *map(submission.add_library, library)]
                for file in files:
                    if job := submission.send(file, algorithm, **fields):
                        sent.append((file, job))
                while waits and sent:
                    submission.finish(*sent[0], deadline, downloads)
                    del sent[0]
        except (ApiError, httpx.HTTPError) as error:
            click.echo(printable(f"Error: {url}: {error}"), err=True)
            refused = isinstance(error, ApiError) and error.problem.get("status") in (404, 413, 422)
            submission.status = Exit.FAILED if refused else Exit.SERVER
        finally:
            for file, job in sent:
                report(file, job)
        raise SystemExit(int(submission.status))


for _algorithm in PARAMETERS:
    _add_command(_algorithm)
