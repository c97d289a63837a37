"""From a gradient to better weights: Muon for the two hidden layers, and Adam for the rest."""

import numpy as np

from tacosim.learning.weights import LIMITS, Weights

MOMENTUM, SQUARES_KEPT = 0.9, 0.99
# Multiples of the schedule's rate. Faster biases switch units off for good.
RATES = Weights(first=1, first_bias=0.025, second=1, second_bias=0.025, outputs=0.1, output_bias=0.1)
MUON_PARTS = ("first", "second")
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # the published coefficients of Muon's iteration
LEAD_KEPT = 0.7  # from one step to the next, of the lead by which optimistic weights run ahead
TINY = 1e-8


def _orthogonalised(matrices: np.ndarray) -> np.ndarray:
    """Roughly the same directions with every singular value at 1, so that rare inputs are learnt as soon as common."""
    linear, cubic, quintic = NEWTON_SCHULZ
    matrices = matrices / (np.linalg.norm(matrices, axis=(-2, -1), keepdims=True) + TINY)
    for _ in range(3):
        square = matrices.swapaxes(-2, -1) @ matrices
        matrices = linear * matrices + matrices @ (cubic * square + quintic * (square @ square))
    return matrices


class Optimiser:
    def __init__(self, weights: Weights, decay: float, optimism: float) -> None:
        self.weights, self._decay, self._optimism = weights, decay, optimism
        self._means, self._squares, self._leads = ([np.zeros_like(each) for each in weights] for _ in range(3))
        self._steps = np.zeros((), np.int64)

    def _direction(self, part: int, gradient: np.ndarray) -> np.ndarray:
        mean, square, steps = self._means[part], self._squares[part], int(self._steps)
        mean += (1 - MOMENTUM) * (gradient - mean)
        if Weights._fields[part] in MUON_PARTS:
            return _orthogonalised(MOMENTUM * mean + (1 - MOMENTUM) * gradient)
        square += (1 - SQUARES_KEPT) * (gradient * gradient - square)
        return mean / (1 - MOMENTUM**steps) / (np.sqrt(square / (1 - SQUARES_KEPT**steps)) + TINY)

    def step(self, gradient: Weights, rate: float) -> None:
        self._steps += 1
        floats = Weights(*(each.astype(np.float32) for each in gradient))
        # The stages of the ending learn from each other's decisions too. Their noise would drown the first's signal.
        for staged in (floats.second, floats.second_bias, floats.outputs, floats.output_bias):
            staged[1:] += staged[1:].sum(axis=0)
        for part, (weights, lead, own_rate, limit) in enumerate(zip(self.weights, self._leads, RATES, LIMITS)):
            move = -rate * own_rate * self._direction(part, floats[part])
            more_lead = self._optimism * move - (1 - LEAD_KEPT) * lead
            lead += more_lead
            weights *= 1 - self._decay * rate
            weights += move + more_lead
            np.clip(weights, -limit, limit, out=weights)

    def state(self) -> list[np.ndarray]:
        """All that a checkpoint must keep."""
        return [*self.weights, *self._means, *self._squares, self._steps, *self._leads]

    def restore(self, state: list[np.ndarray]) -> None:
        for own, kept in zip(self.state(), state):
            own[...] = kept
