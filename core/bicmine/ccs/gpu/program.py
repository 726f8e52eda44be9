"""The CUDA C source, and the sizes that it shares with the code that launches it."""

from importlib.resources import files

BLOCK = 128
"""Threads in a block, for every kernel."""
WARP = 32
TILE = 128
"""Genes that a warp screens at once."""
WINDOW = 32
"""Genes that one pass of a growth can add."""

OPTIONS = ("--std=c++17", "--fmad=false")
"""The kernels fuse a product and a sum only where they say so, so rounding is as derived."""

_FILES = "exact.cu", "seeding.cu", "screening.cu", "growth.cu"


def source() -> str:
    """All the kernels as one text, in which errors keep their own file and line."""
    folder = files("bicmine.ccs.gpu") / "kernels"
    parts = [f"constexpr int {BLOCK = }, {WARP = }, {TILE = }, {WINDOW = };"]
    parts += [f'#line 1 "{name}"\n{(folder / name).read_text("ascii")}' for name in _FILES]
    return "\n".join(parts)
