"""`bicmine rerun`: a bundle's job again, and whether it gives the same result."""

from pathlib import Path

import click

from bicmine import __version__
from bicmine.exports import FORMATS, format_of
from bicmine.readers.options import Limits
from bicmine.resources import Resources
from bicmine_cli.options import FILE, OUTPUT, keep_inputs, model_options
from bicmine_cli.progress import progress_bar


@click.command()
@click.argument("bundle", type=FILE)
@click.argument("inputs", type=click.Path(exists=True, path_type=Path), nargs=-1, required=True)
@click.option("--out", type=OUTPUT, help="The file to write. Without it, the job is only checked.")
@click.option("--format", type=click.Choice(list(FORMATS)), help="By default, as --out ends.")
@model_options(Limits, "limits", site=True)
@model_options(Resources, "resources", site=True)
def rerun(
    bundle: Path,
    inputs: tuple[Path, ...],
    out: Path | None,
    format: str | None,
    limits: Limits,
    resources: Resources,
) -> None:
    """Run the job of a BUNDLE (.zip) again, and fail if the result is not the same.

    INPUTS are the matrix and then any libraries, ontologies and side files that the job read. They
    are checked against the manifest's hashes. The sample sheet is in the bundle.
    """
    from bicmine.exports.rerun import Rerun

    if out:
        format_of(out, format)
        keep_inputs(out)
    job = Rerun(bundle)
    with progress_bar() as progress:
        result = job.run(inputs, limits, resources, progress)
        if out:
            result.save(out, format)
    if not job.reproduced_by(result):
        raise click.ClickException(
            f"{result.found:,} biclusters found, but the result is not the bundle's. That was made "
            f"by bicmine {job.manifest['versions']['bicmine']}, and this is {__version__}: compare "
            "--out new.json with the bundle's result.json"
        )
    click.echo(f"{result.found:,} biclusters found: the result is the bundle's", err=True)
