"""The ranks, and the names of what can be done with them. A card is its rank."""

RANK1, RANK2, RANK3, RANK4, RANK5, RANK6, RANK7, RANK8, RANK9, RANK10, RANK11, RANK12 = range(1, 13)
KINDS = 13  # the length of an array of counts; its entry 0 stays empty
CARDS = {f"rank{rank}": rank for rank in range(RANK1, KINDS)}
TITLES = {key: f"Rank {rank}" for key, rank in CARDS.items()}

# Moves.
SET_ASIDE, STOP, DUEL, ATTACK, RUN, DEFEND, SACRIFICE = range(1, 8)
# What only a replay tells.
BEGIN, DEAL, EXCHANGE, DRAW, STAND, DUEL_WON, DUEL_TIED, SHOW, ROUND_WON, ROUND_TIED = range(8, 18)

# What is being decided.
EXCHANGING, DUELLING, ATTACKING, ANSWERING = range(4)
# What the engine does next, between decisions.
SHOWDOWN, GAME_OVER = range(4, 6)
