"""The records of a user's game, and what a turn does to them: rolls, decisions, and moving cards."""

from typing import Any

from tacosim import limits
from tacosim.engine import streams
from tacosim.engine.cards import PLAYED, count_use
from tacosim.engine.records import (
    EVERYONE,
    INPUT_WORDS,
    MAX_MOVES,
    NO_CARD,
    NO_TARGET,
    NOBODY,
    State,
    move_code,
    record,
    state_record,
    view_record,
)
from tacosim.engine.story import note
from tacosim.jit.build import by_type, routine
from tacosim.jit.intrinsics import call_at, pointer_to, scramble
from tacosim.kit.declare import MOST_NUMBERS, MOST_PILES, MOST_SETTINGS, RECENT

# The records of a user's game. They are the same for every such game, so the engine is compiled only once.
#
# The table is one array of cells: its numbers, each seat's numbers, and then the piles. A pile is its size, and then
# its cards from the bottom up. Where all these lie is data, in a blueprint.

CELLS, PILES = 4096, limits.SEATS * MOST_PILES
MOST_TURNS, MOST_STEPS = 5000, 1000  # in a game; and decisions, rolls and shuffles in a turn
LIVES = 2048
LATEST_ROLLS = 2

# The parts of a card's cell, by their lowest bits. Its kind is below them.
# SEEN has a bit for each seat that knows which card lies there. Cards with one BACK cannot be told apart face down.
# A LIFE lasts from the turn's start, or from a shuffle, to the next shuffle. It is 0 for the first, which has the
# number of the COPY.
SEEN, COPY, BACK, LIFE = 8, 16, 24, 32

# Why the code of a turn stopped before its end.
FAILED, ASKED, WON, IMPOSSIBLE = range(4)
NO_SEAT = -1

# What a story tells. Moves of cards follow, one for each pair of piles, and then the answers, one for each action.
TURN, ROLL, HIDDEN_ROLL, HIDDEN_ANSWER, SHUFFLE, SHOW, OUT, WIN, FIRST_MOVE = range(9)
FIRST_ANSWER = FIRST_MOVE + MOST_PILES**2

# The actions are the words, the numbers, False and True, and then the seats.
LOWEST_OPTION, HIGHEST_OPTION = -20, 200

# A network's inputs from one cell: a bit for each of some steps that it reaches.
READING = record(cell="i4", first_step="i4", steps="i4", is_word="?")
PILE_READING = record(start="i4", planes="i4", has_top="?")
BLUEPRINT = record(
    kinds="i8",
    first_number_action="i8",
    first_seat_action="i8",
    table_cells="i8",
    seat_cells="i8",
    first_pile_cell="i8",
    pile_cells="i8",
    cells_in_use="i8",
    table_piles="i8",
    seat_piles="i8",
    piles_in_use="i8",
    deck="i8",  # the pile from which opening hands are dealt, or -1
    settings=("i8", MOST_SETTINGS),
    pile_watchers=("i8", PILES),
    pile_owners=("i8", PILES),
    pile_names=("i8", PILES),  # as places among the declared piles
    number_watchers=("i2", MOST_NUMBERS),
    lows=("i4", MOST_NUMBERS),
    highs=("i4", MOST_NUMBERS),
    first_cells=("i8", CELLS),  # before anything is shuffled
    # The inputs are those of the table, and then those of each seat.
    reading_ends=("i4", limits.SEATS + 1),
    pile_reading_ends=("i4", limits.SEATS + 1),
    readings=(READING, MOST_NUMBERS + PILES),
    pile_readings=(PILE_READING, PILES),
    steps=("i4", 64 * INPUT_WORDS),
)
BLUEPRINTS: dict[int, Any] = {}  # as Python reads them, by their addresses
blueprint_at = pointer_to(BLUEPRINT, BLUEPRINTS)

# A step of the turn. `value` is a roll, a shuffle's key or an option's place. `told` is what its witnesses learn.
STEP = record(value="i8", told="i4", witnesses="i2", is_roll="?")
# What one seat knows of the current turn. A sampled world must agree with it.
GUIDE = record(step_count="i8", life_count="i8", steps=(STEP, MOST_STEPS), kinds=("i2", LIVES))

