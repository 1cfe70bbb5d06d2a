"""Distributed adagbdt beside distributed gbdt, on simulated data and two local worker processes."""

import logging
import os
import time

import dask.array as da
import lightgbm as lgb
import numpy as np
import typer
from distributed import Client, LocalCluster, wait
from sklearn.metrics import log_loss

import adagbdt_ext
from bench.data import signal_sim


def simulate(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    x, y = map(np.concatenate, zip(*signal_sim.simulate(rows, [seed], "event"), strict=True))
    return x, y.astype(int)


def compare(client: Client, learner: str, rows: int, rounds: int) -> str:
    """A row of the table. The clock covers all of `fit`, once each worker holds its shard."""
    features: list[da.Array] = []
    labels: list[da.Array] = []
    workers = sorted(client.nthreads())
    for seed, worker in enumerate(workers):
        x, y = simulate(rows // len(workers), seed)
        for parts, values in ((features, x), (labels, y)):
            held = client.scatter(values, workers=[worker], hash=False)
            parts.append(da.from_delayed(held, values.shape, values.dtype))
    train_x, train_y = client.persist([da.concatenate(features), da.concatenate(labels)])
    wait([train_x, train_y])
    test_x, test_y = simulate(100_000, len(workers))

    def run(boosting: str) -> tuple[float, float, float]:
        model = lgb.DaskLGBMClassifier(
            boosting_type=boosting, tree_learner=learner, n_estimators=rounds, random_state=1, verbose=-1
        )
        start = time.perf_counter()
        model.fit(train_x, train_y)
        seconds = time.perf_counter() - start
        share = 1.0 if boosting == "gbdt" else np.mean(adagbdt_ext.history(model)["rows"]) / len(train_y)
        return log_loss(test_y, model.booster_.predict(test_x)), seconds, share

    (stock, stock_seconds, _), (ours, seconds, share) = run("gbdt"), run("adagbdt")
    return (
        f"| {learner} | {stock:.5g} | {ours:.5g} | {ours / stock - 1:+.2%} | {share:.0%} "
        f"| {stock_seconds:.2f} | {seconds:.2f} | {stock_seconds / seconds:.2f}x |"
    )


def main(rows: int = 2_000_000, rounds: int = 100, threads_per_worker: int = 1) -> None:
    """Print a Markdown table: default settings, equal rounds, one run each."""
    adagbdt_ext.register()
    print(f"Simulated data: {rows:,} rows, {rounds} rounds, two workers on loopback.\n")
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=threads_per_worker, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        client.run(adagbdt_ext.register)
        lgb.register_logger(logging.getLogger("lightgbm"))
        client.run(os.dup2, 2, 1)  # LightGBM logs to standard output, which is for the table
        results = [compare(client, learner, rows, rounds) for learner in ("data", "voting")]
    print("| learner | gbdt's log loss | adagbdt's | worse by | rows | gbdt s | adagbdt s | speed-up |")
    print("|---|" + "--:|" * 7, *results, sep="\n")


if __name__ == "__main__":
    typer.run(main)
