"""A progress bar for a job's stages."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from bicmine.resources import Progress, no_progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draws on standard error if that is a terminal, so logs and cron mail stay clean."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from tqdm import tqdm

    layout = "{desc:<14}{percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(total=1.0, bar_format=layout, leave=False, miniters=0) as bar:

        def show(stage: str, fraction: float) -> None:
            bar.update(min(fraction, 1) - bar.n)
            if stage != bar.desc:
                bar.set_description_str(stage)

        yield show
