import gzip
import io
import tarfile

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_svmlight_file
from sklearn.metrics import roc_auc_score

from bench.data import recipes, signal_sim
from bench.data.cards import find_card, list_cards
from bench.errors import BenchError


def test_every_download_has_a_checksum():
    downloads = [file for card in list_cards() for file in card.files if file.url]
    assert downloads and all(file.checksum and file.url.startswith("https://") for file in downloads)
    assert len(find_card("higgs").columns) == 29


def test_cards_that_cannot_be_had_say_why(read):
    with pytest.raises(BenchError, match="Did you mean 'flights'"):
        read(card="flight")
    with pytest.raises(BenchError, match=r"no download.*airline3m\.parquet"):
        read(card="airline3m")


def test_flights_knows_nothing_from_after_departure(read, own_cache):
    prepared, train, _ = read(card="flights")
    card = find_card("flights")
    assert (prepared.train_rows, prepared.features) == (card.train_rows, card.features)
    assert train.y.mean() == pytest.approx(0.245, abs=0.001)
    table = pd.read_parquet(next(own_cache.rglob("flights.parquet")))
    assert not {"dep_time", "dep_delay", "arr_time", "arr_delay", "air_time"} & set(table)
    # The first flight was due to leave Newark at 5:15. It was 39.92 F in the 4 o'clock hour, 39.02 F after 5.
    assert (table.sched_dep_time[0], table.temp[0]) == (515, np.float32(39.92))


def test_fashion_mnist_recipe(tmp_path):
    contents = [bytes(16) + bytes([1] * 784 + [2] * 784), bytes(16) + bytes([3] * 784)]
    contents += [bytes(8) + bytes([7, 8]), bytes(8) + bytes([9])]
    paths = [tmp_path / file.name for file in find_card("fashion_mnist").files]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(gzip.compress(content))
    table = pd.read_parquet(recipes.fashion_mnist(paths, tmp_path))
    assert table[["p0", "p783", "label"]].to_numpy().tolist() == [[1, 1, 7], [2, 2, 8], [3, 3, 9]]


def test_news20_recipe_learns_words_from_training_bodies_only(tmp_path):
    with tarfile.open(tmp_path / "news.tar.gz", "w:gz") as archive:
        for part, group, word in (
            ("test", "cars", "unseen"),
            ("train", "cars", "wheel"),
            ("train", "space", "moon"),
        ):
            for number in range(3):
                message = f"Newsgroups: {group}\n\n{word}".encode()
                member = tarfile.TarInfo(f"20news-bydate-{part}/{group}/{number}")
                member.size = len(message)
                archive.addfile(member, io.BytesIO(message))
    x, y = load_svmlight_file(recipes.news20([tmp_path / "news.tar.gz"], tmp_path), zero_based=True)
    assert x.toarray().tolist() == [[0, 1]] * 3 + [[1, 0]] * 3 + [[0, 0]] * 3
    assert y.tolist() == [0, 0, 0, 1, 1, 1, 0, 0, 0]


def test_higgs_sim_is_seeded_noisy_and_rewards_rows(read):
    prepared, train, test = read(card="higgs-sim", rows=30_000)
    _, small, small_test = read(card="higgs-sim", rows=3000)
    assert prepared.simulated and train.x.shape == (30_000, 28) and np.isfinite(train.x).all()
    np.testing.assert_array_equal(small.x, train.x[:3000])
    np.testing.assert_array_equal(small_test.x, test.x[:600])
    assert not np.isin(test.x[:, 27], train.x[:, 27]).all()

    def auc(part):
        settings = {"objective": "binary", "verbose": -1, "num_threads": 1, "max_bin": 63}
        return roc_auc_score(test.y, lgb.train(settings, lgb.Dataset(part.x, part.y), 40).predict(test.x))

    assert 0.65 < auc(small) + 0.01 < auc(train) < 0.85


def test_ranking_sim_has_queries_of_100_and_four_grades(read):
    prepared, train, test = read(card="ranking-sim", rows=4800, split={"test": 0.2})
    assert prepared.simulated and (list(train.group), list(test.group)) == ([100] * 48, [100] * 12)
    assert np.bincount(train.y.astype(int)) / 4800 == pytest.approx([0.49, 0.34, 0.14, 0.03], abs=0.02)
    np.testing.assert_array_equal(train.x, read(card="higgs-sim", rows=4800)[1].x)


def test_clicks_sim_teaches_what_holds_for_its_test_rows(read):
    prepared, train, test = read(card="clicks-sim", rows=20_000)
    assert prepared.simulated and train.x.shape == (20_000, 65_536) and train.x.has_canonical_format
    assert set(train.x.sum(axis=1).A1) == {24} and (train.x[:100] != test.x[:100]).nnz
    effects = train.x.T @ (train.y - train.y.mean()) / (train.x.sum(axis=0).A1 + 20)
    assert 0.6 < roc_auc_score(test.y, test.x @ effects) < 0.9


def test_wide_sim_has_the_same_few_useful_columns_in_both_parts(read):
    _, train, test = read(card="wide-sim", rows=6000, split={"test": 6000})
    pulls = [np.abs((part.y - part.y.mean()) @ part.x) / 6000 for part in (train, test)]
    strong = pulls[0] > 0.03  # 4.6 standard errors
    assert train.x.shape == (6000, 500) and 5 < strong.sum() <= 50 and np.median(pulls[1][strong]) > 0.03


def test_duplicates_sim_repeats_its_rows_with_their_labels(read):
    _, train, test = read(card="duplicates-sim", rows=20_000)
    rows = np.vstack([np.column_stack([part.x, part.y]) for part in (train, test)])
    assert len(np.unique(rows, axis=0)) == len(np.unique(rows[:, :-1], axis=0)) < len(rows) / 2
    assert 0.1 < train.y.mean() < 0.9


def test_categories_sim_declares_its_categories_when_asked(read):
    prepared, train, test = read(card="categories-sim", rows=100_000, categories="native")
    assert prepared.categorical == [0, 1] and read(card="categories-sim", rows=100)[0].categorical == []
    for column in prepared.categorical:
        codes = train.x[:, column].astype(int)
        rates = np.bincount(codes, train.y) / np.bincount(codes)
        assert len(rates) == 5000 and roc_auc_score(test.y, rates[test.x[:, column].astype(int)]) > 0.55
    with pytest.raises(BenchError, match="does not take 'categories: onehot'"):
        read(card="categories-sim", categories="onehot")


def test_signal_sim_has_a_label_of_every_kind(read):
    y = {}
    for target, (task, _) in signal_sim.TARGETS.items():
        prepared, train, _ = read(card="signal-sim", target=target, rows=30_000)
        assert prepared.task == task and prepared.classes in (0, len(set(train.y)))
        assert np.corrcoef(train.x[:, 0], train.y)[0, 1] > 0.02
        y[target] = train.y
    assert y["amount"].min() > 0 and y["claims"].min() == 0 and set(y["share"]) == {0, 0.25, 0.5, 0.75, 1}
    assert y["rare_event"].mean() == pytest.approx(0.001, rel=0.5) and (y["sparse_counts"] == 0).mean() > 0.85
    with pytest.raises(BenchError, match="Did you mean 'count'"):
        read(card="signal-sim", target="counts")


@pytest.mark.parametrize("spec", [{"drop": "m_bb"}, {"task": "regression"}, {"split": {"time": "m_bb"}}])
def test_higgs_sim_refuses_what_it_would_ignore(read, spec):
    with pytest.raises(BenchError, match="does not take"):
        read(card="higgs-sim", **spec)
