"""A server's log, on standard error: JSON lines, or plain text on a terminal."""

import logging
import sys

from structlog.contextvars import merge_contextvars
from structlog.dev import ConsoleRenderer, plain_traceback
from structlog.processors import JSONRenderer, TimeStamper, format_exc_info
from structlog.stdlib import ExtraAdder, ProcessorFormatter, add_log_level, add_logger_name
from structlog.typing import Processor


def start_logging(level: str) -> None:
    """`level` is for bicmine's own lines. Libraries only warn."""
    # Neither form shows a traceback's variables, which may hold keys or data.
    render: list[Processor] = [format_exc_info, JSONRenderer()]
    if sys.stderr.isatty():
        render = [ConsoleRenderer(exception_formatter=plain_traceback)]
    facts = [merge_contextvars, ExtraAdder(), add_log_level, add_logger_name, TimeStamper("iso")]
    handler = logging.StreamHandler()
    handler.setFormatter(
        ProcessorFormatter(
            foreign_pre_chain=facts,  # type: ignore[arg-type]
            processors=[ProcessorFormatter.remove_processors_meta, *render],
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    for package in ("bicmine_store", "bicmine_worker", "bicmine_api"):
        logging.getLogger(package).setLevel(level.upper())
