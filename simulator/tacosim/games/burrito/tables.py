"""A table as a person describes it: in a file, or as a set position."""

from collections.abc import Iterator, Mapping
from typing import Any

from tacosim import limits
from tacosim.engine.cards import add_to_pile
from tacosim.engine.game import TableFormat
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, Record, State
from tacosim.engine.tables import Deck, Position, Section, TableError
from tacosim.errors import InputError, unknown
from tacosim.games.burrito import codes, sheet
from tacosim.games.burrito.cards import program
from tacosim.games.burrito.cards.formulas import NO_CHANGE, evaluate, seats_of, settle_scores
from tacosim.games.burrito.cards.program import MOST_STEPS
from tacosim.games.burrito.cards.run import phase_of_picking
from tacosim.games.burrito.codes import HEALTH_INSPECTOR, card_numbers
from tacosim.games.burrito.play import is_blockable, set_table, start_play
from tacosim.games.burrito.table import (
    ask,
    cards_to_play_out,
    gain,
    goes_in_meals,
    in_endgame,
    is_face_down,
    is_protected,
    may_look,
    open_moment,
    seat_in_turn,
    serve,
    throw_away,
)
from tacosim.games.burrito.words import faces_of
from tacosim.houserules.settings import Rules, Switch, Text, Whole, fold

# Putting a described table midway through a new card, at the step where it asks seat 0.

Question = tuple[int, int, int, int]  # a card, its moment, the place of the step that asks, and who its loop goes round


def _questions_of(state: State, card: int, moment: int) -> Iterator[Question]:
    steps, who, loop_end = state.rules._book.steps, program.ME, 0
    place = int(state.rules._book.cards[card].starts[moment])
    while place and steps[place].op != program.STOP:
        step = steps[place]
        if step.op == program.BEGIN_EACH:
            who, loop_end = int(step.who), int(steps[place + 1].jump)
        if step.op in (program.CHOOSE, program.OFFER) or step.pick == program.CHOSEN:
            yield card, moment, place, who if place < loop_end else program.ME
        place += 1


def _questions(state: State) -> Iterator[Question]:
    """Yield a play's questions in order: reactions before it, its own steps, and reactions after it."""
    played, me = int(state.pending_card), state.seats[0]
    entry, is_on_me = state.rules._book.cards[played], state.pending_target == 0 and state.current != 0
    mine = [
        card for card in range(state.rules.kinds) if (me.meal if goes_in_meals(state.rules, card) else me.hand)[card]
    ]

    def reactions(moment: int, kinds: int) -> Iterator[Question]:
        for card in (each for each in mine if is_on_me and kinds >> each & 1):
            yield from _questions_of(state, card, moment)

    yield from reactions(program.BEFORE, int(entry.reacting_before))
    yield from _questions_of(state, played, program.WHEN_PLAYED)
    yield from reactions(program.AFTER, int(entry.reacting_after))


def _people(state: State, moment: int) -> tuple[int, int]:
    """ME and OTHER."""
    if moment != program.WHEN_PLAYED:
        return 0, int(state.current)
    return int(state.current), int(state.current if state.pending_target == NO_TARGET else state.pending_target)


def _seats_asked_about(state: State, question: Question) -> list[int]:
    """List the seats that the question's loop has yet to reach when it asks seat 0, or none if it never does."""
    _, moment, place, who = question
    me, other = _people(state, moment)
    seats = seats_of(state.rules, state, who, (me, me, other, 0)) | (who == program.RANDOM_OPPONENT and me != 0)
    in_turn = [seat for steps in range(state.players) if seats >> (seat := seat_in_turn(state, me, steps)) & 1]
    step = state.rules._book.steps[place]
    if step.op == program.MOVE and step.actor == program.ME:
        return in_turn if me == 0 else []
    return in_turn[in_turn.index(0) :] if 0 in in_turn else []


def _begin_pick(state: State, step: Record) -> int:
    act, rules = state.act, state.rules
    cast = (int(act.me), int(act.them), int(act.other), 0)
    act.source, act.receiver = (seats_of(rules, state, who, cast).bit_length() - 1 for who in (step.who, step.to_whom))
    act.cards_left = max(1, evaluate(rules, state, step.formula, cast, NO_CHANGE))
    state.flip_count, source = state.flipped.sum(), state.seats[act.source]
    if (step.zone == codes.IN_PILE) != (state.flip_count > 0):
        raise TableError(
            "Cards are turned up from the pile only if this card picks from it, and then they are.", "flipped"
        )
    if step.zone == codes.IN_HAND and act.source and state.known[act.source, 0].sum() < source.hand_size:
        raise TableError("You pick from that hand, so you can name all its cards.", f"opponents.{act.source - 1}.hand")
    return phase_of_picking(step)


