"""Users' text in formats that cannot hold every character."""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With a space for each tab, line end or character that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)