STATE = state_record(
    record(blueprint="i8", code="i8"),  # two addresses: `code` is that of the game's set-up and turn
    on_turn="i8",  # NO_SEAT during the set-up
    rotation="i8",  # the game's own number for the seat that the core calls 0
    outcome="i8",
    asked="i8",
    question="i8",
    is_secret="?",
    is_sampled="?",
    is_tied="?",
    may_consult="?",  # a decision can be answered within the turn's code, which then need not run again
    is_consulting=("u1", 1),  # so an exception is a script's, and no fault of the game
    place="i8",  # among the steps, while the turn runs
    first_untold="i8",  # what follows so many steps is not yet in the story
    step_count="i8",
    life_count="i8",
    first_dealt="i8",  # the copy that a study's seat is dealt first
    option_count="i8",
    offered=("i8", 8),  # a bit for each action among the options
    options=("i4", MAX_MOVES),
    option_places=("i4", MAX_MOVES),
    cells=("i8", CELLS),
    cells_before=("i8", CELLS),  # when the turn began
    cells_seen=("i8", CELLS),  # room for comparing a guess with a view
    steps=(STEP, MOST_STEPS),
    life_kinds=("i2", LIVES),
    life_witnesses=("i2", LIVES),
    guide=GUIDE,
    unplaced=("i2", limits.CARDS),  # room for dealing cards out
)

NOTES = record(code="i8", viewer="i8", on_turn="i8", offered=("i8", 8), guide=GUIDE, cells_before=("i8", CELLS))

VIEW = view_record(
    rules=record(blueprint="i8"),
    players="i8",
    turns="i8",
    on_turn="i8",
    question="i8",
    rolls=("i8", LATEST_ROLLS),  # of this turn, the latest first, or 0
    cells=("i8", CELLS),  # with the seats counted from the viewer, and its secrets blank
)
VIEW_PARTS = ("rules", "turns", "on_turn", "question", "rolls", "cells")


# The steps of a turn: its rolls, shuffles and decisions. Each is made once, and read back when it runs again.

UNTOLD = -1  # in a guide, for a step that the seat did not witness
ENDLESS_TURN = f"the turn has not ended after {MOST_STEPS:,} decisions, rolls and shuffles"
TOO_MANY_OPTIONS = f"ask was given more than {MAX_MOVES} different options"


class Interruption(BaseException):
    """It ends a run of the turn's code. `except Exception` in that code lets it pass."""


def _raise_interruption() -> None:
    raise Interruption


@by_type(_raise_interruption)
def _raise_in_compiled_code() -> Any:
    def raise_any() -> None:
        raise InterruptedError  # numba raises only ordinary exceptions, and compiled rules catch none

    return raise_any


@routine
def interrupt(state: State, outcome: int) -> None:
    state.outcome = outcome
    _raise_interruption()


@routine
def core_seat(state: State, seat: int) -> int:
    """In a sampled world, the core counts the seats from the one whose world it is."""
    return seat - state.rotation + (state.players if seat < state.rotation else 0)


@routine
def is_news(state: State) -> bool:
    return state.place >= state.first_untold


@routine
def tell(state: State, action: int, seat: int, card: int, target: int, witnesses: int, value: int) -> None:
    if state.story and is_news(state):
        note(state, action, seat, card, target, witnesses, value)


@routine
def add_step(state: State, value: int, told: int, witnesses: int, is_roll: bool) -> None:
    step = state.steps[state.step_count]
    step.value, step.told, step.witnesses, step.is_roll = value, told, witnesses, is_roll
    state.step_count += 1


@routine
def is_new_step(state: State) -> bool:
    if state.place == MOST_STEPS:
        raise RuntimeError(ENDLESS_TURN)
    return state.place == state.step_count


@routine
def guided(state: State) -> int:
    """What a sampled world's seat was told at this step."""
    return state.guide.steps[state.place].told if state.place < state.guide.step_count else UNTOLD


@routine
def next_value(state: State) -> int:
    state.place += 1
    return state.steps[state.place - 1].value


@routine
def shuffling_key(state: State) -> int:
    if is_new_step(state):
        add_step(state, streams.bits(state.shuffling), 0, 0, False)
    return next_value(state)


