"""The stated limits. Input past one is refused before any game is played."""

FILE_BYTES = 1_000_000
PLAYER_BYTES = 10_000_000
NESTING = 20
ARMS = 1_000
CANDIDATES = 20_000
MOST_GAMES = 10**12
WORKERS = 1_024
SEED = 2**63 - 1
SEATS = 8
CARDS = 200
KINDS = 100  # of card
ENTRANTS = 16
TRAININGS = 5
PARAMS = 64
TIPS = 24
NAMED_NUMBERS = 16  # of one new card
SETTINGS = 2_000  # in one source of rules
COMPILING_SECONDS = 20  # of processor time, after which a script is interpreted
PLAYOUTS_PER_DECISION = 1_000_000
