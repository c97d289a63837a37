"""The cards, and the names of what can be done with them."""

FOOD1, FOOD2, FOOD3, ACHE1, ACHE2, ACHE3, HOT_SAUCE_BOSS = range(7)
TRASH_PANDA, CRAFTY_CROW, ORDER_ENVY, FOOD_FIGHT, NO_BUENO, HEALTH_INSPECTOR = range(7, 13)
MEAL_KINDS = 7
KINDS = 13
NEW_KINDS = 8  # the most that house rules may add; their numbers start at KINDS
ALL_KINDS = KINDS + NEW_KINDS

# Key, printed name and copies in the box, in the order of the constants.
BOX = (
    ("food1", "Food +1", 8),
    ("food2", "Food +2", 8),
    ("food3", "Food +3", 8),
    ("ache1", "Tummy Ache -1", 2),
    ("ache2", "Tummy Ache -2", 3),
    ("ache3", "Tummy Ache -3", 3),
    ("hot_sauce_boss", "Hot Sauce Boss", 2),
    ("trash_panda", "Trash Panda", 4),
    ("crafty_crow", "Crafty Crow", 4),
    ("order_envy", "Order Envy", 2),
    ("food_fight", "Food Fight", 4),
    ("no_bueno", "No Bueno", 6),
    ("health_inspector", "Health Inspector", 2),
)
KEYS = tuple(key for key, _, _ in BOX)

# Moves. Public events use the same names, with CARRY for a card that a Crow moves.
PLAY, DISCARD, BLOCK, PASS, SALVAGE, CLAIM, LIFT, GIVE, SEND_BACK, KEEP, INSPECT, CARRY = range(1, 13)
# What only a replay tells.
DEAL, BEGIN, DRAW, BLOCKED, SERVE, SWAP, FLIP, FIGHT_WON, FIGHT_OFF, LAST_CARD, END, TIE_BREAK = range(13, 25)
# The effects of new cards, and what they do. SPOIL is also a move, and it and DROP are public events.
SPOIL, DROP, STEAL, PEEK, SKIP, AGAIN, BURDEN = range(25, 32)
# What else house rules bring to a replay.
SKIPPED, RESHUFFLE, EMPTY_HANDED, SPARED = range(32, 36)

EFFECTS = {
    "draw": DRAW,
    "again": AGAIN,
    "skip": SKIP,
    "steal": STEAL,
    "drop": DROP,
    "burden": BURDEN,
    "peek": PEEK,
    "spoil": SPOIL,
}
MOST_EFFECTS = 4

# What is being decided.
TURN, BLOCKING, SALVAGING, CLAIMING, LIFTING, GIVING, SENDING_BACK, INSPECTING, SPOILING = range(9)
# What the engine does next, between decisions.
CONTESTED, PLAY_OVER, GAME_OVER = range(9, 12)

OPEN, SECRET, SUPER_SECRET = range(3)
ON_LAST_CARD, ON_EMPTY_PILE, ON_ALL_HANDS = range(3)
HIDDEN = -1

# What befalls a player's Bosses.
BOSS_BLOCKED, BOSS_STOLEN, BOSS_SWAPPED, BOSS_INSPECTED = range(4)
