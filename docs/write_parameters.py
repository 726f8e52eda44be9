"""Write parameters.md from the models: `make docs`."""

from pathlib import Path
from typing import Literal, get_args, get_origin

from bicmine.parameters import BibitParameters, CcsParameters, EnrichmentParameters, Preparation
from bicmine_store.settings import Settings

PAGE = Path(__file__).with_name("parameters.md")
START = """# Parameters

A job's parameters have the same names in Python, in REST and, with hyphens, in the command:
`bicmine.ccs(…, base_genes=100)`, `"parameters": {"base_genes": 100}` and `--base-genes 100`. Minima
are inclusive. [Methods](methods.md) says how each is used, and [inputs](inputs.md) has the options
for reading a file.
"""


def table(fields, name=lambda field: field):
    yield "| name | default | meaning |\n|---|---|---|"
    for field, facts in fields.items():
        shown = not (facts.default_factory or facts.default in (None, ()))
        default = f"`{facts.default}`".lower() if shown else ""
        choices = get_args(facts.annotation) if get_origin(facts.annotation) is Literal else ()
        listed = f" One of {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
        yield f"| `{name(field)}` | {default} | {facts.description}{listed} |"


def page():
    common = Preparation.model_fields | EnrichmentParameters.model_fields
    lines = [START, "## Preparation\n", *table(Preparation.model_fields)]
    for title, model in (("CCS", CcsParameters), ("BiBit", BibitParameters)):
        own = {field: facts for field, facts in model.model_fields.items() if field not in common}
        lines += [f"\n## {title}\n", *table(own)]
    lines += ["\n## Enrichment\n", *table(EnrichmentParameters.model_fields)]
    lines += ["\n## Site settings\n\nEnvironment variables. A list has commas or spaces.\n"]
    settings = dict(sorted(Settings.model_fields.items()))
    return "\n".join([*lines, *table(settings, lambda field: f"BICMINE_{field.upper()}"), ""])


if __name__ == "__main__":
    PAGE.write_text(page())
