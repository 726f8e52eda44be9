import glob
from pathlib import Path

import click

from bicmine.exports import FORMATS, format_of
from bicmine.parameters import MAX_COUNT, PARAMETERS, Algorithm, Parameters
from bicmine.resources import Resources
from bicmine.source import Reading
from bicmine_cli.inputs import reading_options, tell_what_was_read
from bicmine_cli.options import FILE, OUTPUT, keep_inputs, model_options
from bicmine_cli.progress import progress_bar

_PURPOSES: dict[Algorithm, str] = {
    "ccs": "Find genes that are correlated in some samples and not in the others.",
    "bibit": "Find genes that are all on in the same samples.",
}


@click.group()
def run() -> None:
    """Find the biclusters of a file, with no server."""


def _add_command(algorithm: Algorithm) -> None:
    @run.command(algorithm, help=_PURPOSES[algorithm])
    @click.argument("file", type=click.Path(exists=True, path_type=Path))
    @click.option("--out", type=OUTPUT, required=True, help="The file to write.")
    @click.option("--format", type=click.Choice(list(FORMATS)), help="By default, from --out.")
    @click.option(
        "--library",
        type=FILE,
        multiple=True,
        help="Gene sets (GMT) to enrich with. For GO annotations, see `bicmine enrich`.",
    )
    @model_options(PARAMETERS[algorithm], "parameters")
    @reading_options
    @model_options(Resources, "resources", site=True)
    def command(
        file: Path,
        out: Path,
        format: str | None,
        library: tuple[Path, ...],
        parameters: Parameters,
        reading: Reading,
        resources: Resources,
    ) -> None:
        from bicmine import notes, pipeline
        from bicmine.exports.methods import binarisation, preparation
        from bicmine.libraries import read_library
        from bicmine.ranks import world

        by_level = format_of(out, format) is FORMATS["parbibit"]
        if by_level and algorithm != "bibit":
            raise click.BadParameter(
                "parbibit is for BiBit: use ccs or bibench", param_hint="--format"
            )
        levels = out.parent.glob(f"{glob.escape(out.name)}_[1-9]*.txt") if by_level else ()
        keep_inputs(out, *levels)
        if by_level:
            parameters = parameters.model_copy(update={"max_biclusters": MAX_COUNT})
        with world.joined():
            with progress_bar() as progress:
                progress("reading", 0)
                dataset = reading.read(file)
                libraries = [read_library(path) for path in library]
                source = reading.describe(file)
            tell_what_was_read(dataset, notes.open_hints(dataset, parameters))
            with progress_bar() as progress:
                result = pipeline.run(dataset, parameters, libraries, resources, progress, source)
                progress("writing", 0)
                result.save(out, format)
        lines = [
            "The values were not transformed." if result.details["transform"] == "none" else "",
            *preparation(result),
            *binarisation(result),
            f"{result.found:,} biclusters found",
            result.details.get("explanation"),
            *(f"Warning: {warning}" for warning in result.summary()["warnings"]),
        ]
        click.echo("\n".join(filter(None, lines)), err=True)


for _algorithm in PARAMETERS:
    _add_command(_algorithm)
