import bz2
import gzip
import lzma
import re

import numpy as np
import pytest

from bench.data import delimited
from bench.errors import BenchError


def european(frame):
    amounts = [f"{value:,.2f}".translate(str.maketrans(",.", ".,")) for value in frame.amount]
    return frame.assign(amount=amounts).to_csv(index=False, sep=";", date_format="%d.%m.%Y")


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


SAVED_AS = {
    "tabs": lambda f: csv(f, sep="\t"),
    "pipes": lambda f: csv(f, sep="|"),
    "european": european,
    "decimal commas in quotes": lambda f: csv(f, decimal=","),
    "dollars": lambda f: csv(f.assign(amount=[f"${v:,.2f}" for v in f.amount])),
    "rupees": lambda f: csv(f.assign(amount=[f"\N{INDIAN RUPEE SIGN}{v:.2f}" for v in f.amount])),
    "american dates": lambda f: csv(f, date_format="%m/%d/%Y"),
    "excel": lambda f: "\ufeff" + csv(f[["label", "amount", "city", "day"]], lineterminator="\r\n"),
    "title": lambda f: "Report on label, 2024\n\n" + csv(f),
    "padded title": lambda f: "\ufefflabel,,,\r\n,,,\r\n" + csv(f, lineterminator="\r\n"),
    "empty rows": lambda f: csv(f).replace("\n", "\n\n  \n,,,\n", 3),
    "loud header": lambda f: csv(f.rename(columns=lambda name: f" {name.upper()} ")),
    "spaces": lambda f: csv(f).replace(",", ", "),
    "utf-16": lambda f: csv(f, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16, big-endian": lambda f: ("\ufeff" + csv(f)).encode("utf-16-be"),
    "index": lambda f: f.to_csv(),
}


def assert_same(first, second):
    for one, other in zip(first[1:], second[1:], strict=True):
        np.testing.assert_array_equal(one.x, other.x)
        np.testing.assert_array_equal(one.y, other.y)


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them_match_the_parquet_file(read, frame, save):
    assert_same(read(frame, path="clean.parquet"), read(save(frame)))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip"])
def test_compressed(read, frame, suffix):
    assert_same(read(frame), read(frame, path=f"data.csv.{suffix}"))


@pytest.mark.parametrize("head", [2000, 2**20])
def test_other_encodings_are_asked_for(read, frame, monkeypatch, head):
    monkeypatch.setattr(delimited, "HEAD_CHARACTERS", head)
    text = (
        csv(frame.replace("Zürich", "Bern")) + "1.5,Oslo,2024-01-05,no\n" * 500 + "2.5,Zürich,2024-01-05,no\n"
    )
    with pytest.raises(BenchError, match="set 'encoding'"):
        read(text.encode("cp1252"))
    assert_same(read(text), read(text.encode("cp1252"), encoding="cp1252"))


def test_a_header_may_quote_delimiters_and_line_ends(read, frame):
    renamed = frame.rename(columns={"amount": "amount,\nnet", "label": 'Churn, "hard"'})
    assert_same(read(frame), read('"A title,\non two lines"\n' + csv(renamed), target='churn, "hard"'))


@pytest.mark.parametrize("options", [{}, {"doublequote": False, "escapechar": "\\", "quoting": 2}])
@pytest.mark.parametrize("text", ['a "b", c', '12"', "C:\\a,b"])
def test_quotes_within_quotes(read, frame, options, text):
    prepared, _, _ = read(csv(frame.replace("Oslo", text).replace("Zürich", '"Z"'), **options), sparse=True)
    assert f"city={text}" in prepared.columns


def test_the_index_of_a_sampled_table_cannot_leak_the_label(read, frame):
    sampled = frame.sort_values("label", ignore_index=True).sample(frac=0.3, random_state=0)
    prepared, _, _ = read(sampled.to_csv())
    assert prepared.columns == ["amount", "city", "day"]
    assert "'Unnamed: 0' was left out as an identifier" in prepared.notes[0]
    saved_twice = sampled.reset_index(names="Unnamed: 0").sample(frac=1, random_state=0)
    assert read(saved_twice.to_csv())[0].columns == prepared.columns


def test_an_index_that_restarts_in_the_test_file_is_no_feature(read, frame, tmp_path):
    frame[60:].reset_index(drop=True).to_csv(tmp_path / "test.csv")
    assert read(frame[:60].to_csv(), split={"file": "test.csv"})[0].columns == ["amount", "city", "day"]


def test_no_header(read, frame):
    with pytest.raises(BenchError, match="header: false"):
        read(csv(frame, header=False))
    assert_same(read(frame), read(csv(frame, header=False), header=False, target="column4"))


@pytest.mark.parametrize("name", ["a*.csv", "a[1].csv", 'it\'s "a".csv', "a?.parquet"])
def test_paths_are_literal(read, frame, tmp_path, monkeypatch, name):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "c[a]che's"))
    for decoy in ("a1.csv", "a1.parquet"):
        read(frame[:60], path=decoy)
    prepared, _, _ = read(frame, path=name)
    assert prepared.train_rows + prepared.test_rows == 120


