"""The algorithm, parameters and gene sets: what the forms of jobs, batches and schedules share.

Each algorithm has a panel of its own, whose fields are named like `ccs.threshold`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel
from starlette.datastructures import FormData

from bicmine.parameters import PARAMETERS, EnrichmentParameters, Preparation
from bicmine_api.pages.forms import controls, filled_in
from bicmine_api.problems import Problem

_IN_FRONT = {
    "ccs": ["threshold", "min_genes", "min_samples", "transform"],
    "bibit": ["direction", "min_genes", "min_samples", "transform"],
}
_SHARED_GROUPS: dict[str, type[BaseModel]] = {
    "Preparing the matrix": Preparation,
    "Gene sets": EnrichmentParameters,
}


@dataclass(frozen=True)
class JobSettings:
    """As typed, and not yet checked. `parameters` and `reasons` are by algorithm.

    A parameter has a reason if its value was suggested.
    """

    algorithm: str = "ccs"
    parameters: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    library_ids: Sequence[str] = ()
    reasons: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @classmethod
    def posted(cls, form: FormData) -> Self:
        typed = {str(n): filled_in(model, form, f"{n}.") for n, model in PARAMETERS.items()}
        return cls(str(form.get("algorithm")), typed, list(map(str, form.getlist("library_ids"))))

    def template(self) -> dict[str, Any]:
        """The fields of a `JobTemplate`."""
        parameters = dict(self.parameters.get(self.algorithm, {}))
        library_ids = list(self.library_ids)
        return {"algorithm": self.algorithm, "parameters": parameters, "library_ids": library_ids}

    def panels(self, problem: Problem | None) -> dict[str, dict[str, Any]]:
        """Each algorithm's controls: the few in `front`, and `groups` of those that are folded."""
        panels: dict[str, dict[str, Any]] = {}
        for name, model in PARAMETERS.items():
            values, reasons = self.parameters.get(name, {}), self.reasons.get(name, {})
            own_problem = problem if name == self.algorithm else None
            left = {c.field: c for c in controls(model, values, own_problem, f"{name}.")}
            front = [left.pop(each) for each in dict.fromkeys([*_IN_FRONT[name], *reasons])]
            unfold = not all(control.is_default for control in left.values())
            groups = {
                heading: [left.pop(each) for each in part.model_fields if each in left]
                for heading, part in (*_SHARED_GROUPS.items(), ("The search", model))
            }
            panels[name] = {"front": front, "reasons": reasons, "groups": groups, "open": unfold}
        return panels
