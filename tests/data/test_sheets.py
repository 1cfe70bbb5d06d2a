import numpy as np
import pandas as pd
import pytest

from bench.errors import BenchError


@pytest.fixture
def book(tmp_path):
    def book(startrow=0, startcol=0, **sheets):
        with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
            for name, frame in sheets.items():
                frame.to_excel(writer, sheet_name=name, index=False, startrow=startrow, startcol=startcol)
        return "book.xlsx"

    return book


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_sheet_gives_what_the_typed_table_gives(read, frame, book, decimal):
    frame = frame.assign(rate=np.tile([1.234, np.nan, 1e-9], 40), at=frame.day + pd.Timedelta(hours=6))
    frame[2024] = np.arange(120) % 3
    path = book(2, 1, notes=pd.DataFrame({"About": ["label"]}), data=frame)
    prepared, train, _ = read(path=path, decimal=decimal)
    clean, expected, _ = read(frame.rename(columns=str), path="clean.parquet")
    assert (prepared.columns, prepared.categorical, prepared.notes) == (clean.columns, [1], [])
    np.testing.assert_array_equal(train.x, expected.x)
    np.testing.assert_array_equal(train.y, expected.y)


def test_one_of_several_tables_has_to_be_named(read, frame, book):
    path = book(north=frame, south=frame[:60])
    with pytest.raises(BenchError, match=r"'north', 'south'.*Set 'sheet'"):
        read(path=path)
    assert read(path=path, sheet="south")[0].train_rows == 50
    with pytest.raises(BenchError, match="Did you mean 'south'"):
        read(path=path, sheet="sout")
    with pytest.raises(BenchError, match="Did you mean 'label'"):
        read(path=path, target="lable")