def test_a_surprise_beyond_the_sniffed_head_is_still_seen(read, frame, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_CHARACTERS", 2000)
    _, train, test = read(csv(frame) + "none,Oslo,2024-01-05,no\n")
    assert np.isnan(np.r_[train.x[:, 0], test.x[:, 0]]).sum() == 1
    with pytest.raises(BenchError, match="data row 121 has 'lots'"):
        read(csv(frame) + "lots,Oslo,2024-01-05,no\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,label\n", "no rows"),
        ("a,label", "no rows"),
        ("label\n1\n0\n", "only one column"),
        ("a,a,label\n1,2,0\n", "2 columns called 'a'"),
        ("a,lable\n1,0\n", "Did you mean 'lable'?"),
        ("a,b,label\n1,2,0\n1,2\n3,4,1\n", "row 3 has 2 fields where 3 were expected"),
        ('a,label,b\n1,0,"x\n2,1,y\n3,0,z\n', "the quote before 'x' is never closed"),
        ("a;label\n1.234;0\n999;1\n", "the point in '1.234' may mark decimals or thousands"),
        ("a,label\n" + '"1,234",0\n999,1\n' * 9, "the comma in '1,234' may mark decimals or thousands"),
        ("a,label\n" + "01/02/2024,0\n03/02/2024,1\n" * 9, "day first or month first"),
        ("a,label\n" + "1,0\n2,1\n" * 9 + "Total,9\n", "row of totals"),
        (",".join(["label", *map(str, range(10_000))]) + "\n", "the limit is 10,000"),
    ],
    ids=lambda value: value[:20],
)
def test_the_message_names_the_cause(read, content, message):
    with pytest.raises(BenchError, match=re.escape(message)):
        read(content)


@pytest.mark.parametrize(
    ("options", "first", "second", "gap"),
    [
        ({"decimal": "."}, '"1,250"', "2", 1248),
        ({"decimal": ","}, '"1,250"', "2", 0.75),
        ({"date_format": "%d/%m/%Y"}, "01/02/2024", "03/02/2024", 2),
        ({"date_format": "%m/%d/%Y"}, "01/02/2024", "03/02/2024", 60),
    ],
)
def test_an_option_settles_an_ambiguity(read, options, first, second, gap):
    _, train, _ = read("a,label\n" + f"{first},0\n{second},1\n" * 9, **options)
    assert np.ptp(train.x) == gap


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_truncated_archive_is_refused(read, frame, suffix, module):
    with pytest.raises(BenchError, match="Could not read"):
        read(module.compress(csv(frame).encode())[:-40], path=f"data.csv.{suffix}")


def test_missing_and_foreign_files(read):
    with pytest.raises(BenchError, match="does not exist"):
        read(path="nowhere.csv")
    with pytest.raises(BenchError, match="Save the table as CSV"):
        read(b"PK", path="book.ods")
    with pytest.raises(BenchError, match="Could not read"):
        read(b"PK", path="book.xlsx")
    with pytest.raises(BenchError, match="Could not read"):
        read(b"a,label\n", path="data.parquet")
