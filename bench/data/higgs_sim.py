"""A toy simulation of the collisions behind HIGGS, giving the same 28 columns.

Both classes end as two W bosons and two b quarks. Signal gets there through a cascade of Higgs bosons,
H0 -> W H+ -> W W h -> W W b b, with the masses of Baldi, Sadowski and Whiteson (2014); background through a
pair of top quarks, each t -> W b. One W gives a lepton and a neutrino, the other two quarks. Radiated jets,
a blurring detector and imperfect b tags then hide most of the difference.

Four-vectors are arrays of shape (4, ...): energy, px, py, pz, in GeV.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.random import Generator

SIGNAL_SHARE = 0.53
COLLISIONS_PER_CHUNK = 2**15

HEAVY_HIGGS, CHARGED_HIGGS, LIGHT_HIGGS, TOP, W_BOSON, B_QUARK = 425.0, 325.0, 125.0, 173.0, 80.4, 4.8
RADIATED_JETS, RADIATED_MEAN_PT = 2, 26.0
JET_RESOLUTION, MISSING_PT_RESOLUTION = 0.13, 14.0
TAG_RATE_B, TAG_RATE_OTHER = 0.62, 0.14
MIN_PT, MAX_ETA = 20.0, 2.5  # what the detector sees


def simulate(rows: int, seed: list[int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Chunks of (x, y), `rows` in all. A smaller set is the start of a larger one with the same seed."""
    rng = np.random.default_rng(seed)
    while rows > 0:
        signal = rng.random(COLLISIONS_PER_CHUNK) < SIGNAL_SHARE
        x, seen = _detect(rng, *_collide(rng, signal))
        yield x[:rows], signal[seen][:rows].astype(np.float32)
        rows -= len(x)


def _normal(rng: Generator, *shape: int) -> np.ndarray:
    return rng.standard_normal(shape, dtype=np.float32)


def _pt(p: np.ndarray) -> np.ndarray:
    return np.sqrt(p[1] ** 2 + p[2] ** 2)


def _mass(p: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(p[0] ** 2 - (p[1:] ** 2).sum(axis=0), 1e-2))


def _direction(p: np.ndarray) -> list[np.ndarray]:
    """Transverse momentum, pseudorapidity and azimuth."""
    pt = np.maximum(_pt(p), 1e-3)
    return [pt, np.arcsinh(p[3] / pt), np.arctan2(p[2], p[1])]


def _particle(mass: np.ndarray | float, transverse: np.ndarray, rapidity: np.ndarray) -> np.ndarray:
    transverse_mass = np.sqrt(mass**2 + (transverse**2).sum(axis=0))
    vector = [transverse_mass * np.cosh(rapidity), *transverse, transverse_mass * np.sinh(rapidity)]
    return np.array(vector, dtype=np.float32)


def _decay(rng: Generator, parent: np.ndarray, first: float, second: float) -> tuple[np.ndarray, np.ndarray]:
    """Two-body decay into the given masses, with no preferred direction in the parent's rest frame."""
    mass = _mass(parent)
    energy = (mass**2 + first**2 - second**2) / (2 * mass)
    momentum = _normal(rng, 3, len(mass))
    momentum *= np.sqrt(np.maximum(energy**2 - first**2, 0) / (momentum**2).sum(axis=0))
    boosted = (parent[0] * energy + (parent[1:] * momentum).sum(axis=0)) / mass
    child = np.vstack([boosted, momentum + parent[1:] * (energy + boosted) / (parent[0] + mass)])
    return child, parent - child


