"""Methods as a user would write them, most of them misbehaving."""

import os
import signal
import sys
import time
from pathlib import Path

import numpy as np

from bench.methods.base import Learner, Unsupported
from bench.methods.lightgbm import LightGBM


class Coin(Learner):
    """Learns nothing, so it never reaches a target."""

    def bin(self, train):
        pass

    def grow(self, rounds, tick):
        for _ in range(rounds):
            tick()

    def scores(self, x, rounds):
        for _ in rounds:
            yield np.zeros(len(x))


class Crash(Coin):
    def bin(self, train):
        os.kill(os.getpid(), signal.SIGBUS if self.params.get("native", True) else signal.SIGKILL)


class Raise(Coin):
    def bin(self, train):
        raise ValueError(f"cannot open {Path.cwd() / 'weights.bin'}")


class Glutton(Coin):
    def bin(self, train):
        self.ballast = np.ones(700 * 2**20, np.uint8)
        time.sleep(60)


class Diverge(Coin):
    def scores(self, x, rounds):
        for index in rounds:
            yield np.full(len(x), np.inf if index >= 2 else 0.0)


class Picky(Coin):
    def resolve(self):
        raise Unsupported("only on Tuesdays")


class Fragile(LightGBM):
    """Fails with any but the default learning rate."""

    def bin(self, train):
        if self.setup.tree.learning_rate != 0.1:
            raise ValueError("too delicate")
        super().bin(train)


class Witness(LightGBM):
    """Stock LightGBM, which says whether our extension is loaded."""

    def details(self):
        return {"extension": float("adagbdt_ext" in sys.modules)}


class Gated(LightGBM):
    """While a file called `hold` lies beside this one, says who it is and waits."""

    def bin(self, train):
        here = Path(__file__).parent
        if (here / "hold").exists():
            (here / f"waiting-{os.getpid()}").touch()
        while (here / "hold").exists():
            time.sleep(0.02)
        super().bin(train)