def phase_of_acting(state: State, number: int) -> int | None:
    """Go to the question of this number among those that the pending play puts to seat 0, if there is one."""
    settle_scores(state.rules, state)
    asked = [(question, seats) for question in _questions(state) if (seats := _seats_asked_about(state, question))]
    if not 1 <= number <= len(asked):
        return None
    (card, moment, place, _), (them, *waiting) = asked[number - 1]
    played, act, step = int(state.pending_card), state.act, state.rules._book.steps[place]
    if state.rules._reacted_to >> played & 1 and state.pending_target not in (state.current, NO_TARGET):
        state.targeted_play.card = played
        state.targeted_play.by = state.current
        state.targeted_play.at = state.pending_target
    if moment != program.BEFORE and goes_in_meals(state.rules, played):
        serve(state, state.pending_target, played, state.current, 1)
        state.pending_card = NO_CARD
    elif moment == program.AFTER:
        throw_away(state, played, 1)
        state.pending_card = NO_CARD
    open_moment(state, moment, 0, *_people(state, moment))
    act.card = card
    act.repeats = 1
    act.place = place + 1
    act.them = them
    act.waiting = sum(1 << seat for seat in waiting)
    if step.op == program.MOVE:
        return _begin_pick(state, step)
    return codes.CHOOSING if step.op == program.CHOOSE else codes.REACTING


# A table of Taco vs. Burrito as one of its players describes it.

OWN_PARTS = ("hand", "meal", "face_down", "played_by_others", "panda_retakes", "skips")
PARTS = (
    *OWN_PARTS,
    "pile_size",
    "pile",
    "trash",
    "flipped",
    "pending",
    "opponents",
    "seat",
    "plays_left",
    "reshuffles_left",
    "reversed",
)
OPPONENT_PARTS = ("name", "hand_size", *OWN_PARTS)
PENDING_PARTS = ("card", "by", "target", "blocks", "last_block_by", "lifted", "receiver", "stands", "question")
NAME, ME, FACE_DOWN = Text(40, "a name"), "me", "?"
EXAMPLE = """\
# A table of Taco vs. Burrito, as you see it. Fill it in, then: tacosim advise burrito FILE
# Cards go by their printed names or their keys. House rules go here too, such as: variant = "secret"
hand = ["Order Envy", "Food +3", "No Bueno"]  # as it is now, after your draw
meal = ["Food +2", "Hot Sauce Boss"]
pile_size = 4
trash = ["Food +1", "Trash Panda"]  # optional; cards that fit nowhere else are taken to be in it
# pile = ["No Bueno"]  # cards that you know are in the pile, as after a Food Fight

# If it is not simply your turn, say what is being played. One of:
# pending = {card = "Crafty Crow", by = "Ana", target = "me"}  # should I block?
# pending = {card = "Food +3", by = "me", target = "me", blocks = 1, last_block_by = "Ana"}  # or block back?
# pending = {card = "Trash Panda", by = "me"}  # what do I take from the trash?
# pending = {card = "Crafty Crow", by = "me", target = "Ana"}  # what does my Crow take?
# flipped = ["Food +3", "No Bueno"]  # I won a Food Fight: which do I take?
# pending = {card = "Tummy Ache -3", by = "Ana", target = "me", stands = true}  # a new card asks me, after the blocking

[[opponents]]  # clockwise from you; if play goes the other way, add reversed = true above
name = "Ana"
hand_size = 3
meal = ["Food +3", "Tummy Ache -1"]
# hand = ["No Bueno"]  # cards that you know are in this hand
# face_down = 2  # with hidden meals: how many more cards the meal has
"""


def _deck(state: State, rules: Rules) -> Deck:
    faces = faces_of(rules)
    names = {card: (faces[card].title, key, faces[card].short) for key, card in card_numbers(rules).items()}
    return Deck(state.rules.deck, names)


def _opponents(table: Section) -> list[Section]:
    listed = table.names("opponents")
    if not 1 <= len(listed) < limits.SEATS:
        raise InputError(f"The table has {len(listed)} opponents. Give 1 to 7, each under a line [[opponents]].")
    return [
        Section(each, OPPONENT_PARTS, f"opponent {number}", f"opponents.{number - 1}.")
        for number, each in enumerate(listed, 1)
    ]


