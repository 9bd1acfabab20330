"""How hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Everything fast-math offers except assuming that NaN and infinity never occur: gaps are NaN.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def compiled(function: Function) -> Function:
    """Compile on first call, cache on disk, and release the GIL while running."""
    kernel = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy", no_cfunc_wrapper=True)(function)
    # With nowhere to write a cache, as in a read-only container, each run compiles afresh.
    with suppress(RuntimeError):
        kernel.enable_caching()
    return cast(Function, kernel)
