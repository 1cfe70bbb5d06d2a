import numpy as np
import pandas as pd
import pytest

from bench.data import features
from bench.data.store import holdout
from bench.errors import BenchError

ROWS = np.arange(120)
SHUFFLED = np.random.default_rng(1).permutation(120)


def test_rows_keep_their_values_label_and_weight(read, frame, console):
    frame["w"] = ROWS % 7 + 0.5
    frame.loc[::9, "city"] = None
    prepared, train, test = read(frame, weight="W")
    assert (prepared.task, prepared.classes, prepared.categorical) == ("binary", 2, [1])
    for part in (train, test):
        rows = frame.set_index("amount").loc[part.x[:, 0].astype(float)]
        assert part.x.dtype == np.float32 and part.x.flags.c_contiguous
        np.testing.assert_array_equal(part.x[:, 1], rows.city.map({"New York": 0, "Oslo": 1, "Zürich": 2}))
        np.testing.assert_array_equal(part.x[:, 2], (rows.day - frame.day.min()).dt.days)
        np.testing.assert_array_equal(part.y, rows.label == "yes")
        np.testing.assert_array_equal(part.weight, rows.w)
    assert "'yes' is positive" in console.file.getvalue()


def test_codes_and_one_hot_agree(read, frame):
    prepared, codes, _ = read(frame, categories="codes", drop=["day"])
    wide, onehot, _ = read(frame, categories="onehot", drop=["day"])
    assert prepared.categorical == []
    assert wide.columns == ["amount", "city=New York", "city=Oslo", "city=Zürich"]
    np.testing.assert_array_equal(onehot.x[:, 1:], np.eye(3)[codes.x[:, 1].astype(int)])


def test_a_sparse_table_stores_all_but_its_zeros(read, frame, monkeypatch):
    monkeypatch.setattr(features, "CHUNK_CELLS", 50)
    frame.loc[::9, "city"] = None
    frame["z"] = np.tile([0, np.nan, 2], 40)
    prepared, *parts = read(frame, sparse=True)
    assert prepared.sparse and prepared.features == 6
    for part, dense in zip(parts, read(frame, categories="onehot")[1:], strict=True):
        np.testing.assert_array_equal(part.x.toarray(), dense.x)
        assert part.x.nnz == np.count_nonzero(dense.x) and part.x.dtype == np.float32
        cities = frame.set_index("amount").city[dense.x[:, 0].astype(float)]
        np.testing.assert_array_equal(dense.x[:, 1:4].sum(axis=1), cities.notna())


def test_only_the_commonest_classes(read, frame):
    prepared, train, test = read(frame.assign(label=np.repeat([0, 1, 2, 3], [40, 5, 25, 50])), top_classes=3)
    assert prepared.labels == ["0", "2", "3"] and "3 commonest of the 4 classes" in prepared.notes[0]
    assert list(np.bincount(np.r_[train.y, test.y].astype(int))) == [40, 25, 50]


def test_float64_only_where_float32_would_merge_values(read, frame):
    assert read(frame.assign(z=SHUFFLED / 10))[1].x.dtype == np.float32
    _, train, _ = read(frame.assign(z=1e9 + SHUFFLED / 10))
    assert len(np.unique(train.x[:, 3])) == len(train.y)


def test_markers_and_infinities(read, frame):
    prepared, train, _ = read(frame.assign(z=np.tile([-999, np.inf, 1], 40)), missing=[-999])
    np.testing.assert_array_equal(np.unique(train.x[:, 3]), [1, np.finfo(np.float32).max, np.nan])
    assert "capped" in prepared.notes[0]


@pytest.mark.parametrize("values", [["lots", *SHUFFLED[1:] / 2], [f"{value / 2} kg" for value in SHUFFLED]])
def test_numbers_with_words_among_them_are_refused(read, frame, values):
    with pytest.raises(BenchError, match="'z' holds numbers, but data row"):
        read(frame.assign(z=values))
    assert read(frame.assign(z=values), categorical="z")[0].categorical == [1, 3]


@pytest.mark.parametrize("form", ["USD {}.50", "R$ {},50", "CHF {}", "US${}"])
def test_amounts_behind_a_currency_are_refused(read, frame, form):
    with pytest.raises(BenchError, match="'z' holds numbers, but data row"):
        read(frame.assign(z=[form.format(value % 15) for value in SHUFFLED]))


@pytest.mark.parametrize(("form", "distinct"), [("USD {}", 3), ("Rs. {}", 15)])
def test_what_may_be_amounts_is_noted(read, frame, form, distinct):
    prepared, _, _ = read(frame.assign(z=[form.format(value % distinct) for value in SHUFFLED]))
    assert "'z' is read as text although it has numbers" in prepared.notes[0]


@pytest.mark.parametrize("path", ["data.csv", "data.parquet"])
def test_a_label_that_reads_like_a_missing_value_is_asked_about(read, frame, path):
    frame = frame.assign(label=np.tile(["NA", "EU", "APAC"], 40), z=np.tile(["NA", "1.5"], 60))
    with pytest.raises(BenchError, match="'NA' may be a class"):
        read(frame, path=path)
    kept, train, _ = read(frame, path=path, not_missing="NA")
    assert (kept.classes, kept.train_rows + kept.test_rows, kept.categorical) == (3, 120, [1])
    assert np.isnan(train.x[:, 3]).any()  # among numbers it still marks a gap
    dropped, _, _ = read(frame, path=path, missing="NA")
    assert (dropped.classes, dropped.train_rows + dropped.test_rows) == (2, 80)


