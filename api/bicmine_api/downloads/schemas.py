from typing import Literal

from pydantic import Field

from bicmine.networks import Over
from bicmine.parameters import Strict

ImageFormat = Literal["svg", "png", "pdf"]

_OVER = "Correlate over its samples, over the rest, over all, or over those of `other`."


class NetworkQuery(Strict):
    other: int | None = Field(None, description="The rank of a second bicluster to show.")
    over: Over | None = Field(None, description=f"{_OVER} By default, a panel for each.")

    def ranks(self, rank: int) -> list[int]:
        return [rank] if self.other is None else [rank, self.other]


class NetworkDownload(NetworkQuery):
    over: Over = Field("inside", description=_OVER)
    format: Literal["json", "graphml"] = "json"
