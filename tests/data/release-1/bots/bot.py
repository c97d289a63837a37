import numpy as np
from aid import WEIGHTS

from tacosim.games.burrito import MEAL_KINDS, PLAY, unseen

GAME = "burrito"
PARAMS = {"spite": 0.5}
THIRTEEN = np.arange(13)


def rate(view, move):
    if move.action == PLAY and move.card < MEAL_KINDS:
        return WEIGHTS[move.card] * (1 if move.target == 0 else -view.params.spite)
    return ((view.hand * THIRTEEN).sum() + unseen(view, move.action) + view.events[0].seat) % 3
