# SPDX-License-Identifier: LGPL-2.1-or-later
"""Regions in Python, through ctypes: perfctr regions -- python3 regions.py

A region's counts include the interpreter's way out of one call and into the next, which takes some
thousands of instructions.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

# PyDLL keeps the interpreter's lock, so that no wait for it falls into a region.
_library = ctypes.PyDLL("libperfctr-regions.so.1")
for _function in _library.perfctr_region_begin, _library.perfctr_region_end:
    _function.argtypes = [ctypes.c_char_p]
    _function.restype = None


@contextmanager
def region(name: str) -> Iterator[None]:
    """Counts a `with` block, or as a decorator each call of a function."""
    encoded = name.encode(errors="backslashreplace").replace(b"\0", b"\\x00")
    _library.perfctr_region_begin(encoded)
    try:
        yield
    finally:
        _library.perfctr_region_end(encoded)


@region("squares")
def squares(count: int) -> int:
    return sum(i * i for i in range(count))


if __name__ == "__main__":
    with region("main"):
        print(squares(1000) + squares(2000))
