"""The JSON document: the summary, then the biclusters."""

from collections.abc import Iterator

import orjson

from bicmine.records import record_runs
from bicmine.result import Result


def chunks(result: Result) -> Iterator[bytes]:
    yield orjson.dumps(result.summary())[:-1] + b',\n"biclusters":['
    separator = b"\n"
    for records in record_runs(result, result.positions(), genes=True, enrichment=True):
        yield separator + b",\n".join(map(orjson.dumps, records))
        separator = b",\n"
    yield b"\n]}\n"
