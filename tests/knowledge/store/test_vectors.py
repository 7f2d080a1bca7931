from types import SimpleNamespace

import numpy as np
import pytest

from assay.knowledge.store import vectors


def held(rows):
    stored = [row.tobytes() for row in rows.astype(np.int8)]
    return vectors.PageVectors(range(len(rows)), stored, SimpleNamespace(dimensions=rows.shape[1]))


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_what_every_page_says_counts_for_less():
    rows = np.array([[100, 0, 0], [60, 80, 0], *[[100, 0, 30]] * 40])
    pages, every = held(rows), np.full(len(rows), True)
    task = np.array([[100, 45, 0]], dtype=np.float32)
    assert pages.nearness(task).argmax() == 0
    assert pages.whitened_nearness(task, every, every).argmax() == 1


@pytest.mark.parametrize("seed", range(10))
def test_it_is_the_cosine_after_whitening_by_the_given_pages_alone(seed):
    random = np.random.default_rng(seed)
    rows, tasks = random.integers(-60, 127, (80, 12)), random.integers(-60, 127, (3, 12))
    chosen, among = random.random((2, 80)) < 0.5
    sample = unit(rows[among])
    spreads, axes = np.linalg.eigh(sample.T @ sample)
    whitening = axes / np.sqrt(spreads + vectors._RIDGE)
    expected = (unit(rows[chosen] @ whitening) @ unit(tasks @ whitening).T).max(axis=1)
    found = held(rows).whitened_nearness(tasks.astype(np.float32), chosen, among)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_pages_does_not_change_the_sample(seed):
    random = np.random.default_rng(seed)
    rows, task = random.integers(-60, 127, (600, 12)), np.ones((1, 12), dtype=np.float32)
    order, every = random.permutation(600), np.full(600, True)
    first, second = (held(r).whitened_nearness(task, every, every) for r in (rows, rows[order]))
    assert first[order] == pytest.approx(second, abs=1e-9)
