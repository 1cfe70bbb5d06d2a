import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest

from bench.data.frames import as_table, frame_entry
from bench.data.store import holdout
from bench.errors import BenchError

ROWS = np.arange(120)


def test_a_frame_gives_what_its_file_gives_and_is_left_alone(read, frame):
    frame.index = ROWS[::-1] // 2
    before = frame.copy()
    entry = frame_entry(frame, weight=None)
    np.testing.assert_array_equal(read(**entry)[1].x, read(frame)[1].x)
    pd.testing.assert_frame_equal(frame, before)
    assert frame_entry(before) == entry != frame_entry(frame.assign(amount=-frame.amount))


def test_types_and_labels_of_columns(read):
    frame = pd.DataFrame(
        {
            0: ROWS + 0.5,
            1: pd.Categorical(np.tile([10, 200, None], 40)),
            ("a", 2): pd.array(np.tile([1, 2, None], 40), dtype="Int64"),
            "flag": pd.array(np.tile([True, False, None], 40), dtype="boolean"),
            "size": pd.Categorical(np.tile(["small", "large", None], 40), ["small", "large"], ordered=True),
            "mixed": [1, "b", None] * 40,
            "rare": pd.arrays.SparseArray([0, 5, np.nan] * 40),
            "month": pd.PeriodIndex(["2024-01", "2024-02", None] * 40, freq="M"),
            7: ROWS % 2,
        }
    )
    prepared, train, _ = read(**frame_entry(frame, target=7))
    assert prepared.columns[:3] == ["0", "1", "('a', 2)"] and prepared.categorical == [1, 5]
    expected = np.array([[0, 1, 1, 0, 0, 0, 0], [1, 2, 0, 1, 1, 5, 31], [np.nan] * 7])
    np.testing.assert_array_equal(train.x[:, 1:], expected[train.x[:, 0].astype(int) % 3])


def test_roles_take_values_as_well_as_labels(read, frame):
    entry = frame_entry(frame, target=frame.label, offset=frame.amount / 7, weight=ROWS + 1)
    prepared, train, _ = read(**entry)
    assert prepared.columns == ["amount", "city", "day"] and prepared.labels == ["no", "yes"]
    np.testing.assert_array_equal(train.offset, train.x[:, 0].astype(float) / 7)
    np.testing.assert_array_equal(train.weight, (train.x[:, 0] + 999.75) / 100 + 1)
    with pytest.raises(BenchError, match="there are 120 rows"):
        frame_entry(frame, offset=[1, 2])
    with pytest.raises(BenchError, match="another index"):
        frame_entry(frame, offset=frame.amount[::-1])


def test_rows_come_back_with_names_and_categories(read, frame):
    frame.loc[::9, "city"] = None
    prepared, train, test = read(frame.rename(columns={"day": "day [UTC]"}))
    for part in (*holdout(train, 0.02), test):
        table = as_table(prepared, part)
        assert list(table) == ["amount", "city", "day__UTC_"]
        assert list(table.city.cat.categories) == ["New York", "Oslo", "Zürich"]
        cities = frame.set_index("amount").city[table.amount.astype(float)]
        assert list(table.city.astype(object).fillna("")) == list(cities.fillna(""))
        assert not np.shares_memory(table.amount, part.x)
    assert lgb.Dataset(table, test.y, params={"verbose": -1}).construct().num_feature() == 3
