"""How the numeric loops are compiled.

They are cached on disk and release the GIL. They allocate nothing, so that numba can leave out its
reference counts, which cost more than a distance does.
"""

from typing import Any

from numba import njit


def compiled(*fastmath: str, inline: bool = False) -> Any:
    """`fastmath` names the liberties that LLVM may take with floats, beside fused multiply-adds."""
    flags = {"contract", *fastmath}
    options: Any = {"_nrt": False, "forceinline": inline, "no_cfunc_wrapper": True}
    return njit(cache=True, nogil=True, error_model="numpy", fastmath=flags, **options)
