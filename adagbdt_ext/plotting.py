"""Plots of what each tree was grown on."""

from typing import TYPE_CHECKING

import numpy as np
from lightgbm import Booster, LGBMModel

from adagbdt_ext.records import history

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LABELS = {
    "rows": "Rows per tree",
    "bound": "Rows named by the size rule",
    "accuracy": "Training accuracy",
    "features": "Features offered",
    "gain": "Gain on all rows",
}
_MOST_NAMED_CLASSES = 10  # the colours repeat after that


def plot_history(
    booster: Booster | LGBMModel,
    field: str = "rows",
    ax: "Axes | None" = None,
    xlim: tuple[float, float] | None = None,
    ylim: tuple[float, float] | None = None,
    title: str | None = "Sampling during training",
    xlabel: str | None = "Iterations",
    ylabel: str | None = "auto",
    figsize: tuple[float, float] | None = None,
    dpi: int | None = None,
    grid: bool = True,
) -> "Axes":
    """Plot a field of `history()` by iteration, one line per class. The rest is as in `lgb.plot_metric`."""
    try:
        import matplotlib.pyplot as plt  # slow to import, and training never needs it
    except ImportError as error:
        raise ImportError("plot_history needs matplotlib: pip install matplotlib") from error

    if field not in _LABELS:
        raise ValueError(f"field must be one of {', '.join(_LABELS)}, not {field!r}.")
    trees = history(booster)
    iteration, classes = trees["iteration"], np.unique(trees["class_index"])
    if not len(iteration):
        raise ValueError("This booster has grown no trees with adagbdt, so there is nothing to plot.")
    if ax is None:
        _, ax = plt.subplots(figsize=figsize, dpi=dpi)
    for index in classes:
        own = trees["class_index"] == index
        name = field if len(classes) == 1 else f"class {index}"
        label = name if len(classes) <= _MOST_NAMED_CLASSES else None
        ax.plot(iteration[own], trees[field][own], label=label, marker="o" if own.sum() == 1 else None)
    if field == "rows":
        ax.plot(iteration, np.minimum(trees["bound"], trees["total_rows"]), ":", color="gray", label="bound")
        ax.plot(iteration, trees["total_rows"], "--", color="black", label="all rows")
        ax.set_ylim(bottom=0)
    if len(ax.get_legend_handles_labels()[1]) > 1:
        ax.legend(loc="best")
    settings = {"xlim": xlim, "ylim": ylim, "title": title, "xlabel": xlabel}
    settings["ylabel"] = _LABELS[field] if ylabel == "auto" else ylabel
    ax.set(**{name: value for name, value in settings.items() if value is not None})
    ax.grid(grid)
    return ax