def test_a_few_number_like_categories_are_noted(read, frame):
    prepared, _, _ = read(frame.assign(children=np.tile(["0", "1", "2", "3+"], 30)))
    assert prepared.categorical == [1, 3] and "because of '3+'" in prepared.notes[0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("nr", ROWS * 7),
        ("nr", SHUFFLED + 5000),
        ("customerId", SHUFFLED * 997),
        ("email", [f"u{value}@example.org" for value in SHUFFLED]),
    ],
)
def test_identifiers_are_left_out_and_reported(read, frame, name, values):
    prepared, _, _ = read(frame.assign(**{name: values}))
    assert prepared.features == 3 and f"{name!r} was left out as an identifier" in prepared.notes[0]
    assert read(frame.assign(**{name: values}), keep=name)[0].features == 4


def test_ordinary_whole_numbers_are_not_identifiers(read, frame):
    prepared, _, _ = read(frame.assign(salary=SHUFFLED * 997, store_id=ROWS % 5, paid=SHUFFLED * 31))
    assert (prepared.features, prepared.notes) == (6, [])


@pytest.mark.parametrize(
    ("label", "task", "classes"),
    [(ROWS % 2 * 2 - 1, "binary", 2), (ROWS % 3 + 1, "multiclass", 3), (SHUFFLED, "regression", 0)],
)
def test_task_inference(read, frame, label, task, classes):
    prepared, train, _ = read(frame.assign(label=label))
    assert (prepared.task, prepared.classes) == (task, classes)
    assert not classes or set(train.y) == set(range(classes))


@pytest.mark.parametrize("rows", [1000, 20_000])
def test_counts_are_not_classes(read, rows):
    rng = np.random.default_rng(0)
    shares = np.array([36.5, 48.8, 6.2, 0.5, 1.6, 3.0, 3.4])  # covertype's
    counted = [rng.poisson(mean, rows) for mean in (0.1, 3, 10)]
    counted += [rng.poisson(5, rows) * (rng.random(rows) < 0.3), rng.geometric(0.5, rows)]
    labelled = [
        rng.integers(0, 10, rows),
        rng.integers(0, 30, rows),
        rng.choice(3, rows, p=[0.8, 0.15, 0.05]),
    ]
    labelled += [
        1 + rng.choice(7, rows, p=shares / 100),
        rng.choice([0, 200, 500], rows, p=[0.9, 0.09, 0.01]),
    ]
    table = pd.DataFrame({"x": rng.random(rows)})
    tasks = [read(table.assign(label=y), path="data.parquet")[0].task for y in counted + labelled]
    assert tasks == ["regression"] * 5 + ["multiclass"] * 5
    assert read(table.assign(label=counted[1]), task="multiclass")[0].classes == len(set(counted[1]))


def test_an_offset_follows_its_row_and_is_no_feature(read, frame):
    prepared, train, test = read(frame.assign(start=frame.amount / 7), offset="start")
    assert prepared.has_offset and prepared.columns == ["amount", "city", "day"]
    for part in (*holdout(train, 0.2), test):
        np.testing.assert_array_equal(part.offset, part.x[:, 0].astype(float) / 7)


def test_one_label_against_the_rest(read, frame):
    _, train, test = read(frame, target="city", positive="oslo")
    assert train.y.sum() + test.y.sum() == (frame.city == "Oslo").sum()


def test_missing_targets_are_left_out_and_reported(read, frame):
    frame.loc[:6, "label"] = None
    prepared, _, _ = read(frame)
    assert prepared.train_rows + prepared.test_rows == 113 and "target is missing: 7" in prepared.notes[0]


@pytest.mark.parametrize(
    ("columns", "spec", "message"),
    [
        ({"label": "yes"}, {}, "single class"),
        ({"label": np.tile(["yes", "Yes", "no"], 40)}, {}, "both 'Yes' and 'yes'"),
        ({"label": [f"n{row}" for row in ROWS]}, {}, "120 different values"),
        ({}, {"task": "regression"}, "must hold numbers"),
        ({}, {"target": "city", "task": "binary"}, "Set 'positive'"),
        ({}, {"positive": "yess"}, "Did you mean 'yes'"),
        ({}, {"drop": "citty"}, "Did you mean 'city'"),
        ({}, {"drop": ["amount", "city", "day"]}, "no column left"),
        ({}, {"weight": "amount"}, "not negative"),
        ({"label": ROWS % 3}, {"task": "ranking"}, "needs queries"),
        ({"z": np.where(ROWS == 4, -np.inf, 0)}, {"offset": "z"}, "empty or infinite in data row 5"),
        ({}, {"offset": "amount", "target": "city"}, "one score per row"),
        ({"z": [[1]] * 120}, {}, "trees cannot use"),
    ],
)
def test_unusable_columns(read, frame, columns, spec, message):
    with pytest.raises(BenchError, match=message):
        read(frame.assign(**columns), path="data.parquet", **spec)


def test_parquet_types(read, frame):
    typed = frame.assign(
        flag=ROWS % 2 == 0,
        count=pd.array([None, 1] * 60, dtype="Int64"),
        wait=pd.to_timedelta(ROWS % 4, unit="s"),
        moment=frame.day.dt.tz_localize("UTC"),
        date=frame.day.dt.date,
        city=frame.city.astype("category"),
    )
    prepared, train, _ = read(typed, path="data.parquet")
    assert (prepared.features, prepared.categorical) == (8, [1])
    np.testing.assert_array_equal(np.isnan(train.x[:, 4]), train.x[:, 3] == 1)
    np.testing.assert_array_equal(train.x[:, [6, 7]], train.x[:, [2, 2]])


def test_names_are_printed_as_text(read, frame, console):
    read(frame.rename(columns={"amount": "[/red]\x1b[2J"}))
    assert "[/red] [2J" in console.file.getvalue()
