"""Fill the templates, and put numbers and messages into words."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from bicmine import __version__
from bicmine.parameters import PARAMETERS
from bicmine.records import Record
from bicmine_api.pages import words
from bicmine_api.problems import Problem
from bicmine_store.models import Job, Key


def render(
    request: Request,
    template: str,
    status: int = 200,
    /,
    problem: Problem | None = None,
    **context: Any,
) -> Response:
    """A page that shows a `problem` has its status."""
    key: Key | None = getattr(request.state, "key", None)

    def here(**changes: Any) -> str:
        """This page's address with some of its query changed; None removes."""
        kept = {name: value for name, value in changes.items() if value is not None}
        url = request.url.remove_query_params(list(changes)).include_query_params(**kept)
        return f"?{url.query}"

    html = _TEMPLATES.get_template(f"{template}.html").render(
        context,
        key=key,
        may_write=key is not None and key.rights != "read",
        path=request.url.path,
        here=here,
        max_bytes=request.app.state.store.settings.max_upload_bytes,
        problem=problem,
    )
    return HTMLResponse(html, problem.status if problem else status)


def number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "–"
    if isinstance(value, int) or 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}".replace("-", "−")
    return f"{value:.{digits}g}".replace("-", "−")


def roughly(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.0f}"


def count(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'s' * (value != 1)}"


def chance(value: float | None) -> str:
    """A p-value or an FDR."""
    if value is None or value >= 0.001:
        return number(value, 2)
    if value < 1e-300:
        return Markup("&lt; 10<sup>−300</sup>")
    mantissa, exponent = f"{value:.1e}".split("e")
    return Markup("{} × 10<sup>−{}</sup>").format(mantissa, -int(exponent))


def duration(span: timedelta | float) -> str:
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return count(round(seconds / size), unit)
    return count(max(1, round(seconds)), "second")


def sentence(message: str) -> Markup:
    """A message as a sentence, with `commands` as code. A file's name keeps its case."""
    if re.match(r"[a-z]+[ ,:]", message):
        message = message[:1].upper() + message[1:]
    text = escape(message if message.endswith((".", "?")) else f"{message}.")
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(text)))


def advice(explanation: str) -> str:
    """An empty job's explanation in the form's words, less what the page shows in other ways."""
    text = explanation.removeprefix("No biclusters were found. ").partition(" Left after each")[0]
    text = re.sub(r'"([a-z_ ]+)"', lambda name: f"“{words.say(words.STAGES, name[1])}”", text)
    text = re.sub(r"\b[a-z]+_[a-z_]+", lambda name: f"“{words.say(words.FIELDS, name[0])}”", text)
    return text[:1].upper() + text[1:]


def term(name: str) -> str:
    """A term's name without its GO id, where room is short."""
    return re.sub(r" \(GO:\d+\)$", "", name)


def behaviour(bicluster: Record, is_binary: bool) -> str:
    """What its genes do on its samples: a key of `words.BEHAVIOURS`."""
    if "direction" in bicluster:
        return "on" if is_binary else str(bicluster["direction"])
    if bicluster["kind"] != "level":
        return str(bicluster["kind"])
    signs = set(bicluster["signs"])
    return "level" if len(signs) > 1 else "up" if 1 in signs else "down"


def changes(job: Job) -> str:
    """What tells a job from others on its dataset."""
    fields = PARAMETERS[job.algorithm].model_fields
    changed = [f"{n} {v}" for n, v in job.parameters.items() if v != fields[n].default]
    return ", ".join(changed) or "Default settings"


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_FILTERS = number, roughly, count, chance, duration, sentence, advice, term, behaviour, changes
_TEMPLATES.filters |= {each.__name__: each for each in _FILTERS}
_TEMPLATES.globals |= {"version": __version__, "words": words}
