"""Summaries as exact integer sums, so that where batches begin and end cannot show."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

Sums: TypeAlias = dict[str, list[int]]
FEW_COLUMNS = 4


def moments(*columns: np.ndarray) -> list[int]:
    """The count, the sum of each column, and the sum of each product of two, as a square."""
    block = np.array(columns, dtype=np.int64)
    largest = max(int(block.max()), -int(block.min()))
    bound = largest**2 * block.shape[1]
    exact = block if bound < 2**63 else block.astype(object)
    if bound < 2**53 and len(block) > FEW_COLUMNS:  # floats are as exact here, and multiply many times faster
        floats = block.astype(float)
        products = (floats @ floats.T).astype(np.int64)
    else:
        products = exact @ exact.T
    return [block.shape[1], *exact.sum(axis=1).tolist(), *products.ravel().tolist()]


def merged(total: Mapping[str, list[int]], more: Mapping[str, list[int]]) -> Sums:
    added = {key: [a + b for a, b in zip(total[key], sums)] if key in total else sums for key, sums in more.items()}
    return {**total, **added}
