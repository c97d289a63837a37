"""The records of a user's game, and what a turn does to them: rolls, decisions, and moving cards."""

from typing import Any

from tacosim import limits
from tacosim.engine import streams
from tacosim.engine.cards import DISCARDED, PLAYED, count_use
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
from tacosim.jit.build import by_type, rare_routine, routine
from tacosim.jit.intrinsics import call_at, pointer_to, scramble
from tacosim.kit.declare import MOST_NUMBERS, MOST_PILES, MOST_SETTINGS, RECENT

# The records of a user's game. They are the same for every such game, so the engine is compiled only once.
#
# The table is one array of cells: its numbers, each seat's numbers, and then the piles. A pile is its size, and then
# its cards from the bottom up. Where all these lie is data, in a blueprint.

CELLS, PILES = 4096, limits.SEATS * MOST_PILES
MOST_TURNS, MOST_STEPS = 5000, 1000  # in a game; and decisions, rolls and shuffles in a turn
MOST_SIGHTS = 20_000  # in a game that has worlds
LATEST_ROLLS, LATEST_ANSWERS = 2, 1024

# The parts of a card's cell, by their lowest bits. Its kind is below them.
# SEEN has a bit for each seat that knows which card lies there. Cards with one BACK cannot be told apart face down.
# In a sampled world, a LIFE lasts from one shuffle to the next. It is 0 for the first, which has the COPY's number.
SEEN, COPY, BACK, LIFE = 8, 16, 24, 32

# Why the code of a turn stopped before its end.
FAILED, ASKED, WON, IMPOSSIBLE = range(4)
NO_SEAT = -1

# What a story tells. Moves of cards follow, one for each pair of piles, and then the answers, one for each action.
TURN, ROLL, HIDDEN_ROLL, HIDDEN_ANSWER, SHUFFLE, SHOW, OUT, WIN, FIRST_MOVE = range(9)
FIRST_ANSWER = FIRST_MOVE + MOST_PILES**2

# The actions are the words, the numbers, False and True, and then the seats. None is the empty word. A tuple has its
# parts' actions, each plus 1, as digits.
LOWEST_OPTION, HIGHEST_OPTION = -20, 200
PART_BITS, MOST_PARTS = 9, 3
FIRST_TUPLE, TUPLE_FLAG = 1 << PART_BITS, 4
NO_ACTION, FURTHER_PART = -1, -1  # the second is in a story, where an answer's first part has its question

