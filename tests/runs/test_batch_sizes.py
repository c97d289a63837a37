"""The driver's choice of batch sizes, against a backend whose costs are made up."""

from types import SimpleNamespace

import pytest

from tacosim.runs.batches import ROWS_PER_BATCH, Batch, batches_in_order


class Costed:
    workers, batch_seconds, batch_games = 2, 0.1, 2**14

    def __init__(self, fixed, each):
        self.fixed, self.each = fixed, each

    def submit(self, start, stop):
        in_games = (stop - start) * self.each
        return Batch(start, stop, {}, None, self.fixed + in_games, self.fixed / in_games)

    def poll(self, future):
        return future


def batches(arms, backend, games):
    return list(
        batches_in_order(SimpleNamespace(arms=[None] * arms, next_checkpoint=lambda played: games), backend, 0, games)
    )


@pytest.mark.parametrize("arms", [1, 28, 66, 200, 1000])
def test_setting_up_many_arms_does_not_shrink_batches_to_nothing(arms):
    backend, games = Costed(fixed=0.002 * arms, each=25e-6 * arms), 100_000
    played = batches(arms, backend, games)
    assert sum(batch.seconds for batch in played) < 1.4 * games * backend.each
    assert max(batch.stop - batch.start for batch in played) * arms <= ROWS_PER_BATCH


def test_slow_games_come_one_at_a_time():
    assert len(batches(1, Costed(fixed=0.002, each=0.5), 100)) == 100
