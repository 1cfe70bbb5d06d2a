import ctypes
import os

import pytest

import adagbdt_ext
from adagbdt_ext.tables import prediction


@pytest.fixture(autouse=True, scope="session")
def _registered():
    if path := os.environ.get("ADAGBDT_TEST_LIBRARY"):  # `make sanitize` tests a build of its own
        library = ctypes.CDLL(path)
        adagbdt_ext._native.library = lambda: library
    adagbdt_ext.register()


@pytest.fixture
def ways(monkeypatch):
    """The way that each call of the native code took."""
    taken, run = [], prediction.run

    def spy(*arguments):
        way, result = run(*arguments)
        taken.append(way)
        return way, result

    monkeypatch.setattr(prediction, "run", spy)
    return taken