@routine
def roll_die(state: State, sides: int, seat: int) -> int:
    """Only `seat` sees it, unless that is NOBODY."""
    witnesses = EVERYONE if seat == NOBODY else 1 << seat
    if is_new_step(state):
        face = guided(state) if guided(state) != UNTOLD else 1 + streams.below(state.luck, sides)
        add_step(state, face, face, witnesses, True)
    face = next_value(state)
    if state.story:
        roller = seat if seat != NOBODY else state.on_turn if state.on_turn >= 0 else NO_TARGET
        if seat != NOBODY:
            tell(state, HIDDEN_ROLL, roller, NO_CARD, NO_TARGET, EVERYONE, 0)
        tell(state, ROLL, roller, NO_CARD, NO_TARGET, witnesses, face)
    return face


@routine
def action_in(code: int) -> int:
    return (code & 255) << 7 | code >> 24


@routine
def begin_offer(state: State) -> None:
    state.option_count = 0
    for word in range(len(state.offered)):
        state.offered[word] = 0


@routine
def offer(state: State, action: int, place: int) -> None:
    """An option that comes again is left out."""
    if state.offered[action // 63] >> action % 63 & 1:
        return
    if state.option_count == MAX_MOVES:
        raise ValueError(TOO_MANY_OPTIONS)
    state.offered[action // 63] |= 1 << action % 63
    state.options[state.option_count] = move_code(action >> 7, NO_CARD, NO_TARGET, action & 127)
    state.option_places[state.option_count] = place
    state.option_count += 1


@routine
def take_option(state: State, option: int) -> None:
    witnesses = 1 << state.asked if state.is_secret else EVERYONE
    add_step(state, state.option_places[option], action_in(state.options[option]), witnesses, False)


@routine
def answer(state: State, action: int) -> bool:
    """False if the action is not among the options."""
    for option in range(state.option_count):
        if action_in(state.options[option]) == action:
            take_option(state, option)
            return True
    return False


@routine
def asked_option(state: State, seat: int) -> int:
    """The option that a compiled script chooses. For any other answer, the turn's code must end and run again."""
    if state.may_consult:
        state.decider, state.is_consulting[0] = core_seat(state, seat), True
        choice = call_at(state.consult, state, 0, 0, 0)
        state.is_consulting[0] = False
        if choice >= 0:
            return choice
        state.stop = -choice
    interrupt(state, ASKED)
    return 0


@routine
def settle(state: State, seat: int, question: int, is_secret: bool) -> None:
    """Answer the options if they leave no choice, or if a sampled world is still catching up. Otherwise, ask."""
    if state.option_count == 0:
        raise ValueError("ask was given no options, so the seat has no move. Test for that first")
    state.asked, state.question, state.is_secret = seat, question, is_secret
    action = guided(state)
    if action == UNTOLD:
        option = 0
        if state.option_count > 1 and state.place >= state.guide.step_count:
            option = asked_option(state, seat)
        elif state.option_count > 1:
            option = streams.below(state.luck, state.option_count)
        take_option(state, option)
    elif not answer(state, action):
        interrupt(state, IMPOSSIBLE)


@routine
def next_answer(state: State, seat: int) -> int:
    """The place of the chosen option."""
    place = next_value(state)
    step = state.steps[state.place - 1]
    if step.witnesses == EVERYONE:
        for earlier in range(RECENT - 1, 0, -1):
            state.cells[earlier] = state.cells[earlier - 1]
        state.cells[0] = step.told + 1
    if state.story:
        if step.witnesses != EVERYONE:
            tell(state, HIDDEN_ANSWER, seat, NO_CARD, NO_TARGET, EVERYONE, 0)
        first_seat = blueprint_at(state.rules.blueprint).first_seat_action
        target = (seat + step.told - first_seat) % state.players if step.told >= first_seat else NO_TARGET
        tell(state, FIRST_ANSWER + min(step.told, first_seat), seat, NO_CARD, target, step.witnesses, 0)
    return place


@routine
def end_game(state: State, winners: int) -> None:
    """`winners` has a bit for each. Among several, a lot decides."""
    state.winner, state.is_tied, count = NOBODY, False, 0
    for seat in range(state.players):
        if winners >> seat & 1:
            count += 1
            tell(state, WIN, seat, NO_CARD, NO_TARGET, EVERYONE, 0)
            if count == 1 or streams.below(state.luck, count) == 0:
                state.winner = core_seat(state, seat)
    state.is_tied = count > 1
    interrupt(state, WON)


# Moving, shuffling and showing cards, and keeping track of who knows which.

TOP = -1  # in the place of a kind: whichever card lies on top
NO_COPY = -1


@routine
def start_of(state: State, pile: int) -> int:
    """The cell that holds a pile's size. This reads a view too."""
    blueprint = blueprint_at(state.rules.blueprint)
    return blueprint.first_pile_cell + pile * blueprint.pile_cells


@routine
def part_of(card: int, part: int) -> int:
    return card >> part & 255


@routine
def life_of(card: int) -> int:
    return card >> LIFE or part_of(card, COPY)


@routine
def note_life(state: State, card: int) -> None:
    if state.recording:
        state.life_kinds[life_of(card)] = card & 255
        state.life_witnesses[life_of(card)] |= part_of(card, SEEN)


@routine
def forget(state: State, start: int, seats: int) -> None:
    for cell in range(start + 1, start + 1 + state.cells[start]):
        state.cells[cell] &= ~(seats << SEEN)


@routine
def cell_of(state: State, start: int, kind: int) -> int:
    size = state.cells[start]
    if size == 0 and kind == TOP:
        raise ValueError("the pile is empty. Test for that first")
    for cell in range(start + size, start, -1):
        if kind == TOP or state.cells[cell] & 255 == kind:
            return cell
    raise ValueError("the pile does not hold that card")


@routine
def take_out(state: State, start: int, cell: int) -> None:
    for later in range(cell, start + state.cells[start]):
        state.cells[later] = state.cells[later + 1]
    state.cells[start] -= 1


@routine
def hide_which_left(state: State, start: int, card: int, witnesses: int, outsiders: int) -> None:
    """Outsiders cannot see from where in a pile a card came, so what they knew of the pile must not tell them."""
    forget(state, start, outsiders & ~witnesses)
    unsure = outsiders & witnesses & ~part_of(card, SEEN)  # it may have been a copy that they knew
    for cell in range(start + 1, start + 1 + state.cells[start]):
        if unsure and state.cells[cell] & 255 == card & 255:
            forgetting = unsure & part_of(state.cells[cell], SEEN)
            state.cells[cell] &= ~(forgetting << SEEN)
            unsure &= ~forgetting


@routine
def move_card(state: State, source: int, target: int, kind: int, to_bottom: bool) -> int:
    """Returns the card's kind."""
    blueprint, start = blueprint_at(state.rules.blueprint), start_of(state, source)
    cell = cell_of(state, start, kind)
    card, watchers = state.cells[cell], blueprint.pile_watchers[source]
    witnesses = watchers | blueprint.pile_watchers[target]
    take_out(state, start, cell)
    if kind == TOP and watchers == 0:
        witnesses |= part_of(card, SEEN)
    elif watchers != EVERYONE:
        hide_which_left(state, start, card, witnesses, EVERYONE & ~watchers)
    card = card & ~(EVERYONE << SEEN) | witnesses << SEEN
    note_life(state, card)
    start = start_of(state, target)
    state.cells[start] += 1
    cell = start + state.cells[start]
    while to_bottom and cell > start + 1:
        state.cells[cell] = state.cells[cell - 1]
        cell -= 1
    state.cells[cell] = card
    giver, taker = blueprint.pile_owners[source], blueprint.pile_owners[target]
    is_dealt = state.on_turn == NO_SEAT and source == blueprint.deck and taker == state.treatment.seat
    if is_dealt and state.first_dealt == NO_COPY:
        state.first_dealt = part_of(card, COPY)
    if state.counts_cards and is_news(state) and state.on_turn != NO_SEAT and source != target:
        is_from_hand = blueprint.pile_names[source] == blueprint.table_piles
        count_use(state, giver, card & 255, PLAYED, int(is_from_hand))
    action = FIRST_MOVE + blueprint.pile_names[source] * MOST_PILES + blueprint.pile_names[target]
    tell(state, action, giver, card & 255, taker, witnesses, 0)
    return card & 255


@routine
def mix(state: State, first: int, count: int, key: int) -> None:
    for place in range(1, count):
        other = first + ((scramble(key, place) >> 31) * (place + 1) >> 32)
        state.cells[first + place], state.cells[other] = state.cells[other], state.cells[first + place]


@routine
def known_kind(state: State, card: int) -> int:
    return state.guide.kinds[life_of(card)] if life_of(card) < state.guide.life_count else UNTOLD


@routine
def deal_out(state: State, first_pile: int, last_pile: int, back: int, key: int) -> bool:
    """For a sampled world, rearrange the kinds of the cards with this back. Those that the seat has seen take their
    places, and the others are drawn from a sorted list, so nothing is left of how they truly lay.

    False if a card that the seat has seen is not among them.
    """
    count = 0
    for pile in range(first_pile, last_pile + 1):
        start = start_of(state, pile)
        for cell in range(start + 1, start + 1 + state.cells[start]):
            if part_of(state.cells[cell], BACK) == back:
                place, count = count, count + 1
                while place and state.unplaced[place - 1] > state.cells[cell] & 255:
                    state.unplaced[place] = state.unplaced[place - 1]
                    place -= 1
                state.unplaced[place] = state.cells[cell] & 255
    for are_known in (True, False):
        for pile in range(first_pile, last_pile + 1):
            start = start_of(state, pile)
            for cell in range(start + 1, start + 1 + state.cells[start]):
                kind = known_kind(state, state.cells[cell])
                if part_of(state.cells[cell], BACK) != back or (kind != UNTOLD) != are_known:
                    continue
                place = 0 if are_known else (scramble(key, cell) >> 31) * count >> 32
                while are_known and place < count and state.unplaced[place] != kind:
                    place += 1
                if place == count:
                    return False
                state.cells[cell] = state.cells[cell] & ~255 | state.unplaced[place]
                count -= 1
                for later in range(place, count):
                    state.unplaced[later] = state.unplaced[later + 1]
    return True


@routine
def shuffle_pile(state: State, pile: int) -> None:
    """Its cards get one back, and new lives that tell nothing of where they lay."""
    blueprint, start, key = blueprint_at(state.rules.blueprint), start_of(state, pile), shuffling_key(state)
    size, back = state.cells[start], 255
    mix(state, start + 1, size, key)
    for cell in range(start + 1, start + 1 + size):
        back = min(back, part_of(state.cells[cell], BACK))
    for cell in range(start + 1, start + 1 + size):
        life = min(state.life_count, LIVES - 1)  # the last life is shared, and never counts as seen
        kept = state.cells[cell] & (255 | 255 << COPY)
        state.cells[cell] = kept | blueprint.pile_watchers[pile] << SEEN | back << BACK | life << LIFE
        state.life_witnesses[life], state.life_count = 0, life + 1
        note_life(state, state.cells[cell])
    if state.life_count - size < state.guide.life_count and not deal_out(state, pile, pile, back, key):
        interrupt(state, IMPOSSIBLE)
    tell(state, SHUFFLE, blueprint.pile_owners[pile], NO_CARD, NO_TARGET, EVERYONE, blueprint.pile_names[pile])


@routine
def show_cards(state: State, pile: int, seats: int, kind: int, count: int) -> None:
    """Show one card of a kind, or else so many from the top."""
    blueprint, start = blueprint_at(state.rules.blueprint), start_of(state, pile)
    last = start + state.cells[start] if kind == TOP else cell_of(state, start, kind)
    for cell in range(last, max(start, last - count), -1):
        card, viewers = state.cells[cell], seats
        for other in range(start + 1, start + 1 + state.cells[start]):
            if kind != TOP and state.cells[other] & 255 == kind:
                viewers &= ~part_of(state.cells[other], SEEN)  # it may be the copy that they know already
        state.cells[cell] = card | viewers << SEEN
        note_life(state, card | seats << SEEN)
        for seat in range(state.players):
            if seats == 1 << seat or (seats == EVERYONE and seat == 0):
                witnesses, viewer = seats | blueprint.pile_watchers[pile], NO_TARGET if seats == EVERYONE else seat
                tell(
                    state, SHOW, blueprint.pile_owners[pile], card & 255, viewer, witnesses, blueprint.pile_names[pile]
                )
