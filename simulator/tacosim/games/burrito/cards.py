"""The cards, and the names of what can be done with them."""

FOOD1, FOOD2, FOOD3, ACHE1, ACHE2, ACHE3, HOT_SAUCE_BOSS = range(7)
TRASH_PANDA, CRAFTY_CROW, ORDER_ENVY, FOOD_FIGHT, NO_BUENO, HEALTH_INSPECTOR = range(7, 13)
MEAL_KINDS = 7
KINDS = 13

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
CARDS = {key: card for card, key in enumerate(KEYS)}
TITLES = {card: title for card, (_, title, _) in enumerate(BOX)}

# Moves. Public events use the same names, with CARRY for a card that a Crow moves.
PLAY, DISCARD, BLOCK, PASS, SALVAGE, CLAIM, LIFT, GIVE, SEND_BACK, KEEP, INSPECT, CARRY = range(1, 13)
# What only a replay tells.
DEAL, BEGIN, DRAW, BLOCKED, SERVE, SWAP, FLIP, FIGHT_WON, FIGHT_OFF, LAST_CARD, END, TIE_BREAK = range(13, 25)

# What is being decided.
TURN, BLOCKING, SALVAGING, CLAIMING, LIFTING, GIVING, SENDING_BACK, INSPECTING = range(8)
# What the engine does next, between decisions.
CONTESTED, TURN_OVER, GAME_OVER = range(8, 11)

OPEN, SECRET, SUPER_SECRET = range(3)
HIDDEN = -1

# What befalls a player's Bosses.
BOSS_BLOCKED, BOSS_STOLEN, BOSS_SWAPPED, BOSS_INSPECTED = range(4)
