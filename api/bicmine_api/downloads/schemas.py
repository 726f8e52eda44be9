from typing import Literal

from pydantic import Field

from bicmine.parameters import Strict

Over = Literal["inside", "outside", "all"]
ImageFormat = Literal["svg", "png", "pdf"]


class NetworkQuery(Strict):
    other: int | None = Field(None, description="The rank of a second bicluster to show.")
    over: Over = Field(
        "inside", description="Correlate over its samples, over the others, or over all."
    )

    def ranks(self, rank: int) -> list[int]:
        return [rank] if self.other is None else [rank, self.other]


class NetworkDownload(NetworkQuery):
    format: Literal["json", "graphml"] = "json"
