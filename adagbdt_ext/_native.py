"""Loads the C++ library, and is the one place where its errors become Python's."""

import ctypes
import functools
import hashlib
import threading
from importlib import resources
from pathlib import Path
from typing import Any

import lightgbm
from lightgbm.basic import _LIB, LightGBMError

LIGHTGBM_VERSION = "4.7.0"
# SHA-256 of lib_lightgbm.so in the official wheels. Another build of the same release may lay its classes
# out differently, so the version alone proves nothing.
KNOWN_BUILDS = {
    "573d57e8a2c6290c2271b99b87afa7a802e796eafc9e8d66aefa0913cbc1616a",  # manylinux x86-64
    "05ec49bad350009b9debd36769ef1cced2132cd93abfe3fe0b8aa116c4388052",  # manylinux aarch64
}


class Options(ctypes.Structure):
    """native/sampling/options.h. It has its fields once `define_structs` was called."""


class Record(ctypes.Structure):
    """native/engine/record.h, likewise."""


def check_lightgbm() -> None:
    """Refuse a LightGBM whose memory layout the library was not compiled for."""
    path = Path(_LIB._name)
    if hashlib.sha256(path.read_bytes()).hexdigest() not in KNOWN_BUILDS:
        raise LightGBMError(
            f"adagbdt runs only inside the official LightGBM {LIGHTGBM_VERSION} wheel for Linux, but {path} "
            f"(version {lightgbm.__version__}) is another build. Install the wheel with: pip install "
            f"--force-reinstall --no-deps --only-binary lightgbm lightgbm=={LIGHTGBM_VERSION}"
        )


@functools.cache
def library() -> ctypes.CDLL:
    check_lightgbm()
    path = resources.files("adagbdt_ext") / "libadagbdt.so"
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