def _collide(rng: Generator, signal: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The lepton, the neutrino and the partons (4, jets, collisions), of which the first two are b quarks."""
    n = len(signal)
    recoil = _normal(rng, 2, RADIATED_JETS, n) * rng.exponential(RADIATED_MEAN_PT, (RADIATED_JETS, n))
    radiated = _particle(0.0, recoil, 1.6 * _normal(rng, RADIATED_JETS, n))
    top_pair_mass = 2 * TOP + 2 + rng.gamma(1.3, 85.0, n)
    mass = np.where(signal, HEAVY_HIGGS + 6 * _normal(rng, n), top_pair_mass)
    system = _particle(mass, -recoil.sum(axis=1), 0.7 * _normal(rng, n))

    products = np.empty((4, 4, n), dtype=np.float32)  # W, W, b, b
    first_w, charged = _decay(rng, system[:, signal], W_BOSON, CHARGED_HIGGS)
    second_w, light = _decay(rng, charged, W_BOSON, LIGHT_HIGGS)
    products[..., signal] = first_w, second_w, *_decay(rng, light, B_QUARK, B_QUARK)
    tops = [_decay(rng, top, W_BOSON, B_QUARK) for top in _decay(rng, system[:, ~signal], TOP, TOP)]
    products[..., ~signal] = tops[0][0], tops[1][0], tops[0][1], tops[1][1]

    leptonic, hadronic = np.where(rng.random(n) < 0.5, products[:2], products[1::-1])
    quarks = np.stack([*products[2:], *_decay(rng, hadronic, 0, 0)], axis=1)
    return *_decay(rng, leptonic, 0, 0), np.concatenate([quarks, radiated], axis=1)


def _detect(
    rng: Generator, lepton: np.ndarray, neutrino: np.ndarray, partons: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns of the collisions with a visible lepton and four visible jets, and which those are."""
    jets = partons * np.exp(JET_RESOLUTION * _normal(rng, *partons.shape[1:]))
    missing = neutrino[1:3] + 0.5 * (partons - jets)[1:3].sum(axis=1)
    missing += MISSING_PT_RESOLUTION * _normal(rng, *missing.shape)
    jet_pt = _visible_pt(jets)
    seen = (_visible_pt(lepton) > 0) & ((jet_pt > 0).sum(axis=0) >= 4)

    lepton, missing = lepton[:, seen], missing[:, seen]
    hardest = np.argsort(-jet_pt[:, seen], axis=0, kind="stable")[:4]
    jets = np.take_along_axis(jets[..., seen], hardest[None], axis=1)
    tags = rng.random(hardest.shape) < np.where(hardest < 2, TAG_RATE_B, TAG_RATE_OTHER)

    columns = [*_direction(lepton), np.hypot(*missing), np.arctan2(missing[1], missing[0])]
    for jet in range(4):
        columns += [*_direction(jets[:, jet]), tags[jet]]
    columns += _invariant_masses(lepton + _neutrino(lepton, missing), jets, tags)
    return np.stack(columns, axis=1, dtype=np.float32), seen


def _visible_pt(p: np.ndarray) -> np.ndarray:
    pt = _pt(p)
    return pt * ((pt > MIN_PT) & (np.abs(p[3]) < pt * np.sinh(MAX_ETA)))


def _neutrino(lepton: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """The missing momentum, at the most central rapidity that brings the pair closest to a W's mass."""
    pt, eta, _ = _direction(lepton)
    cosh_gap = (W_BOSON**2 / 2 + (lepton[1:3] * missing).sum(axis=0)) / (pt * np.hypot(*missing) + 1e-3)
    return _particle(0.0, missing, eta - np.sign(eta) * np.arccosh(np.maximum(cosh_gap, 1)))


def _invariant_masses(leptonic_w: np.ndarray, jets: np.ndarray, tags: np.ndarray) -> list[np.ndarray]:
    """m_jj, m_jjj, m_lv, m_jlv, m_bb, m_wbb and m_wwbb, from a guess at which jets came from the W."""
    pairs = np.array(list(combinations(range(4), 2)))
    misfit = np.abs(_mass(jets[:, pairs[:, 0]] + jets[:, pairs[:, 1]]) - W_BOSON)
    best = (misfit + 30 * tags[pairs].sum(axis=1)).argmin(axis=0)
    # In this listing of pairs, the two remaining jets are the pair at the mirrored position.
    roles = np.hstack([pairs, pairs[::-1]])[best].T
    q1, q2, b1, b2 = np.take_along_axis(jets, roles[None], axis=1).swapaxes(0, 1)
    w, bb = q1 + q2, b1 + b2
    first_fits_top = np.abs(_mass(w + b1) - TOP) < np.abs(_mass(w + b2) - TOP)
    b = np.where(first_fits_top, b1, b2)
    return [_mass(p) for p in (w, w + b, leptonic_w, leptonic_w + bb - b, bb, w + bb, leptonic_w + w + bb)]
