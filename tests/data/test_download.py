import gzip
import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from bench.data import cards, download
from bench.errors import BenchError
from bench.resources import packaged

PUBLISHED = gzip.compress("".join(f"{i % 3 + 1}.000e+00,{i}.5,{i % 7}\n" for i in range(90)).encode())


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        behaviour = self.server.behaviour
        if behaviour == "silent":
            self.server.released.wait()
            return
        self.server.asked.append(self.headers["Range"])
        if behaviour in ("flaky", "flaky, no ranges"):
            start = int((self.headers["Range"] or "bytes=0-")[6:-1]) if behaviour == "flaky" else 0
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(PUBLISHED) - start))
            self.end_headers()
            self.wfile.write(PUBLISHED[start : start + 100 if self.server.requests < 3 else None])
            return
        self.send_response(404 if behaviour == "gone" else 200)
        self.send_header("Content-Length", str(len(PUBLISHED)))
        self.end_headers()
        self.wfile.write({"cut": PUBLISHED[:50], "altered": PUBLISHED[::-1]}.get(behaviour, PUBLISHED))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server, and a card `toy` that points at it in place of the real cards."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Publisher)
    server.requests, server.behaviour, server.released = 0, "well", threading.Event()
    server.asked = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    folder = tmp_path / "cards"
    folder.mkdir()
    shutil.copy(packaged("datasets") / "higgs-sim.yaml", folder)
    file = {
        "name": "toy.csv.gz",
        "url": f"http://127.0.0.1:{server.server_port}/toy",
        "checksum": f"sha256:{hashlib.sha256(PUBLISHED).hexdigest()}",
    }
    card = {"description": "", "task": "multiclass", "train_rows": 60, "features": 2, "credit": "A test"}
    card |= {"files": [file], "columns": ["label", "a", "b"], "split": {"last": 30}}
    (folder / "toy.yaml").write_text(yaml.safe_dump(card))
    monkeypatch.setattr(cards, "packaged", lambda _: folder)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSE_SECONDS", 0)
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def test_a_card_is_downloaded_once(server, read, console):
    cards.fetch("toy", console)
    prepared, train, test = read(card="toy", stand_in="higgs-sim")
    assert (prepared.name, prepared.credit, prepared.stand_in_for) == ("toy", "A test", None)
    assert train.x[:, 0].max() == 59.5 and test.x[:, 0].min() == 60.5
    assert read(card="toy", drop="b", rows=30)[1].x.shape == (30, 1)
    assert server.requests == 1


def test_positive_is_a_class_number_whatever_the_file_calls_it(server, read):
    _, train, _ = read(card="toy", positive=0)
    assert set(train.x[train.y == 1, 0] % 3) == {0.5}


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [("cut", "was cut"), ("altered", "its checksum is"), ("gone", "404"), ("silent", "stopped answering")],
)
def test_a_failed_download_leaves_nothing_behind(server, read, own_cache, monkeypatch, behaviour, message):
    server.behaviour = behaviour
    with monkeypatch.context() as patch, pytest.raises(BenchError, match=f"{message}.*BENCH_DATA"):
        if behaviour == "silent":
            patch.setattr(download, "SILENCE_SECONDS", 0.1)
        read(card="toy")
    assert not list(own_cache.rglob("toy*"))
    assert server.requests == (1 if behaviour in ("gone", "silent") else 1 + download.RETRIES)
    server.behaviour = "well"
    assert read(card="toy")[0].train_rows == 60


@pytest.mark.parametrize(("behaviour", "last"), [("flaky", "bytes=200-"), ("flaky, no ranges", "bytes=100-")])
def test_a_cut_download_goes_on_from_the_cut(server, read, monkeypatch, behaviour, last):
    monkeypatch.setattr(download, "CHUNK_BYTES", 10)
    server.behaviour = behaviour
    prepared, _, _ = read(card="toy", stand_in="higgs-sim")
    assert (prepared.stand_in_for, prepared.train_rows) == (None, 60)
    assert server.asked == [None, "bytes=100-", last]


def test_the_stand_in_is_announced(server, read, console):
    server.behaviour = "gone"
    prepared, _, _ = read(card="toy", stand_in="higgs-sim", name="big")
    assert (prepared.name, prepared.stand_in_for, prepared.simulated) == ("higgs-sim (big)", "toy", True)
    assert prepared.train_rows == 60 and "holds toy.csv.gz" in prepared.notes[0]
    assert "Using higgs-sim instead of toy" in console.file.getvalue()


def test_a_local_copy_comes_first_and_is_checked(server, read, tmp_path, monkeypatch, frame):
    monkeypatch.setenv("BENCH_DATA", str(tmp_path))
    frame.to_parquet(tmp_path / "toy.parquet")
    prepared, _, _ = read(card="toy")
    assert (prepared.train_rows, prepared.features, prepared.categorical) == (90, 3, [])
    (tmp_path / "toy.csv.gz").write_bytes(PUBLISHED)
    assert read(card="toy")[0].train_rows == 60
    (tmp_path / "toy.csv.gz").write_bytes(PUBLISHED[:-1])
    with pytest.raises(BenchError, match="not the published file"):
        read(card="toy", stand_in="higgs-sim")
    assert server.requests == 0
