"""Compile functions with numba, into a cache that cannot go stale.

numba checks only a function's own file, so it returns old machine code when a callee in another
file changes. Here the cache folder is named by a hash of the file and of every bicmine module that
it imports, which also lets several installs share it.

Kernels release the GIL and are run on plain threads (`bicmine.threads`). numba's own thread pools
are not used: one dies after a fork, and the other aborts under concurrent callers.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, UserProvidedCacheLocator
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from bicmine\.([\w.]+) import", re.MULTILINE)


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Decorate a function as `numba.njit(**options)` would, cached and without the GIL."""

    def decorate(function: Function) -> Function:
        locators = numba.config.CACHE_LOCATOR_CLASSES
        numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.SourceHashLocator"
        try:
            compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
            compiled._cache = _QuickCache(function)
            return cast(Function, compiled)
        finally:
            numba.config.CACHE_LOCATOR_CLASSES = locators

    return decorate


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing all that numba needs to compile it.

    Those imports take a quarter of a second. Only two of them define symbols that the code may use.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        import_module("numba.cpython.hashing")
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class SourceHashLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Tells numba where a kernel is cached."""

    def get_cache_path(self) -> str:
        return str(_cache_root() / _source_hash(Path(self._py_file)))

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "SourceHashLocator":
        return cls(py_func, py_file)


@cache
def _cache_root() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    root = Path(numba.config.CACHE_DIR or user_cache) / "bicmine"
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError:  # a read-only home: compile afresh in each process
        return Path(tempfile.mkdtemp(prefix="bicmine-kernels-"))
    return root


@cache
def _source_hash(path: Path) -> str:
    source = path.read_text(encoding="utf-8")
    imported = (_PACKAGE / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(source))
    parts = [numba.__version__, source, *(_source_hash(p) for p in imported if p.exists())]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:20]
