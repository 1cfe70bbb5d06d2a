"""A cache entry from CSV or Parquet files."""

from collections import defaultdict
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from bench.data.columns import Column
from bench.data.delimited import read_delimited
from bench.data.features import Matrix, identifier_reason
from bench.data.files import format_of
from bench.data.outcome import Findings, Shape
from bench.data.sheets import read_sheet
from bench.data.spec import DataSpec, Split
from bench.data.spellings import unified
from bench.data.splits import Rows, split_and_save
from bench.data.table import Table, read_parquet
from bench.data.targets import read_target, refuse_variants
from bench.errors import BenchError

READERS = {"csv": read_delimited, "parquet": read_parquet, "xlsx": read_sheet}
NAMES_SHOWN = 12


def build_dense(paths: list[Path], spec: DataSpec, folder: Path, scratch: Path, findings: Findings) -> Shape:
    pieces = [READERS[format_of(path, spec)](path, spec, Path(mkdtemp(dir=scratch))) for path in paths]
    findings.lines += [f"read: {piece.path.name}, as {piece.how}" for piece in pieces]
    table, split = Table(pieces, spec), spec.split or Split()
    wanted = {"target": spec.target or "label", "weight": spec.weight, "query": spec.query}
    wanted |= {"offset": spec.offset, "group": split.group, "time": split.time}
    roles = {role: table.resolve(name, role) for role, name in wanted.items() if name}
    listed = {
        key: {table.resolve(name, key) for name in getattr(spec, key)}
        for key in ("drop", "keep", "categorical")
    }
    if list(roles.values()).count(roles["target"]) > 1:
        raise BenchError(
            f"The target {roles['target']!r} cannot also be the weight, offset, query, group or time."
        )

    table.refuse_repeated_header(roles["target"])
    rows = _rows(table, roles, listed, findings)
    parts = split_and_save(rows, spec, folder, findings)
    matrix = Matrix(parts, scratch, findings)
    left_out = listed["drop"] | {name for role, name in roles.items() if role != "time"}
    kinds = defaultdict(list)
    for name in (name for name in table.names if name not in left_out):
        column = table.key(name) if name in listed["categorical"] else table.column(name)
        trusted = spec.card or name in listed["keep"] or name in listed["categorical"]
        if _is_feature(column, bool(trusted), findings):
            column = column if name in listed["keep"] else unified(column, findings)
            matrix.add(column, spec.categories or "native")
            kinds[column.kind].append(name if column.levels is None else f"{name} ({len(column.levels):,})")
    if not matrix.width:
        raise BenchError(" ".join([f"{paths[0]} has no column left to learn from.", *findings.notes]))
    matrix.save(folder, spec.sparse)

    titles = {"number": "numbers", "date": "dates", "text": f"categories ({spec.categories})"}
    findings.lines += [f"{titles[kind]}: {_some(members)}" for kind, members in kinds.items()]
    findings.lines += [f"{role}: {roles[role]}" for role in ("weight", "offset", "query") if role in roles]
    if listed["drop"]:
        findings.lines.append(f"dropped: {_some(sorted(listed['drop']))}")
    return Shape(
        task=rows.target.task,
        classes=len(rows.target.labels),
        train_rows=len(parts["train"]),
        test_rows=len(parts["test"]),
        features=matrix.width,
        categorical=matrix.categorical,
        sparse=spec.sparse,
        columns=matrix.names,
        weighted=rows.weight is not None,
        has_offset=rows.offset is not None,
        labels=rows.target.labels,
    )


def _rows(table: Table, roles: dict[str, str], listed: dict[str, set[str]], findings: Findings) -> Rows:
    def quantity(role: str, kinds: tuple[str, ...]) -> np.ndarray | None:
        if role not in roles:
            return None
        column = table.column(roles[role])
        if column.kind not in kinds:
            raise BenchError(f"The {role} column {column.name!r} must hold {'s or '.join(kinds)}s.")
        return column.values

    column = (table.key if roles["target"] in listed["categorical"] else table.column)(roles["target"])
    if column.name not in listed["keep"]:
        refuse_variants(column, table.spec)
    target = read_target(column, table.spec, "query" in roles, findings)
    if "query" in roles and roles.get("group", roles["query"]) != roles["query"]:
        raise BenchError("Rows with queries are split by query: remove 'group' from the split.")
    key = roles.get("query") or roles.get("group")
    block = table.key(key) if key else None
    if block and "query" not in roles and key not in listed["keep"]:
        block = unified(block, findings, ask=False)  # or one customer could be on both sides
    weight = quantity("weight", ("number",))
    weight = None if weight is None else weight.astype(np.float32)
    offset = quantity("offset", ("number",))
    if offset is not None and target.task == "multiclass":
        raise BenchError(
            f"An offset is one score per row, but {column.name!r} has {len(target.labels)} classes. "
            "If it holds counts, set an objective such as poisson, or 'task: regression'."
        )
    return Rows(
        target,
        table.lengths,
        weight,
        block.values if block else None,
        quantity("time", ("number", "date")),
        offset,
    )


def _is_feature(column: Column, trusted: bool, findings: Findings) -> bool:
    if np.isnan(column.values).all():
        findings.notes.append(f"Column {column.name!r} is empty and was left out.")
        return False
    if column.remark:
        findings.notes.append(column.remark)
    if not trusted and (reason := identifier_reason(column)):
        findings.notes.append(
            f"Column {column.name!r} was left out as an identifier: {reason}. "
            "List it under 'keep' to use it, or split by it with 'group'."
        )
        return False
    return True


def _some(names: list[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(names[:NAMES_SHOWN]) + more
