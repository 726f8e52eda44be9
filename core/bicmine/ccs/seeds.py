"""Step 2: seeds. A seed is a base gene, a later gene and one of their three sample sets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.ordering import Ordered

BOTH_ABOVE, BOTH_BELOW, OPPOSITE = range(3)


@dataclass(frozen=True, eq=False)
class Seeds:
    """Seeds in the order that settles ties: by base gene, then partner, then rule.

    `r` is the pair's float64 correlation on the seed's `n_samples` samples.
    """

    base: NDArray[np.int32]
    partner: NDArray[np.int32]
    rule: NDArray[np.int32]
    n_samples: NDArray[np.int32]
    r: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.base)

    def __getitem__(self, which: slice | NDArray[Any]) -> "Seeds":
        return Seeds(*(column[which] for column in vars(self).values()))

    def samples(self, ordered: Ordered) -> NDArray[np.bool_]:
        """Each seed's sample set, as a row of a mask."""
        rule = self.rule[:, None]
        above, below = ordered.above[self.partner], ordered.below[self.partner]
        where_above = above & (rule == BOTH_ABOVE) | below & (rule == OPPOSITE)
        where_below = below & (rule == BOTH_BELOW) | above & (rule == OPPOSITE)
        masks: NDArray[np.bool_] = (
            ordered.above[self.base] & where_above | ordered.below[self.base] & where_below
        )
        return masks
