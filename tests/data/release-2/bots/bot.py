import random

import helpers
from tacosim.strategies.burrito import greedy


def rate(view, move):
    return greedy.rate(view, move) + helpers.worth(move.card) + random.gauss(0, 1)
