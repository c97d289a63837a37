"""Worlds of a user's game: whole games in which one seat would have seen all that it has seen.

A world is played from the start by the game's own code, and held to the seat's sights. Whatever the seat did not see is
guessed: which card lies where after each shuffle, the secret rolls, and the secret answers, which are drawn from each
seat's strategy. A clash with a sight is repaired by trading cards that the seat has not seen, as in the min-conflicts
heuristic, or else by a random change. Only a pass that needs no repair is a world. The true game is never consulted.
"""

from tacosim import limits
from tacosim.engine import streams
from tacosim.engine.records import NO_CARD, NO_TARGET, NOBODY, SCORING, STREAM, Record, State, View, record
from tacosim.jit.build import rare_routine, routine
from tacosim.jit.intrinsics import RAISED, address_of, call_at, copy, copy_start, pointer_to, scramble
from tacosim.kit.declare import MOST_NUMBERS
from tacosim.kit.engine import (
    CELL_BYTES,
    begin_turn,
    copy_cells,
    following_seat,
    lay_out,
    own_seat,
    run_code,
    show_cells,
)
from tacosim.kit.table import (
    ASKED,
    BACK,
    CELLS,
    CLASH,
    COPY,
    EVENT_BITS,
    LIFE,
    MOST_PARTS,
    MOST_SIGHTS,
    MOVED,
    MOVED_BY_NAME,
    NO_ACTION,
    NO_SEAT,
    NUMBER,
    QUESTION,
    ROLLED,
    SEEN,
    SHOWN_BY_NAME,
    SHUFFLED,
    UNTOLD,
    action_in,
    action_part,
    blueprint_at,
    core_seat,
    names_card,
    option_with,
    part_of,
    start_of,
)

LIVES = 20_000
MOST_PASSES, MOST_TURNS_RUN, TRIES_AT_A_TURN = 3000, 200_000, 24  # for one world
HOPELESS = 3  # after so many failures and no success, a decision has no worlds
FAITHFUL_PASSES = 24  # after so many, a secret answer may be one that the seat's strategy would not give
LATEST_GUESSES = 6  # which most often cause a clash
ANY, ANY_SEAT, OFFERED, NO_LIFE = -1, -2, -2, -1
STUCK, TRY_TURN_AGAIN, TRY_GAME_AGAIN = range(3)

# A secret roll or answer is drawn by its salt, unless a later sight has forced it.
SECRET = record(salt="i4", forced="i4")
GUESS = record(kinds=("i1", LIVES), secrets=(SECRET, MOST_SIGHTS))
NOTES = record(
    code="i8",
    viewer="i8",
    teams="i8",
    scoring=SCORING,
    ignores_options="?",  # those of the open decision, so that `check` can see whether they give a secret away
    sight_count="i8",
    failures="i8",
    has_world="?",
    key="i8",  # of the latest world, which the next playout often shares
    is_solved="?",
    # The search for one world.
    luck=STREAM,
    passes="i8",  # of all worlds
    first_pass="i8",
    turns_run="i8",
    place="i8",  # among the sights
    turn_place="i8",
    verdict="i8",
    is_repaired="?",
    lives_guessed="i8",
    secret_count="i8",
    numbers_before=("i8", MOST_NUMBERS),
    cells_seen=("i8", CELLS),
    sights=(record(what="i8", told="i8"), MOST_SIGHTS),
    secrets_met=(record(place="i4", seat="i4", action="i4"), MOST_SIGHTS),  # in this pass
    # A life has the one that its card had before, the first of its shuffle, and the latest pass in which it was seen.
    lives=(record(parent="i4", shuffle="i4", seen_in="i8"), LIVES),
    guess=GUESS,
    best_guess=GUESS,
)
SECRET_BYTES = SECRET.itemsize
notes_at = pointer_to(NOTES)


@routine
def take_notes(state: State, seat: int, notes: Record) -> None:
    notes.code, notes.viewer, notes.teams = state.rules.code, own_seat(state, seat), state.teams
    copy(notes.scoring, state.scoring)
    notes.sight_count, notes.has_world, notes.is_solved = 0, False, False
    notes.failures = HOPELESS if state.sight_count >= MOST_SIGHTS else 0
    for place in range(min(state.sight_count, MOST_SIGHTS)):
        entry, own = state.sights[place], notes.sights[notes.sight_count]
        is_witness = entry.witnesses >> notes.viewer & 1
        own.what, own.told = entry.what, entry.told if is_witness else UNTOLD
        notes.sight_count += is_witness or entry.what % (1 << EVENT_BITS) != NUMBER


