"""The one error that means "the input is at fault, and the message says how to mend it"."""


class InputError(ValueError):
    """A file or a parameter cannot be used.

    `line` counts from 1, and `column` is the column's name. `excerpt` holds the offending line's
    cells by column name, for a page to show.
    """

    def __init__(
        self,
        reason: str,
        *,
        line: int | None = None,
        column: str | None = None,
        excerpt: dict[str, str] | None = None,
    ) -> None:
        place = [f"line {line}"] if line is not None else []
        place += [f'column "{column}"'] if column is not None else []
        super().__init__(f"{', '.join(place)}: {reason}" if place else reason)
        self.line = line
        self.column = column
        self.excerpt = excerpt


class LimitError(InputError):
    """The input is larger than a stated limit."""
