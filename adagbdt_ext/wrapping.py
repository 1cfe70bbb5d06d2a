"""How a hook gets in front of a function of LightGBM."""

import functools
from collections.abc import Callable
from typing import Any


def wrap(owner: Any, name: str, hook: Callable[..., Any]) -> None:
    """Calls of `owner.name` go to `hook`, with the function that stood there as the first argument."""
    stock = getattr(owner, name)

    @functools.wraps(stock)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return hook(stock, *args, **kwargs)

    setattr(owner, name, wrapper)
