"""A gene-set library: named terms, each a set of genes."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from bicmine.archive import read_archive, write_archive
from bicmine.ragged import Ragged


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    """Term t holds `genes` at `members[t]`.

    `aliases` gives the gene that another id stands for, such as a yeast gene's systematic name.
    `source` names the files that were read, with their hashes.
    """

    name: str
    terms: list[str]
    descriptions: list[str]
    genes: list[str]
    members: Ragged
    aliases: dict[str, int] = field(default_factory=dict)
    source: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Library {self.name}: {self.n_terms:,} terms of {self.n_genes:,} genes>"

    @property
    def n_terms(self) -> int:
        return len(self.terms)

    @property
    def n_genes(self) -> int:
        return len(self.genes)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of the contents, whatever the file's name, compression or line ends."""
        digest = hashlib.sha256(
            orjson.dumps([self.terms, self.descriptions, self.genes, self.aliases])
        )
        digest.update(self.members.offsets.astype("<i8").tobytes())
        digest.update(self.members.indices.astype("<i4").tobytes())
        return digest.hexdigest()

    def genes_of(self, term: str) -> list[str]:
        return [self.genes[gene] for gene in self.members[self.terms.index(term)]]

    def save(self, path: Path) -> None:
        names = ("name", "terms", "descriptions", "genes", "aliases", "source")
        write_archive(path, {name: getattr(self, name) for name in names}, vars(self.members))

    @classmethod
    def load(cls, path: Path) -> "Library":
        facts, arrays = read_archive(path)
        return cls(**facts, members=Ragged(**arrays))