def player_names(parts: Mapping[str, Any]) -> list[str]:
    opponents = _opponents(Section(parts, PARTS))
    names = [ME, *(each.read("name", NAME, f"opponent {number}") for number, each in enumerate(opponents, 1))]
    if len(set(map(fold, names))) < len(names):
        raise InputError('Two players have the same name. Give each opponent another; you are "me".')
    return names


class Arrangement:
    """Unknown cards get placeholders. Nothing that seat 0 sees, and so no sampled world, depends on which."""

    def __init__(self, state: State, rules: Rules, parts: Mapping[str, Any]) -> None:
        self.state, self.table, self.names = state, Section(parts, PARTS), player_names(parts)
        self.players = [self.table, *_opponents(self.table)]
        self.deck = _deck(state, rules)
        self.pending = Section(self.table.parts.get("pending", {}), PENDING_PARTS, "pending", "pending.")
        self.is_hidden = state.rules.meals != codes.OPEN

    def seat_named(self, key: str, default: int | None = None) -> int:
        if key not in self.pending and default is not None:
            return default
        name, folded = self.pending.read(key, NAME), list(map(fold, self.names))
        if fold(name) not in folded:
            raise unknown("player", name, self.names, f" in the {key} of pending")
        return folded.index(fold(name))

    def placeholder(self, key: str, is_for_meal: bool) -> int:
        for card in +self.deck.left:
            if is_face_down(self.state, card) if is_for_meal else card != HEALTH_INSPECTOR:
                self.deck.left[card] -= 1
                return card
        raise TableError("The deck has too few cards for so many, besides those that the table names.", key)

    def place_known(self, seat: int, player: Section) -> None:
        state = self.state
        for card in self.deck.take_all(player, "hand"):
            if card == HEALTH_INSPECTOR:
                raise InputError(f"A Health Inspector never stays in a hand. Take it out of the hand{player.where}.")
            gain(state, seat, card)
            state.known[seat, seat, card] += seat != 0
            state.known[seat, 0, card] += seat != 0
        for card in self.deck.take_all(player, "meal"):
            if not goes_in_meals(state.rules, card):
                raise InputError(f"{self.deck.titles[card]} cannot be in the meal{player.where}. Move it to the trash.")
            serve(state, seat, card, seat if may_look(state, 0, seat) else 0, 1)
        retakes = int(state.rules.panda_retakes)
        state.seats[seat].panda_retakes = player.count("panda_retakes", default=retakes, highest=retakes)
        state.seats[seat].skips = player.count("skips", 0, 9)

    def place_face_down(self, seat: int, player: Section) -> None:
        count = player.count("face_down", 0)
        if count and may_look(self.state, 0, seat):
            raise InputError(f'You may look at the meal{player.where}, so name its cards, or set variant = "secret".')
        by_others = player.count("played_by_others", 0, count)
        for place in range(count):
            player_of_it = seat if place >= by_others else seat % (self.state.players - 1) + 1
            serve(self.state, seat, self.placeholder(f"{player.path}face_down", True), player_of_it, 0)

    def fill_hand(self, seat: int, player: Section) -> None:
        state = self.state
        size = player.count("hand_size", None if state.rules.show_hand_sizes else int(state.rules.hand_size))
        if size < state.seats[seat].hand_size:
            raise TableError(f"That hand has {size} cards, but more are known to be in it.", f"{player.path}hand_size")
        while state.seats[seat].hand_size < size:
            gain(state, seat, self.placeholder(f"{player.path}hand_size", False))

    def take_pending(self, key: str) -> int:
        """NO_CARD if it is face down."""
        name = self.pending.read(key, NAME)
        return NO_CARD if name == FACE_DOWN and self.is_hidden else self.deck.take(name, "pending", f"pending.{key}")

    def arrange(self) -> None:
        state, table = self.state, self.table
        if "hand" not in table:
            raise InputError("hand is missing. Give your cards, as a list in [ ].")
        my_seat = table.count("seat", 0, state.players - 1)
        starts = state.head_starts[: state.players].tolist()
        state.head_starts[: state.players] = starts[my_seat:] + starts[:my_seat]
        set_table(state, 0)
        state.is_reversed = table.read("reversed", Switch(), False)
        for seat, player in enumerate(self.players):
            self.place_known(seat, player)
        for card in self.deck.take_all(table, "trash"):
            throw_away(state, card, 1)
        for card in self.deck.take_all(table, "pile"):
            state.memories[0].shown[card] += 1
        for card in self.deck.take_all(table, "flipped"):
            state.flipped[card] += 1
        state.blocks = self.pending.count("blocks", 0, state.rules.deck[codes.NO_BUENO])
        for _ in range(state.blocks - state.trash[codes.NO_BUENO]):
            throw_away(state, self.deck.take_card(codes.NO_BUENO, "pending.blocks"), 1)
        played = {key: self.take_pending(key) for key in ("card", "lifted") if key in self.pending}
        for seat, player in enumerate(self.players):
            self.place_face_down(seat, player)
        placed = {
            key: self.placeholder("pending.card", True) if card == NO_CARD else card for key, card in played.items()
        }
        for seat, player in enumerate(self.players[1:], 1):
            self.fill_hand(seat, player)
        self.count_the_rest()
        state.plays_left = table.read("plays_left", Whole(1, state.rules.plays_per_turn), state.rules.plays_per_turn)
        state.turns = 1
        state.pending_card = placed.get("card", NO_CARD)
        state.lifted.card, state.lifted.seen = placed.get("lifted", NO_CARD), int(played.get("lifted") != NO_CARD)
        self.open_decision()

    def count_the_rest(self) -> None:
        state, left = self.state, self.deck.left
        state.pile_size = self.table.count("pile_size")
        reshuffles = int(state.rules.reshuffles)
        state.reshuffles_left = self.table.count("reshuffles_left", default=reshuffles, highest=reshuffles)
        named = int(state.memories[0].shown.sum())
        if named > state.pile_size:
            raise TableError(f"The pile has {state.pile_size} cards, but {named} are known to be in it.", "pile_size")
        state.unlisted = left.total() + named - state.pile_size
        if state.unlisted < 0:
            room = f"the hands, the meals and the trash leave only {left.total() + named}"
            raise TableError(f"The pile cannot have {state.pile_size} cards, since {room}.", "pile_size")
        # A Panda is offered only if it is sure to find something.
        unseen_pandas = state.rules.deck[codes.TRASH_PANDA] - state.trash[codes.TRASH_PANDA]
        state.trash_size += max(0, state.unlisted - unseen_pandas * (state.seats[0].panda_retakes == 0))

    def open_decision(self) -> None:
        state, has_flips = self.state, bool(self.state.flipped.any())
        state.current = self.seat_named("by", 0 if has_flips or not self.pending.parts else None)
        state.next_seat = seat_in_turn(state, state.current, 1)
        state.pending_target = state.last_to_play = NO_TARGET
        state.lifted.played_by = 0
        if in_endgame(state):
            state.played_out = sum(int(cards_to_play_out(state, seat) == 0) << seat for seat in range(state.players))
        if self.pending.parts and "card" not in self.pending:
            raise InputError('pending needs the card that is being played, such as card = "Crafty Crow".')
        is_fight = has_flips and not codes.KINDS <= state.pending_card < NO_CARD
        if is_fight and (state.pending_card not in (NO_CARD, codes.FOOD_FIGHT) or state.blocks % 2):
            raise TableError(
                "Cards are flipped for a Food Fight that you have won, so nothing else is pending.", "flipped"
            )
        if is_fight:
            if state.rules.fight_winner_plays_next:
                state.next_seat, state.is_turn_promised = 0, True
            ask(state, 0, codes.CLAIMING)
        elif state.pending_card != NO_CARD:
            ask(state, 0, self.pending_phase())
        elif state.played_out or state.seats[0].hand_size == 0:
            empty = min(range(state.players), key=lambda seat: state.seats[seat].hand_size)
            key = f"opponents.{empty - 1}.hand_size" if empty else "hand"
            raise TableError("A hand is empty, so you have nothing to play, or the game is over.", key)
        else:
            ask(state, 0, codes.TURN)

    def check_play(self, card: int, title: str) -> None:
        """Refuse a pending play that the rules do not allow."""
        state, rules, target = self.state, self.state.rules, int(self.state.pending_target)
        if card == codes.NO_BUENO:
            raise InputError(
                "A No Bueno is no play of its own. In pending, give the card that it blocks, with blocks = 1 and "
                'last_block_by = "NAME".'
            )
        if card != HEALTH_INSPECTOR and not rules.traits[card].is_playable:
            raise TableError(
                f"{title} is never played. Give the card that it reacts to, with the blocking over.", "pending.card"
            )
        is_last = state.played_out >> state.current & 1 and state.blocks == 0
        if is_last and rules.traits[card].not_as_last_card:
            raise TableError(
                f"These rules allow no {title} as a last card, and its player's hand is empty.", "pending.by"
            )
        if target == NO_TARGET:
            return
        is_crow, meal_size = card == codes.CRAFTY_CROW, state.seats[target].meal_size
        if target == state.current and rules.traits[card].has_victim and not (is_crow and rules.crow_swaps):
            fault = "is played on an opponent, not on its own player"
        elif card in (codes.CRAFTY_CROW, codes.ORDER_ENVY) and is_protected(state, target, card):
            fault = "cannot be played on a meal that is protected from it"
        elif is_crow and meal_size == 0 and state.lifted.card == NO_CARD:
            fault = "cannot be played on an empty meal"
        elif goes_in_meals(rules, card) and 0 < rules.meal_limit <= meal_size:
            fault = "cannot go into a meal that has reached meal_limit"
        else:
            return
        raise TableError(f"{title} {fault}.", "pending.target")

    def pending_phase(self) -> int:
        state, card = self.state, int(self.state.pending_card)
        traits, title = state.rules.traits[card], self.deck.titles[card]
        if goes_in_meals(state.rules, card) or traits.has_victim or card in (codes.CRAFTY_CROW, codes.ORDER_ENVY):
            state.pending_target = self.seat_named("target")
        self.check_play(card, title)
        is_obvious = state.blocks == 0 or state.players == 2
        last = 1 if state.blocks and (state.current or state.blocks % 2) else state.current
        state.last_to_play = self.seat_named("last_block_by", last if is_obvious else None)
        has_taken_effect = self.pending.read("stands", Switch(), False)
        if state.last_to_play != 0 and not has_taken_effect:
            if not state.seats[0].hand[codes.NO_BUENO] or not is_blockable(state) or card == HEALTH_INSPECTOR:
                raise TableError(
                    "There is nothing to decide: you hold no No Bueno, or that play cannot be blocked.",
                    "pending.card" if state.seats[0].hand[codes.NO_BUENO] else "hand",
                )
            return codes.BLOCKING
        if state.current == 0 and state.blocks % 2 == 0:
            if card == codes.TRASH_PANDA:
                return codes.SALVAGING
            if card == codes.CRAFTY_CROW:
                return self.crow_phase()
            if card == HEALTH_INSPECTOR and state.rules.inspector_targeted:
                throw_away(state, card, 1)
                state.pending_card, state.plays_left = NO_CARD, 1
                return codes.INSPECTING
        if (
            state.blocks % 2 == 0
            and (phase := phase_of_acting(state, self.pending.count("question", 1, MOST_STEPS))) is not None
        ):
            return phase
        raise TableError(f"That {title} leaves you nothing to decide.", "pending.by")

    def crow_phase(self) -> int:
        state = self.state
        if state.lifted.card == NO_CARD:
            return codes.LIFTING
        if not state.rules.crow_swaps or not goes_in_meals(state.rules, state.lifted.card):
            raise InputError('lifted is the meal card that a Crow holds under variant = "craftiest-crow". Remove it.')
        if not self.is_hidden:
            state.lifted.seen = EVERYONE
        state.receiver = self.seat_named("receiver", NO_TARGET)
        if state.receiver == state.pending_target:
            raise TableError("The Crow cannot give a card to the meal that it came from.", "pending.receiver")
        return codes.GIVING if state.receiver == NO_TARGET else codes.SENDING_BACK


