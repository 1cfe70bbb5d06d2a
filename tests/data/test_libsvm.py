import gzip

import numpy as np
import pytest

from bench.data import libsvm
from bench.data.store import holdout
from bench.errors import BenchError


def lines(rows, qid=False):
    return "".join(f"{i % 3} {f'qid:{i // 5} ' * qid}0:{i + 1} {1 + i % 4}:0.5\n" for i in rows)


def test_rows_stay_sparse_and_whole_across_chunks(read, monkeypatch):
    monkeypatch.setattr(libsvm, "CHUNK_LINES", 7)
    monkeypatch.setattr(libsvm, "CHUNK_CELLS", 16)
    text = "\ufeff# made by a test\n" + lines(range(60)).replace("\n", "\r\n")
    prepared, train, test = read(gzip.compress(text.encode()), path="data.svm.gz")
    assert (prepared.sparse, prepared.task, prepared.features) == (True, "multiclass", 5)
    for part in (*holdout(train, 0.2), test):
        assert part.x.format == "csr" and part.x.dtype == np.float32
        x = part.x.toarray()
        rows = x[:, 0].astype(int) - 1
        np.testing.assert_array_equal(x[:, 1:], np.eye(4)[rows % 4] / 2)
        np.testing.assert_array_equal(part.y, rows % 3)


def test_two_files_may_number_their_queries_alike(read, tmp_path):
    (tmp_path / "test.svm").write_text(lines(range(10), qid=True) + "1 qid:9 40:1\n")
    prepared, train, test = read(lines(range(30), qid=True), path="train.svm", split={"file": "test.svm"})
    assert (prepared.task, list(train.group), sorted(test.group)) == ("ranking", [5] * 6, [1, 5, 5])
    assert train.x.shape[1] == test.x.shape[1] == 41


def test_close_values_stay_apart(read):
    _, train, _ = read("".join(f"{i % 2} 0:{10**9 + i}\n" for i in range(30)), path="data.svm")
    assert len(set(train.x.data)) == 25


@pytest.mark.parametrize(
    ("extra", "spec", "message"),
    [
        ("1 2:x\n1 2:1\n", {}, "line 31, is not valid"),
        ("1 99999999:1\n", {}, "past the limit"),
        ("1 qid:1 2:1\n", {}, "Only 1 of 31 rows have a qid"),
        ("", {"weight": "w"}, "no named columns"),
    ],
)
def test_bad_libsvm(read, monkeypatch, extra, spec, message):
    monkeypatch.setattr(libsvm, "CHUNK_LINES", 7)
    with pytest.raises(BenchError, match=message):
        read(lines(range(30)) + extra, path="data.txt", format="libsvm", **spec)
