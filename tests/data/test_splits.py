import numpy as np
import pytest

from bench.data.spec import Split
from bench.data.splits import _stratified
from bench.data.store import holdout
from bench.errors import BenchError


def rows_of(part):
    return np.round((part.x[:, 0] + 999.75) / 100).astype(int)


def test_default_is_a_stratified_shuffled_sixth(read, frame):
    _, train, test = read(frame)
    assert sorted([*rows_of(train), *rows_of(test)]) == list(range(120))
    assert (len(test.y), test.y.sum()) == (20, 5)
    assert len(set(np.diff(np.flatnonzero(train.y)))) > 3, "classes must not repeat in a pattern"
    assert set(rows_of(read(frame, split={"seed": 1})[2])) != set(rows_of(test))


def test_classes_of_one_size_take_turns_in_their_shuffled_order():
    classes = np.arange(1000) % 10
    order = np.random.default_rng(0).permutation(1000)
    turns = np.column_stack([np.flatnonzero(classes[order] == label) for label in range(10)])
    np.testing.assert_array_equal(_stratified(order, classes), order[np.sort(turns).ravel()])


def test_only_the_default_test_size_is_capped():
    assert (Split().test_rows(3_000_000), Split(test=0.2).test_rows(3_000_000)) == (100_000, 600_000)


def test_a_cap_keeps_the_test_rows_and_the_class_shares(read, frame):
    _, train, test = read(frame, rows=40)
    assert (len(train.y), train.y.sum()) == (40, 10)
    np.testing.assert_array_equal(test.x, read(frame)[2].x)


def test_a_class_with_one_row_trains(read, frame):
    frame.loc[0, "label"] = "rare"
    prepared, train, _ = read(frame, split={"test": 0.6})
    assert set(train.y) == {0, 1, 2} and "no row in the test set: 'rare'" in prepared.notes[0]


def test_by_time_nothing_trains_on_the_future(read, frame):
    _, train, test = read(frame, split={"time": "day", "test": 30})
    fit, validation = holdout(train, 0.25)
    days = [frame.day[rows_of(part)] for part in (fit, validation, test)]
    assert days[0].max() < days[1].min() and days[1].max() < days[2].min()
    _, recent, _ = read(frame, split={"time": "day", "test": 30}, rows=40)
    assert 30 < len(recent.y) <= 40 and frame.day[rows_of(recent)].max() == days[1].max()


def test_by_group_no_group_is_on_two_sides(read, frame):
    frame["user"] = 2**60 + np.arange(120) % 24  # neighbours that float64 cannot tell apart
    prepared, train, test = read(frame, split={"group": "user"})
    users = [set(frame.user[rows_of(part)]) for part in (*holdout(train, 0.25), test)]
    assert [len(group) for group in users] == [15, 5, 4] and len(set.union(*users)) == 24
    assert prepared.features == 3 and train.group is None


def test_last_rows(read, frame):
    assert sorted(rows_of(read(frame, split={"last": 30})[2])) == list(range(90, 120))


def test_a_second_file_shares_the_category_codes(read, frame, tmp_path):
    later = frame[80:].assign(city="Zürich")
    later[later.columns[::-1]].rename(columns=str.upper).to_csv(tmp_path / "test.csv", index=False)
    _, train, test = read(frame[:80], path="train.parquet", split={"file": "test.csv"})
    assert (len(train.y), set(test.x[:, 1])) == (80, {2})
    np.testing.assert_array_equal(test.x[:, 2], (frame.day[rows_of(test)] - frame.day.min()).dt.days)
    later.drop(columns="city").to_csv(tmp_path / "test.csv", index=False)
    with pytest.raises(BenchError, match=r"test\.csv has no column 'city'"):
        read(path="train.parquet", split={"file": "test.csv"})


def test_scattered_queries_are_gathered(read, frame):
    frame = frame.assign(label=np.arange(120) % 5, search=np.arange(120) % 12)
    prepared, train, test = read(frame, query="search")
    assert prepared.task == "ranking"
    for part in (*holdout(train, 0.2), test):
        assert set(part.group) == {10}
        assert np.ptp(rows_of(part).reshape(-1, 10) % 12, axis=1).max() == 0


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ({"test": 500}, "would take all"),
        ({"last": 500}, "none are left"),
        ({"last": 1}, "test set would hold a single class"),
        ({"time": "city"}, "must hold numbers or dates"),
        ({"time": "gappy"}, "empty in some rows"),
        ({"group": "constant"}, "same in all"),
    ],
)
def test_impossible_splits(read, frame, split, message):
    with pytest.raises(BenchError, match=message):
        read(frame.assign(constant=1, gappy=[None, 1] * 60), split=split)