# Trading the kinds of cards that the seat has not seen.


@routine
def life_of(card: int) -> int:
    return card >> LIFE or part_of(card, COPY)


@routine
def is_pinned(notes: Record, life: int) -> bool:
    return notes.lives[life].seen_in == notes.passes


@rare_routine
def traced_back(notes: Record, first: int, second: int, trades: bool) -> bool:
    """True if two cards have been unseen since they were in one shuffle. If it `trades`, they then change kinds."""
    kinds = notes.guess.kinds
    while first != NO_LIFE and second != NO_LIFE and not (is_pinned(notes, first) or is_pinned(notes, second)):
        if notes.lives[first].shuffle == notes.lives[second].shuffle:
            if trades:
                kinds[first], kinds[second] = kinds[second], kinds[first]
            return True
        if notes.lives[first].shuffle < notes.lives[second].shuffle:
            first, second = second, first
        if trades:
            kinds[first] = kinds[second]
        first = notes.lives[first].parent
    return False


@rare_routine
def relabel(state: State, notes: Record) -> None:
    for pile in range(blueprint_at(state.rules.blueprint).piles_in_use):
        start = start_of(state, pile)
        for cell in range(start + 1, start + 1 + state.cells[start]):
            state.cells[cell] = state.cells[cell] & ~255 | notes.guess.kinds[life_of(state.cells[cell])]


@routine
def is_offered(state: State, kind: int) -> bool:
    for option in range(state.option_count):
        if names_card(action_in(state.options[option]), kind):
            return True
    return False


@rare_routine
def unseen_card(state: State, notes: Record, owner: int, kind: int, partner: int) -> int:
    """The life of a random one with this owner and kind that can trade with `partner`, or NO_LIFE.

    Those that an earlier pass went on to show are seldom taken, since that would only undo a repair.
    """
    blueprint, chosen, total = blueprint_at(state.rules.blueprint), NO_LIFE, 0
    for pile in range(blueprint.piles_in_use):
        start, its_owner = start_of(state, pile), blueprint.pile_owners[pile]
        is_wanted = owner == ANY or owner == its_owner or (owner == ANY_SEAT and its_owner != NO_TARGET)
        for cell in range(start + 1, start + 1 + state.cells[start] * is_wanted):
            life, own = life_of(state.cells[cell]), state.cells[cell] & 255
            is_kind = is_offered(state, own) if kind == OFFERED else kind == ANY or kind == own
            if is_pinned(notes, life) or not is_kind:
                continue
            if partner == NO_LIFE or (life != partner and traced_back(notes, life, partner, False)):
                weight = 1 if notes.lives[life].seen_in >= notes.first_pass else 8
                total += weight
                chosen = life if streams.below(notes.luck, total) < weight else chosen
    return chosen


@rare_routine
def trade(state: State, notes: Record, life: int, kind: int) -> bool:
    """Give a card the kind of another, or any other kind. False if it cannot be done."""
    other = NO_LIFE if life == NO_LIFE else unseen_card(state, notes, ANY, kind, life)
    if other == NO_LIFE:
        return False
    traced_back(notes, life, other, True)
    relabel(state, notes)
    notes.is_repaired = True
    return True


@routine
def copies_held(state: State, notes: Record, owner: int, kind: int, only_pinned: bool) -> int:
    """In the owner's piles that the seat does not see."""
    blueprint, copies = blueprint_at(state.rules.blueprint), 0
    for pile in range(blueprint.table_piles, blueprint.piles_in_use):
        start = start_of(state, pile)
        if blueprint.pile_owners[pile] == owner and not blueprint.pile_watchers[pile] >> notes.viewer & 1:
            for cell in range(start + 1, start + 1 + state.cells[start]):
                card = state.cells[cell]
                copies += card & 255 == kind and (not only_pinned or is_pinned(notes, life_of(card)))
    return copies


# Holding a world to each sight. These return CLASH, with a verdict in the notes, or else what the sight's caller needs.


@routine
def clash(notes: Record, verdict: int) -> int:
    notes.verdict = verdict
    return CLASH


