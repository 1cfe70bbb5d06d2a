"""Texts that are one category, written in several ways."""

from collections import defaultdict
from dataclasses import replace

import ftfy
import numpy as np
import pyarrow as pa

from bench.data.columns import Column
from bench.data.outcome import Findings
from bench.errors import BenchError

MAX_CODE_LETTERS = 2  # in codes as short as Aa and AA, letter case may be the meaning


def plain(text: str) -> str:
    """Without what people and programs vary: case, spacing, a last full stop, forms of accents and quotes."""
    text = text if text.isascii() else ftfy.fix_text(text).translate({0x2013: "-", 0x2014: "-", 0x200B: None})
    return " ".join(text.casefold().split()).removesuffix(".")


def alike(texts: list[str]) -> list[list[int]]:
    """The positions of the texts, gathered by their plain form and in its order."""
    groups = defaultdict(list)
    for position, text in enumerate(texts):
        groups[plain(text)].append(position)
    return [groups[key] for key in sorted(groups)]


def both(first: str, second: str) -> str:
    """Two spellings for a message, with escapes if they would look the same."""
    return (
        f"{first!a} and {second!a}"
        if ftfy.fix_text(first) == ftfy.fix_text(second)
        else f"{first!r} and {second!r}"
    )


def unified(column: Column, findings: Findings, ask: bool = True) -> Column:
    """The column with each category under its commonest spelling."""
    texts = [] if column.levels is None else column.levels.to_pylist()
    groups = alike(texts)
    varied = [[texts[position] for position in group] for group in groups if len(group) > 1]
    if not varied:
        return column
    for first, second, *_ in varied:
        if ask and len(key := plain(first)) <= MAX_CODE_LETTERS and key != "no":
            raise BenchError(
                f"Column {column.name!r} has both {both(first, second)}. Spell them alike or, if they "
                "are different categories, list the column under 'keep'."
            )
    findings.notes.append(
        f"In {column.name!r}, spellings such as {both(*varied[0][:2])} were taken for one category. "
        "List it under 'keep' to tell them apart."
    )
    codes = np.nan_to_num(column.values, nan=len(texts)).astype(np.int32)
    rows, merged = np.bincount(codes, minlength=len(texts)), np.full(len(texts) + 1, np.nan)
    merged[np.concatenate(groups)] = np.repeat(range(len(groups)), [len(group) for group in groups])
    levels = [texts[max(group, key=rows.__getitem__)] for group in groups]
    return replace(column, values=merged[codes], levels=pa.array(levels))
