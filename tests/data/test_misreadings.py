"""Files that can be read wrongly without any error from a parser."""

import unicodedata

import numpy as np
import pandas as pd
import pytest

from bench.errors import BenchError

ROWS = np.arange(120)


@pytest.mark.parametrize(
    ("train", "test", "spec", "message"),
    [
        (["<=50K", ">50K"], ["<=50K.", ">50K."], {}, "both '<=50K' and '<=50K.'"),
        (["<=50K", ">50K"], ["<=50K.", ">50K."], {"positive": ">50K"}, "both '<=50K' and '<=50K.'"),
        (["no", "yes"], ["N", "Y"], {}, r"no training row has: \['N', 'Y'\] against \['no', 'yes'\]"),
        ([0, 1], [-1, 1], {}, r"no training row has: \['-1'\]"),
    ],
)
def test_classes_that_only_the_test_file_has(read, frame, tmp_path, train, test, spec, message):
    frame.assign(label=test * 60).to_csv(tmp_path / "test.csv", index=False)
    with pytest.raises(BenchError, match=message):
        read(frame.assign(label=train * 60), split={"file": "test.csv"}, **spec)


def test_classes_that_only_the_last_rows_have(read, frame):
    with pytest.raises(BenchError, match="no training row has"):
        read(frame.assign(label=["no", "yes"] * 50 + ["N", "Y"] * 10), split={"last": 20})


@pytest.mark.parametrize("header", ["a,b,label", "\ufeffa,b,label", '"A", B,Label', "label,b,a"])
def test_a_repeated_header(read, header):
    rows = "x,u,0\ny,v,1\n" * 10
    with pytest.raises(BenchError, match="data row 21 repeats the header"):
        read(f"a,b,label\n{rows}{header}\n{rows}")


def test_a_class_may_be_called_like_its_column(read, frame):
    assert read(frame.assign(spam=["spam", "ham"] * 60), target="spam")[0].labels == ["ham", "spam"]


@pytest.mark.parametrize(("first", "last"), [(1950, 1999), (1935, 2006), (1995, 2024), (2020, 2075)])
@pytest.mark.parametrize(("form", "given"), [("%m/%d/%y", False), ("%d-%b-%y", False), ("%y/%m/%d", True)])
def test_two_digit_years_stay_together(read, frame, first, last, form, given):
    frame["day"] = pd.date_range(f"{first}-01-01", f"{last}-12-31", 120).normalize()
    _, train, _ = read(frame.to_csv(index=False, date_format=form), date_format=form if given else None)
    np.testing.assert_array_equal(train.x, read(frame)[1].x)


def test_two_digit_years_all_round_the_century(read, frame):
    frame["day"] = pd.date_range("1925-01-01", "2021-12-31", 120)
    with pytest.raises(BenchError, match="could lie in either century"):
        read(frame.to_csv(index=False, date_format="%m/%d/%y"))


@pytest.mark.parametrize(
    "respell",
    [
        str.lower,
        str.upper,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.encode().decode("cp1252"),
        lambda text: text.replace(" ", "  "),
    ],
)
def test_spellings_of_a_category_are_one_category(read, frame, respell):
    varied = frame.assign(city=frame.city.where(ROWS % 3 > 0, frame.city.map(respell)))
    prepared, train, _ = read(varied, categories="onehot")
    clean, expected, _ = read(frame, categories="onehot")
    assert prepared.columns == clean.columns and "were taken for one category" in prepared.notes[0]
    np.testing.assert_array_equal(train.x, expected.x)
    assert read(varied, categories="onehot", keep="city")[0].features > clean.features
    with pytest.raises(BenchError, match="The target 'city' has both"):
        read(varied, target="city", task="multiclass")


def test_case_may_be_the_meaning_of_a_short_code(read, frame):
    frame["gene"] = ["AA", "Aa", "aa"] * 40
    with pytest.raises(BenchError, match=r"both 'AA' and 'Aa'.*'keep'"):
        read(frame)
    assert set(read(frame, keep="gene")[1].x[:, 3]) == {0, 1, 2}


def test_spellings_of_a_group_stay_on_one_side(read, frame):
    frame["user"] = [f"{'uU'[row % 2]}ser{row // 10}" for row in ROWS]
    _, train, _ = read(frame, split={"group": "user"})
    assert set(train.blocks) == {10}