@routine
def meet_secret(notes: Record, seat: int) -> int:
    """Returns the key of its luck."""
    met = notes.secrets_met[notes.secret_count]
    met.place, met.seat, met.action = notes.place - 1, seat, NO_ACTION
    notes.secret_count += 1
    return scramble(scramble(notes.key, met.place), notes.guess.secrets[met.place].salt) | 1


@rare_routine
def follow_shuffle(state: State, notes: Record, pile: int) -> None:
    """Lay the cards as the guess has them, where the pile allows. Playouts come here too, as their turn runs again."""
    start, first = start_of(state, pile), state.life_count
    end = start + 1 + state.cells[start]
    for cell in range(start + 1, end):
        life = first + cell - start - 1
        for other in range(cell, end if life < notes.lives_guessed else cell):
            if state.cells[other] & 255 == notes.guess.kinds[life]:
                state.cells[cell], state.cells[other] = state.cells[other], state.cells[cell]
                break
        if state.recording:
            notes.lives[life].parent, notes.lives[life].shuffle = life_of(state.cells[cell]), first
            notes.lives[life].seen_in -= is_pinned(notes, life)  # in a turn that is tried again
            notes.guess.kinds[life] = state.cells[cell] & 255
            state.cells[cell] = state.cells[cell] & (1 << LIFE) - 1 | life << LIFE
    state.life_count += state.cells[start]
    notes.lives_guessed = max(notes.lives_guessed, state.life_count * state.recording)


@rare_routine
def follow_card(state: State, notes: Record, pile: int, cell: int, told: int, is_named: bool) -> int:
    life, kind = life_of(state.cells[cell]), state.cells[cell] & 255
    owner = blueprint_at(state.rules.blueprint).pile_owners[pile]
    for number in range(notes.secret_count - 1 if is_named and kind != told else -1, -1, -1):
        met = notes.secrets_met[number]
        if met.action == kind + 1 and (owner == met.seat or owner == NO_TARGET):  # a secret answer named the wrong card
            notes.guess.secrets[met.place].forced, notes.is_repaired = told + 1, True
            return clash(notes, TRY_TURN_AGAIN if met.place >= notes.turn_place else TRY_GAME_AGAIN)
    if kind != told and not trade(state, notes, life, told):
        return clash(notes, STUCK)
    is_by_luck = is_named and kind == told and notes.passes == notes.first_pass and not notes.is_solved
    if is_by_luck and owner != NO_TARGET and not copies_held(state, notes, owner, kind, True):
        # The rest of a hand should be as random as if this card had been put there, or second copies would be too rare.
        slot, twin = unseen_card(state, notes, owner, ANY, NO_LIFE), unseen_card(state, notes, ANY, kind, NO_LIFE)
        if (
            slot != NO_LIFE
            and twin != NO_LIFE
            and twin != life
            and slot != life
            and traced_back(notes, slot, twin, False)
        ):
            traced_back(notes, slot, twin, True)
            relabel(state, notes)
            notes.is_repaired = True
    notes.lives[life].seen_in = notes.passes
    return clash(notes, TRY_TURN_AGAIN) if is_named and kind != told else told


@rare_routine
def make_possible(state: State, notes: Record, action: int) -> bool:
    """Give the seat that is asked the card that its answer names, or take away one that forbids that answer."""
    seat = state.asked
    for place in range(MOST_PARTS):
        kind = action_part(action, place) - 1
        if 0 <= kind < blueprint_at(state.rules.blueprint).kinds and not copies_held(state, notes, seat, kind, False):
            life = unseen_card(state, notes, seat, ANY, NO_LIFE)
            if trade(state, notes, life, kind):
                notes.lives[life].seen_in = notes.passes
                return True
    life = unseen_card(state, notes, seat, OFFERED, NO_LIFE) if streams.below(notes.luck, 8) else NO_LIFE
    return trade(state, notes, unseen_card(state, notes, seat, ANY, NO_LIFE) if life == NO_LIFE else life, ANY)


@rare_routine
def follow_answer(state: State, notes: Record) -> int:
    action = notes.sights[notes.place].told
    notes.place += 1
    if action == UNTOLD:
        key, secret = meet_secret(notes, state.asked), notes.guess.secrets[notes.place - 1]
        action = secret.forced
        if action == NO_ACTION:
            option = (key >> 1) % state.option_count
            if state.option_count > 1 and state.consult and secret.salt >= 0:
                state.decider = core_seat(state, state.asked)
                option = call_at(state.consult, state, key, 0, 0)
            if option < 0:
                return clash(notes, STUCK)
            action = action_in(state.options[option])
        notes.secrets_met[notes.secret_count - 1].action = action
    option = option_with(state, action)
    if option != NO_ACTION:
        return option
    return clash(notes, TRY_TURN_AGAIN if make_possible(state, notes, action) else STUCK)


