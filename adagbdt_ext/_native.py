"""Loads the C++ library, and is the one place where its errors become Python's."""

import ctypes
import functools
import threading
from importlib import resources
from typing import Any

from lightgbm.basic import LightGBMError

from adagbdt_ext import releases


class Options(ctypes.Structure):
    """native/sampling/options.h. It has its fields once `define_structs` was called."""


class Record(ctypes.Structure):
    """native/engine/record.h, likewise."""


@functools.cache
def library() -> ctypes.CDLL:
    path = resources.files("adagbdt_ext") / f"libadagbdt_{releases.identify().replace('.', '_')}.so"
    if not path.is_file():
        raise LightGBMError(
            f"adagbdt's native library is not built in {path}. Install the package (`pip install .`) and run "
            "Python outside the source folder, or use `make install`, which works inside it too."
        )
    return ctypes.CDLL(str(path))


def call(name: str, *arguments: Any) -> None:
    """Call a function of native/seam/api.cpp. Arguments are ctypes values, or ints for C ints."""
    function = getattr(library(), f"adagbdt_{name}")
    function.restype = ctypes.c_char_p
    if (message := function(*arguments)) is not None:
        raise LightGBMError(message.decode(errors="replace"))


_defining = threading.Lock()


def define_structs() -> None:
    """Give the structs that we share with the library the fields that it lists."""
    with _defining:
        if ctypes.sizeof(Record):
            return
        layouts = ctypes.c_char_p(), ctypes.c_char_p()
        call("layouts", *map(ctypes.byref, layouts))
        for struct, layout in zip((Options, Record), layouts, strict=True):
            fields = (field.split(":") for field in (layout.value or b"").decode().split())
            struct._fields_ = [
                (name, ctypes.c_double if kind == "double" else ctypes.c_int64) for name, kind in fields
            ]


def kernels() -> str:
    """The instruction set in use: avx512, avx512bw, avx2 or portable."""
    name = ctypes.c_char_p()
    call("kernels", ctypes.byref(name))
    return (name.value or b"").decode()
