"""Gene-set libraries: GMT files, or GO annotations (GAF) with their ontology (OBO)."""

from bicmine.libraries.library import Library
from bicmine.libraries.reading import read_library

__all__ = ["Library", "read_library"]