TABLE_FORMAT = TableFormat(
    PARTS, player_names, lambda *given: Arrangement(*given).arrange(), EXAMPLE, sheet.groups, sheet.prompt, sheet.record
)


# Starting a game from a set position.


def set_position(state: State, rules: Rules, parts: Mapping[str, Any]) -> None:
    """Cards that are not named form the pile, or if the pile is given they leave the game."""
    known = ("hands", "meals", "trash", "pile", "to_play")
    position = Position(parts, known, _deck(state, rules), state)
    set_table(state, int(state.shuffling.key))
    hands, meals = position.cards_by_seat("hands"), position.cards_by_seat("meals")
    for seat, (hand, meal) in enumerate(zip(hands, meals)):
        if HEALTH_INSPECTOR in hand or not all(goes_in_meals(state.rules, card) for card in meal):
            raise InputError("A hand cannot hold an Inspector, and a meal holds only meal cards.")
        for card in hand:
            gain(state, seat, card)
        for card in meal:
            serve(state, seat, card, seat, 1 << seat)
    for card in position.cards("trash"):
        throw_away(state, card, 1)
    position.stack(position.cards("pile"))
    for card, copies in position.deck.left.items():
        if "pile" in parts:
            state.rules.deck[card] -= copies
        else:
            add_to_pile(state, card, copies)
    if in_endgame(state) and any(cards_to_play_out(state, seat) == 0 for seat in range(state.players)):
        raise InputError("That game is already over: a hand is empty in the endgame. Give each seat a card.")
    state.next_seat = position.count("to_play", 0, state.players - 1)
    start_play(state)
