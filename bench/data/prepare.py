"""From a data set entry to a cache entry, saying what was understood."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from bench.data import cache
from bench.data.cards import Card, find_card, locate
from bench.data.download import Unavailable
from bench.data.outcome import Findings, Shape
from bench.data.spec import DataSpec
from bench.data.store import Prepared
from bench.errors import BenchError

# Part of every fingerprint. Raise it with any change that makes the same input give other arrays.
REVISION = 5

Builder = Callable[[Path, Path, Findings], Shape]  # (folder, scratch, findings)


def prepare(spec: DataSpec, base_dir: Path, console: Console) -> Prepared:
    """Read, split and cache a data set. Relative paths in `spec` start at `base_dir`."""
    if spec.card is None:
        spec = spec.model_copy(
            update={"categories": spec.categories or ("onehot" if spec.sparse else "native")}
        )
        paths = [_existing(base_dir, spec.path), *_test_file(spec, base_dir)]
        return _cached(spec, paths, partial(_from_files, paths, spec), None, console)

    card = find_card(spec.card)
    stand_in = find_card(spec.stand_in) if spec.stand_in else None
    try:
        return _from_card(card, spec, base_dir, console)
    except Unavailable as error:
        if stand_in is None:
            raise
        kind = "simulated data" if stand_in.simulated else "another data set"
        note = f"{card.name} could not be had, so these results are for {stand_in.name}, {kind}. {error}"
    console.print(
        Panel(Text(note), title=f"Using {stand_in.name} instead of {card.name}", style="bold yellow")
    )
    name = f"{stand_in.name} ({spec.name})" if spec.name not in (None, card.name) else stand_in.name
    rows = spec.rows or (card.train_rows if stand_in.simulated else None)
    spec = spec.model_copy(update={"card": stand_in.name, "name": name, "rows": rows})
    prepared = _from_card(stand_in, spec, base_dir, console)
    return prepared.model_copy(update={"stand_in_for": card.name, "notes": [note, *prepared.notes]})


def _from_card(card: Card, spec: DataSpec, base_dir: Path, console: Console) -> Prepared:
    split = spec.split or card.split
    if not (split.time or split.group or split.file or split.last or split.test):
        split = card.split.model_copy(update={"seed": split.seed, "stratify": split.stratify})
    task = spec.task or ("binary" if spec.positive is not None else None if spec.target else card.task)
    categories = spec.categories or ("onehot" if spec.sparse else "codes")
    spec = spec.model_copy(update={"split": split, "task": task, "categories": categories})
    if card.simulated:
        spec = spec.model_copy(update={"rows": spec.rows or card.train_rows})
        return _cached(spec, [], partial(_simulated, card, spec), card, console)

    located, test_file = locate(card, console), _test_file(spec, base_dir)
    if located.published:
        spec = spec.model_copy(update={"target": spec.target or card.target})

    def build(folder: Path, scratch: Path, findings: Findings) -> Shape:
        table = _converted(card, located.paths) if located.published else located.paths[0]
        shape = _from_files([table, *test_file], spec, folder, scratch, findings)
        if not located.published:
            findings.notes.append("The data is a local copy, not checked against the publisher's checksum.")
        return shape

    return _cached(spec, located.paths + test_file, build, card, console)


def _converted(card: Card, paths: list[Path]) -> Path:
    """The table is cached as well, so that another size or split of HIGGS need not parse 8 GB of text."""
    from bench.data.recipes import convert

    key = cache.key_of(REVISION, card.name, [cache.digest(path) for path in paths])
    return next(cache.entry("tables", key, partial(convert, card, paths)).glob(f"{card.name}.*"))


def _from_files(paths: list[Path], spec: DataSpec, folder: Path, scratch: Path, findings: Findings) -> Shape:
    # The readers take a second to import, which a run from the cache does not need.
    from bench.data.dense import build_dense
    from bench.data.files import format_of
    from bench.data.libsvm import build_sparse

    sparse = any(format_of(path, spec) == "libsvm" for path in paths)
    return (build_sparse if sparse else build_dense)(paths, spec, folder, scratch, findings)


def _simulated(card: Card, spec: DataSpec, folder: Path, _scratch: Path, findings: Findings) -> Shape:
    from bench.data.simulations import build_simulated

    return build_simulated(card, spec, folder, findings)


def _cached(
    spec: DataSpec, sources: list[Path], build: Builder, card: Card | None, console: Console
) -> Prepared:
    def build_and_describe(folder: Path, scratch: Path) -> None:
        findings = Findings()
        with console.status(Text(f"Preparing {spec.title}")):
            shape = build(folder, scratch, findings)
        if stamps != [cache.stamp(path) for path in sources]:
            raise BenchError(f"{sources[0]} changed while it was being read. Run the command again.")
        (folder / "entry.json").write_text(json.dumps(asdict(shape) | asdict(findings)))

    # A subclass's fields, and where a file lies or what it is called in results, do not change the arrays.
    fields = set(DataSpec.model_fields) - {"name", "path", "stand_in"}
    settings = spec.model_dump(mode="json", include=fields, exclude={"split": {"file"}})
    stamps = [cache.stamp(path) for path in sources]
    contents = [(path.suffixes[-2:], cache.digest(path)) for path in sources]
    fingerprint = cache.key_of(REVISION, settings, contents)
    directory = cache.entry("prepared", fingerprint, build_and_describe)
    facts = json.loads((directory / "entry.json").read_text())
    lines = facts.pop("lines")
    if card:
        notes = [*card.notes, *facts["notes"]]
        facts |= {"simulated": card.simulated, "credit": card.attribution, "notes": notes}
    prepared = Prepared(name=spec.title, directory=directory, fingerprint=fingerprint, **facts)
    _describe(prepared, lines, console)
    return prepared


def _describe(prepared: Prepared, lines: list[str], console: Console) -> None:
    def show(text: str, style: str) -> None:
        # Column names may carry terminal escapes.
        console.print(Text("".join(c if c.isprintable() else " " for c in text), style=style), soft_wrap=True)

    name = prepared.name + (" (simulated)" if prepared.simulated else "")
    sizes = f"{prepared.train_rows:,} training and {prepared.test_rows:,} test rows"
    show(f"{name}: {sizes}, {prepared.features:,} features", "bold")
    for line in lines:
        show(f"  {line}", "")
    for note in prepared.notes:
        show(f"  note: {note}", "yellow")


def _test_file(spec: DataSpec, base_dir: Path) -> list[Path]:
    return [_existing(base_dir, spec.split.file)] if spec.split and spec.split.file else []


def _existing(base_dir: Path, path: Path | None) -> Path:
    assert path is not None
    path = (base_dir / (path.expanduser() if path.parts[:1] == ("~",) else path)).absolute()
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise BenchError(f"{path} {problem}.")
    return path