def follow(state: State, subject: int, _second: int, _third: int) -> int:
    """`subject` is a card's cell, a shuffled pile, or the sides of a die."""
    notes, own = notes_at(state.guide), state.sights[0]
    event, details = own.what % (1 << EVENT_BITS), own.what >> EVENT_BITS
    if not state.recording:
        follow_shuffle(state, notes, subject)
        return 0
    if event == NUMBER and not own.witnesses >> notes.viewer & 1:
        return 0
    told = notes.sights[notes.place].told
    if notes.place == notes.sight_count or notes.sights[notes.place].what != own.what:
        return clash(notes, STUCK)
    is_last = notes.place + 1 == notes.sight_count
    must_agree = event == NUMBER or (event == QUESTION and told != UNTOLD and not (is_last and notes.ignores_options))
    if must_agree and told != own.told:
        return clash(notes, STUCK)
    notes.place += 1
    if event == QUESTION:
        return NO_ACTION if is_last else follow_answer(state, notes)
    if event == ROLLED:
        face = 1 + (meet_secret(notes, NO_SEAT) >> 1) % subject if told == UNTOLD else told
        return face if face <= subject else clash(notes, STUCK)
    if event == SHUFFLED:
        if state.life_count + limits.CARDS > LIVES:
            return clash(notes, STUCK)
        follow_shuffle(state, notes, subject)
    elif MOVED <= event <= SHOWN_BY_NAME and told != UNTOLD:
        return follow_card(state, notes, details & 255, subject, told, event >= MOVED_BY_NAME)
    return 0


# The search.


@rare_routine
def begin_pass(state: State, notes: Record) -> None:
    notes.passes += 1
    notes.place, notes.secret_count, notes.is_repaired = 0, 0, False
    lay_out(state, notes.key)
    for pile in range(blueprint_at(state.rules.blueprint).piles_in_use):
        start = start_of(state, pile)
        for cell in range(start + 1, start + 1 + state.cells[start]):
            card = state.cells[cell]
            life = notes.lives[life_of(card)]
            life.parent, life.shuffle = NO_LIFE, part_of(card, BACK)
            life.seen_in = notes.passes if part_of(card, SEEN) else life.seen_in
            if notes.lives_guessed == 0:
                notes.guess.kinds[life_of(card)] = card & 255
    notes.lives_guessed = max(notes.lives_guessed, limits.CARDS)
    relabel(state, notes)


@rare_routine
def run_turn(state: State, notes: Record, seat: int) -> int:
    """Run it until its repairs hold. Returns what `run_code` does."""
    number_bytes = CELL_BYTES * blueprint_at(state.rules.blueprint).first_pile_cell
    begin_turn(state, seat)
    copy_start(notes.numbers_before, state.numbers_seen, number_bytes)
    notes.turn_place, secret_count = notes.place, notes.secret_count
    for tries in range(1, TRIES_AT_A_TURN + 1):
        notes.verdict = STUCK
        notes.turns_run += 1
        state.world_effort += 1
        named = run_code(state, False)
        if notes.verdict != TRY_TURN_AGAIN or tries == TRIES_AT_A_TURN:
            return named
        copy_cells(state, state.cells, state.cells_before)
        relabel(state, notes)
        copy_start(state.numbers_seen, notes.numbers_before, number_bytes)
        notes.place, notes.secret_count, state.step_count = notes.turn_place, secret_count, 0
    return RAISED


@rare_routine
def looks_the_same(state: State, notes: Record, view: View) -> bool:
    blueprint = blueprint_at(state.rules.blueprint)
    show_cells(state, notes.viewer, notes.cells_seen)
    for pile in range(blueprint.piles_in_use):
        start = start_of(state, pile)
        for cell in range(start, start + 1 + view.cells[start]):
            if notes.cells_seen[cell] != view.cells[cell]:
                return False
    return True


