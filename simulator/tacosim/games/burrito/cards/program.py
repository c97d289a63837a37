"""New cards as data: the steps and formulas that the engine follows. `language/` writes them from a rules file."""

from tacosim.engine.records import record
from tacosim.games.burrito.codes import ALL_KINDS

MOST_STEPS, MOST_TERMS, DEEPEST_FORMULA = 384, 512, 8  # the first two are for all cards together
MOST_OPTIONS, OPTIONS_AT_ONCE = 8, 4  # of one card, and of one choice
LARGEST_NUMBER = 1000  # that a card can be written with
LARGEST_PART, LARGEST_SCORE = 10**18, 10**9  # cards that could pass these are refused, so nothing can overflow
MOST_WORK, MOST_TURNS = 2000, 5000  # steps in a turn, and turns, at which a game is given up as unfinished

# Whom a step or a formula names. THEM is whoever a step is about, and those from NEXT on count from that seat.
ME, THEM, OTHER, NEXT, PREVIOUS = range(5)
# Each of the rest is among the other teams' players, among all the other players, or among everyone.
LEADER, OTHER_LEADER, OVERALL_LEADER, LAST, OTHER_LAST, OVERALL_LAST = RANKED = range(5, 11)
RANDOM_OPPONENT, RANDOM_OTHER = DRAWN = range(11, 13)
OPPONENTS, OTHER_PLAYERS, ALL_PLAYERS, PARTNERS = GROUPS = range(13, 17)

# A formula is a row of terms for a stack, up to an END. ENTRY is followed by its table, as `number` NUMBERs.
END, NUMBER, ROLL, PLAYERS, SCORE, COUNT, POINTS, DIFFERENT, MOST, FEWEST, ENTRY, SELECT = range(12)
PLUS, MINUS, TIMES, DIVIDED, SMALLER, LARGER, BELOW, AT_MOST, EQUAL, UNEQUAL, BOTH, EITHER = range(12, 24)
TERM = record(kinds="i8", number="i2", die="i2", op="i1", zone="i1", who="i1")  # ROLLs of one die agree

# A card's steps run up to a STOP. CHOOSE is followed by a JUMP for each of its `count` options.
STOP, JUMP, UNLESS, BEGIN_EACH, NEXT_EACH, CHOOSE, OFFER, SHOW, MOVE = range(9)
LOOK, EXCHANGE, PASS_ON, MISS, GO_NEXT, TURN_ROUND, CANCEL = range(9, 16)
AT_RANDOM, CHOSEN, BEST, WORST = range(4)
THAT_KIND = 0  # in place of a step's kinds: that of the card that it reacts to
STEP = record(
    kinds="i8",
    formula="i2",  # an amount or a condition, or 0
    jump="i2",
    count="i2",  # of the options, or of the pile's cards to pick among
    first_option="i1",
    op="i1",
    actor="i1",
    zone="i1",
    who="i1",
    to_zone="i1",
    to_whom="i1",
    pick="i1",
    is_optional="?",
    needs_luck="?",
    needs_scores="?",
)

# The moments at which a card can act.
WHEN_PLAYED, WHEN_DISCARDED, WHEN_DRAWN, EACH_TURN, BEFORE, AFTER = MOMENTS = range(6)
CARD = record(
    reacting_before="i8",  # the kinds that react when this one is aimed at their holder
    reacting_after="i8",
    starts=("i2", len(MOMENTS)),  # of its steps; this and the next three are 0 where it has none
    worth="i2",
    bonus="i2",
    worth_in_hand="i2",
)
BOOK = record(cards=(CARD, ALL_KINDS), terms=(TERM, MOST_TERMS), steps=(STEP, MOST_STEPS))

# How far a moment has got. It holds nothing that the decider may not know.
ACT = record(
    moment="i8",
    unfired="i8",  # the kinds that may yet act at this moment
    card="i8",  # the one that is acting, or NO_CARD
    repeats="i8",  # its copies that have yet to act, this one included
    place="i8",  # of its next step
    me="i8",
    them="i8",
    other="i8",  # the victim, the meal's owner or the attacker
    waiting="i8",  # the seats that the step under way has yet to go round
    source="i8",
    receiver="i8",
    cards_left="i8",  # to move in the step under way
    is_cancelled="?",
)
# A card that is aimed at a player, while reactions to it can follow.
TARGETED_PLAY = record(card="i8", by="i8", at="i8")
