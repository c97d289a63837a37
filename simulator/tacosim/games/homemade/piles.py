"""Moving, shuffling and showing cards, and keeping track of who knows which."""

from tacosim.compiler.intrinsics import scramble
from tacosim.compiler.routines import routine
from tacosim.engine.counting import PLAYED, count_use
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, State
from tacosim.games.homemade.declaration import MOST_PILES
from tacosim.games.homemade.state import (
    BACK,
    COPY,
    FIRST_MOVE,
    IMPOSSIBLE,
    LIFE,
    LIVES,
    NO_SEAT,
    SEEN,
    SHOW,
    SHUFFLE,
    blueprint_at,
)
from tacosim.games.homemade.steps import UNTOLD, interrupt, is_news, shuffling_key, tell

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