@rare_routine
def reaches_the_decision(state: State, notes: Record) -> bool:
    begin_pass(state, notes)
    named = run_turn(state, notes, NO_SEAT)
    while named != RAISED and following_seat(state, named) != NO_SEAT:
        state.turns += 1
        named = run_turn(state, notes, following_seat(state, named))
    return named == RAISED and state.outcome == ASKED


@routine
def trade_in_the_past(state: State, notes: Record) -> None:
    """Cards that have been shuffled since may have decided something while they lay unseen."""
    first = streams.below(notes.luck, state.life_count - limits.CARDS) + limits.CARDS
    while notes.lives[first].parent != NO_LIFE and streams.below(notes.luck, 2):
        first = notes.lives[first].parent
    for _ in range(TRIES_AT_A_TURN):
        second = notes.lives[streams.below(notes.luck, state.life_count - limits.CARDS) + limits.CARDS].parent
        if traced_back(notes, first, second, False):
            traced_back(notes, first, second, True)
            return


@rare_routine
def change_at_random(state: State, notes: Record) -> None:
    """One of the secrets so far, or one of the cards, with those of the seats the likeliest."""
    life = unseen_card(state, notes, ANY_SEAT if streams.below(notes.luck, 4) else ANY, ANY, NO_LIFE)
    life = unseen_card(state, notes, ANY, ANY, NO_LIFE) if life == NO_LIFE else life
    if not notes.secret_count or (life != NO_LIFE and streams.below(notes.luck, 2)):
        if state.life_count == limits.CARDS or streams.below(notes.luck, 2):
            trade(state, notes, life, ANY)
        else:
            trade_in_the_past(state, notes)
        return
    choices = notes.secret_count if streams.below(notes.luck, 2) else min(notes.secret_count, LATEST_GUESSES)
    secret = notes.guess.secrets[notes.secrets_met[notes.secret_count - 1 - streams.below(notes.luck, choices)].place]
    is_free = notes.passes - notes.first_pass > FAITHFUL_PASSES and streams.below(notes.luck, 2)
    secret.salt, secret.forced = streams.below(notes.luck, 2**30) - (2**30 if is_free else 0), NO_ACTION


@routine
def copy_guess(notes: Record, target: Record, source: Record) -> None:
    copy_start(target.kinds, source.kinds, notes.lives_guessed)
    copy_start(target.secrets, source.secrets, SECRET_BYTES * notes.sight_count)


@routine
def finds_world(view: View, notes: Record, state: State) -> bool:
    """A guess that gets less far than the best so far is usually dropped."""
    furthest, notes.turns_run, notes.first_pass = 0, 0, notes.passes + 1
    while notes.passes - notes.first_pass < MOST_PASSES and notes.turns_run < MOST_TURNS_RUN:
        is_whole = reaches_the_decision(state, notes)
        if is_whole and not notes.is_repaired and looks_the_same(state, notes, view):
            return True
        if (is_whole and notes.is_repaired) or notes.verdict == TRY_GAME_AGAIN:
            furthest = 0
            continue
        if notes.place >= furthest or streams.below(notes.luck, 16) == 0:
            furthest = notes.place
            copy_guess(notes, notes.best_guess, notes.guess)
        else:
            copy_guess(notes, notes.guess, notes.best_guess)
        change_at_random(state, notes)
        while streams.below(notes.luck, 3) == 0:
            change_at_random(state, notes)
    return False


@routine
def sample_world(view: View, notes: Record, state: State, key: int) -> None:
    state.rules.blueprint, state.rules.code, state.guide = view.rules.blueprint, notes.code, address_of(notes)
    state.players, state.teams, state.rotation, state.treatment.card = view.players, notes.teams, notes.viewer, NO_CARD
    copy(state.scoring, notes.scoring)
    if not (notes.is_solved and key == notes.key):
        notes.key, notes.lives_guessed, notes.is_solved = key, 0, False
        streams.start(notes.luck, key, streams.FORCING)
        for place in range(notes.sight_count):
            notes.guess.secrets[place].salt, notes.guess.secrets[place].forced = 0, NO_ACTION
    state.recording = True
    notes.is_solved = (notes.has_world or notes.failures < HOPELESS) and finds_world(view, notes, state)
    state.recording, notes.lives_guessed = False, state.life_count
    notes.has_world |= notes.is_solved
    notes.failures += not notes.is_solved
    state.decider = 0 if notes.is_solved else NOBODY
