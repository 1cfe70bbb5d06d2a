"""One look per method in every plot. Colours suit colour-blind readers; markers and dashes survive print."""

from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

from bench.analysis.results import Results

# From the palettes of Okabe and Ito, and of Paul Tol.
BUILT_IN = {
    "gbdt": ("#000000", "o", "-"),
    "adagbdt": ("#D55E00", "*", "-"),
    "adagbdt-full": ("#E69F00", "P", "--"),
    "adagbdt-rows": ("#993300", "3", "-."),
    "adagbdt-massart": ("#CC79A7", "X", ":"),
    "quantized": ("#777777", "s", "--"),
    "quantized-16": ("#AAAAAA", "D", "-."),
    "goss": ("#009E73", "^", "--"),
    "bagging": ("#999933", "v", ":"),
    "xgboost": ("#0072B2", "d", "-."),
    "xgboost-gradient": ("#56B4E9", "p", "--"),
    "xgboost-exact": ("#332288", "h", ":"),
    "hessboost": ("#117733", "8", "-"),
    "col-wise": ("#661100", "1", ":"),
    "row-wise": ("#6699CC", "2", "-."),
    "catboost": ("#882255", "<", "-."),
    "catboost-mvs": ("#AA4499", ">", ":"),
    "catboost-default": ("#44AA99", "H", "--"),
}
# For other series: unlike in colour and in shape, and unlike adagbdt and adagbdt-full, which they sit beside.
SPARE_ORDER = ("xgboost", "goss", "adagbdt-massart", "quantized", "xgboost-gradient", "catboost", "bagging")
STAGE_LOOKS: dict[str, dict[str, Any]] = {
    "binning": {"facecolor": "#56B4E9", "hatch": "///"},
    "training": {"facecolor": "#0072B2"},
    "validation": {"facecolor": "#E69F00", "hatch": "..."},
    "prediction": {"facecolor": "#333333"},
}
DASHES = ("-", "--", ":", "-.")
FILLS = ("full", "none", "left", "bottom", "right")  # one more than DASHES, so 20 steps all differ


@dataclass(frozen=True)
class Style:
    color: str
    marker: str
    linestyle: str
    fillstyle: str = "full"


def styles(results: Results) -> tuple[dict[str, Style], dict[str, Style]]:
    """By series, and by method: the steps of a sweep share colour and marker, and differ in fill and dash."""
    steps: dict[str, dict[str, None]] = {}
    for comparison in results.comparisons:
        for entry in comparison.measured:
            steps.setdefault(entry.inputs.series, {})[entry.method] = None
    unused = [BUILT_IN[name] for name in dict.fromkeys([*SPARE_ORDER, *BUILT_IN]) if name not in steps]
    spare = cycle(unused or BUILT_IN.values())
    by_series = {name: Style(*(BUILT_IN.get(name) or next(spare))) for name in steps}
    by_method = {
        method: by_series[name]
        if method == name
        else replace(by_series[name], linestyle=dash, fillstyle=fill)
        for name, methods in steps.items()
        for method, fill, dash in zip(methods, cycle(FILLS), cycle(DASHES))
    }
    return by_series, by_method
