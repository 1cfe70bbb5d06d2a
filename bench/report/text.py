"""Numbers as text, and users' text made harmless for each format."""

import math
import re
from collections.abc import Iterable

from bench.analysis.statistics import Estimate

MAX_NAMES = 6

_ABSOLUTE_PATH = re.compile(r"(?<![\w:/.])/(?:[\w.@+-]+/)+")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])")  # an underscore inside a word is safe
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # these would be read as options of the line break before them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def number(value: float) -> str:
    """Three significant digits, and never an exponent."""
    if not math.isfinite(value):
        return ""
    digits = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{max(digits, 0)}f}"


def ratio(value: float) -> str:
    return f"{value:.2f}x" if math.isfinite(value) else ""


def ratio_with_interval(figure: Estimate) -> str:
    if not math.isfinite(figure.low + figure.high):
        return ratio(figure.median)
    return f"{ratio(figure.median)} ({figure.low:.2f} to {figure.high:.2f})"


def change(quotient: float) -> str:
    return f"{quotient - 1:+z.2%}" if math.isfinite(quotient) else ""


def names(items: Iterable[str]) -> str:
    *first, last = distinct = list(dict.fromkeys(items))
    if len(distinct) > MAX_NAMES:
        first, last = distinct[: MAX_NAMES - 1], f"{len(distinct) - MAX_NAMES + 1} others"
    return f"{', '.join(first)} and {last}" if first else last


def plain(value: object) -> str:
    """One printable line, without this machine's folders: reports get published."""
    return _ABSOLUTE_PATH.sub(".../", "".join(c if c.isprintable() else " " for c in str(value)))


def markdown(value: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", plain(value))


def latex(value: object) -> str:
    return plain(value).translate(_LATEX)


def spreadsheet(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    return re.sub(r"^(?=\s*[=+\-@])", "'", plain(value))