# A network's inputs from one cell: a bit for each of some steps that it reaches.
READING = record(cell="i4", first_step="i4", steps="i4", is_word="?")
PILE_READING = record(start="i4", planes="i4", has_top="?")
BLUEPRINT = record(
    kinds="i8",
    texts="i8",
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

# Something that happens in view of the table. All see `what` it is: one of these events, and its details above it.
# Only its witnesses are `told` the card, the face, the question or the answer. Nobody else notices a NUMBER change.
SIGHT = record(what="i8", told="i8", witnesses="i8")
NEW_TURN, NUMBER, MOVED, SHOWN, MOVED_BY_NAME, SHOWN_BY_NAME, SHUFFLED, ROLLED, QUESTION, ANSWER = range(10)
EVENT_BITS = 4
UNTOLD, CLASH = -(2**62), -(2**61)

STATE = state_record(
    record(blueprint="i8", code="i8"),  # two addresses: `code` is that of the game's set-up and turn
    on_turn="i8",  # NO_SEAT during the set-up
    rotation="i8",  # the game's own number for the seat that the core calls 0
    outcome="i8",
    asked="i8",
    question="i8",
    is_secret="?",
    is_tied="?",
    teams_are_guessed="?",
    winning_seats="i8",  # a bit for each that the code named
    guide="i8",  # in a sampled world, the address of its notes
    may_consult="?",  # a decision can be answered within the turn's code, which then need not run again
    is_consulting=("u1", 1),  # so an exception is a script's, and no fault of the game
    place="i8",  # among the steps, while the turn runs
    first_untold="i8",  # what follows so many steps is not yet in the story
    step_count="i8",
    life_count="i8",
    answer_count="i8",
    lives_before="i8",  # when the turn began
    answers_before="i8",
    sight_count="i8",
    first_dealt="i8",  # the copy that a study's seat is dealt first
    option_count="i8",
    offer_count="i8",
    is_disordered=("u1", PILES),  # a card has left the pile from a place that outsiders did not see
    options=("i4", MAX_MOVES),
    option_places=("i4", MAX_MOVES),
    offered=("i8", FIRST_TUPLE),  # for each action but a tuple, the latest offer that had it
    cells=("i8", CELLS),
    cells_before=("i8", CELLS),  # when the turn began
    numbers_seen=("i8", MOST_NUMBERS),  # as the sights so far have them
    steps=(STEP, MOST_STEPS),
    answers=("i8", LATEST_ANSWERS),  # a ring of the open ones, each a move's code with its seat above it
    sights=(SIGHT, MOST_SIGHTS),  # kept only while recording
)

VIEW = view_record(
    rules=record(blueprint="i8"),
    players="i8",
    turns="i8",
    on_turn="i8",
    question="i8",
    rolls=("i8", LATEST_ROLLS),  # of this turn, the latest first, or 0
    cells=("i8", CELLS),  # with the seats counted from the viewer, and its secrets blank
    answer_count="i8",
    answers=("i8", LATEST_ANSWERS),
)
VIEW_PARTS = ("rules", "turns", "on_turn", "question", "rolls", "cells", "answers")


# The steps of a turn: its rolls, shuffles and decisions. Each is made once, and read back when it runs again.

ENDLESS_TURN = f"the turn has not ended after {MOST_STEPS:,} decisions, rolls and shuffles"
PARTED_TEAM = "seats that shared one fate in every random game have now parted. Write TEAMS = 0 at the top of the file"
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


@rare_routine
def sight(state: State, event: int, details: int, told: int, witnesses: int, subject: int) -> int:
    """A true game notes it. A world that is being built is held to it instead, and may be given another outcome."""
    entry = state.sights[min(state.sight_count, MOST_SIGHTS - 1)]
    entry.what, entry.told, entry.witnesses = event | details << EVENT_BITS, told, witnesses
    if not state.guide:
        state.sight_count += 1
        return told
    outcome = call_at(state.world_rules, state, subject, 0, 0)
    if outcome == CLASH:
        interrupt(state, IMPOSSIBLE)
    return outcome


@rare_routine
def sight_numbers(state: State) -> None:
    blueprint = blueprint_at(state.rules.blueprint)
    for cell in range(RECENT, blueprint.first_pile_cell):
        if state.cells[cell] != state.numbers_seen[cell]:
            state.numbers_seen[cell] = state.cells[cell]
            sight(state, NUMBER, cell, state.cells[cell], blueprint.number_watchers[cell], 0)


@routine
def sight_turn(state: State) -> None:
    if state.recording and is_news(state):
        sight_numbers(state)
        sight(state, NEW_TURN, state.on_turn + 1, 0, EVERYONE, 0)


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
        face = 1 + streams.below(state.luck, sides)
        if state.recording:
            face = sight(state, ROLLED, witnesses, face, witnesses, sides)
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
    return code >> 3 if code & TUPLE_FLAG else (code & 255) << 7 | code >> 24


@routine
def code_for(action: int) -> int:
    if action >= FIRST_TUPLE:
        return action << 3 | TUPLE_FLAG
    return move_code(action >> 7, NO_CARD, NO_TARGET, action & 127)


@routine
def action_part(action: int, place: int) -> int:
    """Past a tuple's end this is NO_ACTION. Any other action is its own only part."""
    if action < FIRST_TUPLE:
        return NO_ACTION if place else action
    return (action >> PART_BITS * place & FIRST_TUPLE - 1) - 1


@routine
def names_card(action: int, kind: int) -> bool:
    return (
        action_part(action, 0) == kind + 1 or action_part(action, 1) == kind + 1 or action_part(action, 2) == kind + 1
    )


@routine
def option_with(state: State, action: int) -> int:
    for option in range(state.option_count):
        if state.options[option] == code_for(action):
            return option
    return NO_ACTION


@routine
def begin_offer(state: State) -> None:
    state.option_count = 0
    state.offer_count += 1


@routine
def offer(state: State, action: int, place: int) -> None:
    """An option that comes again is left out."""
    if action >= FIRST_TUPLE:
        if option_with(state, action) != NO_ACTION:
            return
    elif state.offered[action] == state.offer_count:
        return
    else:
        state.offered[action] = state.offer_count
    if state.option_count == MAX_MOVES:
        raise ValueError(TOO_MANY_OPTIONS)
    state.options[state.option_count] = code_for(action)
    state.option_places[state.option_count] = place
    state.option_count += 1


@routine
def take_option(state: State, option: int) -> None:
    witnesses = 1 << state.asked if state.is_secret else EVERYONE
    add_step(state, state.option_places[option], action_in(state.options[option]), witnesses, False)
    if state.recording and not state.guide:
        sight(state, ANSWER, 0, action_in(state.options[option]), witnesses, 0)


@rare_routine
def sight_question(state: State) -> int:
    """Returns the option that a world takes, or NO_ACTION if the seat is to be asked."""
    sight_numbers(state)
    options = state.question
    for option in range(state.option_count):
        options ^= scramble(state.options[option], 1)
    details = state.asked | (0 if state.is_secret else state.question + 1) << 3
    option = sight(state, QUESTION, details, options, 1 << state.asked, 0)
    if state.guide and option == NO_ACTION:
        interrupt(state, ASKED)
    return option if state.guide else NO_ACTION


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
    """Nobody is asked if the options leave no choice, or if a sampled world is still catching up."""
    if state.option_count == 0:
        raise ValueError("ask was given no options, so the seat has no move. Test for that first")
    state.asked, state.question, state.is_secret = seat, question, is_secret
    option = sight_question(state) if state.recording else NO_ACTION
    if option == NO_ACTION:
        option = asked_option(state, seat) if state.option_count > 1 else 0
    take_option(state, option)


@rare_routine
def tell_answer(state: State, seat: int, question: int, action: int, witnesses: int) -> None:
    if witnesses != EVERYONE:
        tell(state, HIDDEN_ANSWER, seat, NO_CARD, NO_TARGET, EVERYONE, 0)
    first_seat = blueprint_at(state.rules.blueprint).first_seat_action
    for place in range(MOST_PARTS):
        part = action_part(action, place)
        if part != NO_ACTION:
            target = (seat + part - first_seat) % state.players if part >= first_seat else NO_TARGET
            gauge = FURTHER_PART if place else question
            tell(state, FIRST_ANSWER + min(part, first_seat), seat, NO_CARD, target, witnesses, gauge)


@routine
def next_answer(state: State, seat: int, question: int) -> int:
    """The place of the chosen option."""
    place = next_value(state)
    step = state.steps[state.place - 1]
    if step.witnesses == EVERYONE:
        for earlier in range(RECENT - 1, 0, -1):
            state.cells[earlier] = state.cells[earlier - 1]
        state.cells[0] = step.told + 1
        state.answers[state.answer_count & LATEST_ANSWERS - 1] = step.told | seat << 32
        state.answer_count += 1
    if state.story:
        tell_answer(state, seat, question, step.told, step.witnesses)
    return place


@rare_routine
def end_game(state: State, winners: int) -> None:
    """`winners` has a bit for each seat. A seat wins for its team, and among several sides, a lot decides."""
    state.winner, state.winning_seats, count = NOBODY, winners, 0
    sides = state.teams or state.players
    for seat in range(state.players):
        if state.teams_are_guessed and (winners >> seat ^ winners >> seat % sides) & 1:
            raise RuntimeError(PARTED_TEAM)
    for seat in range(state.players):
        winners |= (winners >> seat & 1) << seat % sides
    for seat in range(state.players):
        if winners >> seat % sides & 1:
            tell(state, WIN, seat, NO_CARD, NO_TARGET, EVERYONE, 0)
            count += seat < sides
            if seat < sides and (count == 1 or streams.below(state.luck, count) == 0):
                state.winner = core_seat(state, seat) % sides
    state.is_tied = count > 1
    interrupt(state, WON)


# Moving, shuffling and showing cards, and keeping track of who knows which.

TOP = -1  # in the place of a kind: whichever card lies on top
FIRST_PLACE = 256  # and this, plus a place in the pile: whichever lies there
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
def forget(state: State, start: int, seats: int) -> None:
    for cell in range(start + 1, start + 1 + state.cells[start]):
        state.cells[cell] &= ~(seats << SEEN)


@routine
def cell_of(state: State, start: int, kind: int) -> int:
    size = state.cells[start]
    if kind >= FIRST_PLACE:
        return start + 1 + kind - FIRST_PLACE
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


@rare_routine
def count_departure(state: State, owner: int, kind: int, is_by_place: bool) -> None:
    """A card that leaves a hand is played if its owner has chosen it in this turn, and otherwise discarded."""
    is_chosen = is_by_place
    for place in range(state.place):
        is_chosen |= not state.steps[place].is_roll and names_card(state.steps[place].told, kind)
    count_use(state, owner, kind, PLAYED if is_chosen else DISCARDED, 1)


@routine
def move_card(state: State, source: int, target: int, kind: int, to_bottom: bool) -> int:
    """Returns the card's kind."""
    blueprint, start = blueprint_at(state.rules.blueprint), start_of(state, source)
    cell = cell_of(state, start, kind)
    watchers = blueprint.pile_watchers[source]
    witnesses = watchers | blueprint.pile_watchers[target]
    is_followed = (kind == TOP and watchers == 0) or (kind >= FIRST_PLACE and not state.is_disordered[source])
    if is_followed:
        witnesses |= part_of(state.cells[cell], SEEN)
    if state.recording and is_news(state):
        event = MOVED_BY_NAME if TOP < kind < FIRST_PLACE else MOVED
        sight(state, event, source | target << 8, state.cells[cell] & 255, witnesses, cell)
    card = state.cells[cell]
    take_out(state, start, cell)
    if watchers != EVERYONE and not is_followed:
        hide_which_left(state, start, card, witnesses, EVERYONE & ~watchers)
        state.is_disordered[source] = 1
    card = card & ~(EVERYONE << SEEN) | witnesses << SEEN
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
    if state.counts_cards and is_news(state) and state.on_turn != NO_SEAT:
        hand = blueprint.table_piles
        if blueprint.pile_names[source] == hand != blueprint.pile_names[target]:
            count_departure(state, giver, card & 255, kind >= FIRST_PLACE)
    action = FIRST_MOVE + blueprint.pile_names[source] * MOST_PILES + blueprint.pile_names[target]
    tell(state, action, giver, card & 255, taker, witnesses, 0)
    return card & 255


@routine
def mix(state: State, first: int, count: int, key: int) -> None:
    for place in range(1, count):
        other = first + ((scramble(key, place) >> 31) * (place + 1) >> 32)
        state.cells[first + place], state.cells[other] = state.cells[other], state.cells[first + place]


@routine
def shuffle_pile(state: State, pile: int) -> None:
    """Its cards get one back."""
    blueprint, start, key = blueprint_at(state.rules.blueprint), start_of(state, pile), shuffling_key(state)
    size, watchers, back = state.cells[start], blueprint.pile_watchers[pile], 255
    mix(state, start + 1, size, key)
    if state.guide or (state.recording and is_news(state)):
        sight(state, SHUFFLED, pile, 0, EVERYONE, pile)
    for cell in range(start + 1, start + 1 + size):
        back = min(back, part_of(state.cells[cell], BACK))
    for cell in range(start + 1, start + 1 + size):
        if watchers and state.recording and is_news(state):
            sight(state, SHOWN, pile, state.cells[cell] & 255, watchers, cell)
        state.cells[cell] = state.cells[cell] & ~(255 << SEEN | 255 << BACK) | watchers << SEEN | back << BACK
    tell(state, SHUFFLE, blueprint.pile_owners[pile], NO_CARD, NO_TARGET, EVERYONE, blueprint.pile_names[pile])


@routine
def show_cards(state: State, pile: int, seats: int, kind: int, count: int) -> None:
    """Show one card, by its kind or its place, or else so many from the top."""
    blueprint, start = blueprint_at(state.rules.blueprint), start_of(state, pile)
    last = start + state.cells[start] if kind == TOP else cell_of(state, start, kind)
    for cell in range(last, max(start, last - count), -1):
        witnesses, is_named = seats | blueprint.pile_watchers[pile], TOP < kind < FIRST_PLACE
        if state.recording and is_news(state):
            sight(
                state, SHOWN_BY_NAME if is_named else SHOWN, pile | seats << 8, state.cells[cell] & 255, witnesses, cell
            )
        card, viewers = state.cells[cell], seats
        for other in range(start + 1, start + 1 + state.cells[start]):
            if state.cells[other] & 255 == kind:
                viewers &= ~part_of(state.cells[other], SEEN)  # it may be the copy that they know already
        state.cells[cell] = card | viewers << SEEN
        for seat in range(state.players):
            if seats == 1 << seat or (seats == EVERYONE and seat == 0):
                viewer = NO_TARGET if seats == EVERYONE else seat
                tell(
                    state, SHOW, blueprint.pile_owners[pile], card & 255, viewer, witnesses, blueprint.pile_names[pile]
                )
