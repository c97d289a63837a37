"""The game in plain words: the cards' faces, the story, and what can explain a playout."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from tacosim.engine.game import (
    ACTION,
    BAD,
    BOOST,
    DEFENCE,
    GOOD,
    Face,
    Happening,
    Interruption,
    Narrator,
    Place,
    Zone,
    spread_out,
)
from tacosim.engine.records import NO_CARD, NO_TARGET, NOBODY, UNKNOWN, Move, State, View
from tacosim.games.burrito import codes
from tacosim.games.burrito.cards.english import ZONES, describe, option_words
from tacosim.games.burrito.codes import (
    card_titles,
    has_trait,
    is_meal_key,
    points_of,
)
from tacosim.games.burrito.deeds import deed
from tacosim.houserules.settings import Rules, new_card_names
from tacosim.text import whose

# What is drawn on each card, under the rules in force.

BLOCKED = {"any": "any play", "non-food": "any play but food", "actions": "an action card"}
CROWS = {
    "steal": "Take a card from an opponent's meal into yours.",
    "swap": "Move a card from any meal to another. You may send one back.",
}
ENVIES = {"meal-and-hand": "Swap your meal and your hand with an opponent.", "meal": "Swap meals with an opponent."}
INSPECTORS = {"self": "Whoever draws it loses their meal.", "targeted": "Whoever draws it trashes any one meal."}


def _printed(rules: Rules) -> dict[str, tuple[str, str, str]]:
    one, *more = rules["hot_sauce_multipliers"]
    boss = f"Multiplies its meal by {one}." + (f" Two of them multiply it by {more[0]}." if more else "")
    next_turn = ", and plays next" if rules["fight_winner_plays_next"] else ""
    return {
        "hot_sauce_boss": (boss, f"×{one}", BOOST),
        "trash_panda": ("Take a card from the trash.", "↺", ACTION),
        "crafty_crow": (CROWS[rules["crow"]], "↶", ACTION),
        "order_envy": (ENVIES[rules["order_envy"]], "⇄", ACTION),
        "food_fight": (f"All flip a card. The best food takes one{next_turn}.", "✸", ACTION),
        "no_bueno": (f"Block {BLOCKED[rules['no_bueno_blocks']]}, on any turn.", "⊘", DEFENCE),
        "health_inspector": (INSPECTORS[rules["inspector"]], "!", BAD),
    }


def _parts(rules: Rules, key: str) -> tuple[str, str, str]:
    points = points_of(rules, key)
    mark, family = f"{points:+}".replace("-", "−"), GOOD if points > 0 else BAD
    if key in new_card_names(rules):
        pointless = BOOST if is_meal_key(rules, key) else DEFENCE if has_trait(rules, key, "reaction") else ACTION
        return (describe(rules, key), mark, family) if points else (describe(rules, key), "★", pointless)
    return _printed(rules).get(key, (f"Serve it to any meal. It scores {points:+} there.", mark, family))


SHORT = ("Boss", "Panda", "Crow", "Envy", "Fight", "No Bueno", "Inspector")


def _title_in_play(rules: Rules, key: str) -> str:
    """A new card's title says nothing of its points, so they follow it."""
    points = points_of(rules, key) if key in new_card_names(rules) else 0
    return card_titles(rules)[key] + (f" ({points:+})" if points else "")


def faces_of(rules: Rules) -> dict[int, Face]:
    short = [
        *(f"{points_of(rules, key):+}" for key in codes.KEYS[: codes.HOT_SAUCE_BOSS]),
        *SHORT,
        *(_title_in_play(rules, key) for key in new_card_names(rules)),
    ]
    titles = card_titles(rules).items()
    return {card: Face(title, *_parts(rules, key), short[card]) for card, (key, title) in enumerate(titles)}


# Taco vs. Burrito in plain words.

HOW_TO_PLAY = """\
Build the meal that scores most. In your turn you draw a card, and then play or discard one.

Serve food to your own meal and Tummy Aches to another's, or play an action card. A No Bueno blocks a play, even \
out of turn. Once the pile is empty, the game ends when someone has no card left."""

ACTIONS = {
    getattr(codes, name.upper()): name
    for name in (
        *("play", "discard", "block", "pass", "salvage", "claim", "lift", "give", "send_back", "keep"),
        *("inspect", "carry", "deal", "begin", "draw", "blocked", "serve", "swap", "flip", "fight_won"),
        *("fight_off", "last_card", "end", "tie_break", "spoil", "drop", "steal", "peek", "skip", "again"),
        *("skipped", "reshuffle", "empty_handed", "spared", "take", "send", "option", "react", "decline", "acts"),
        *("cancelled", "reverse", "see", "peek_at_meal", "swap_hands", "swap_meals", "pass_hand", "pass_meal"),
        "still_held",
    )
}
JOURNEYS = dict(enumerate(itertools.product(ZONES.values(), repeat=2), codes.MOVED))
ACTIONS |= {action: f"{start}_to_{end}" for action, (start, end) in JOURNEYS.items()}


def _place(zone: str, owners: str) -> str:
    return f"{owners} {zone}" if zone in ("hand", "meal") else f"the {zone}"


HAPPENINGS = {
    codes.BEGIN: "\nTurn {turn}: {seat}",
    codes.DRAW: "{seat} draws {card}.",
    codes.PLAY: "{seat} plays {card}{aim}.",
    codes.DISCARD: "{seat} discards {card}.",
    codes.BLOCK: "{seat} plays No Bueno.",
    codes.BLOCKED: "The play is blocked, and {card} goes to the trash.",
    codes.SALVAGE: "{seat} takes {card} from the trash.",
    codes.CLAIM: "{seat} takes {card}, and the other cards are shuffled back.",
    codes.CARRY: "The Crow carries {card} from {seats} meal to {targets}.",
    codes.INSPECT: "The Inspector trashes {targets} meal.",
    codes.SWAP: "{seat} and {target} make the exchange.",
    codes.FIGHT_WON: "{seat} wins the Food Fight.",
    codes.FIGHT_OFF: "The pile runs out, so the Food Fight is off.",
    codes.LAST_CARD: "That is {seats} last card: the game ends with this turn.",
    codes.TIE_BREAK: "The highest score is shared, and {seat} wins the tie-break.",
    codes.SPOIL: "{seat} sends {card} from {targets} meal to the trash.",
    codes.DROP: "{seat} drops {card} into the trash.",
    codes.STEAL: "{seat} steals {card} from {target}.",
    codes.PEEK: "{seat} looks at {targets} hand.",
    codes.SKIP: "{target} will miss a turn.",
    codes.AGAIN: "{seat} will take the next turn.",
    codes.SKIPPED: "{seat} misses a turn.",
    codes.RESHUFFLE: "The trash is shuffled into a new pile.",
    codes.EMPTY_HANDED: "{seat} has no card, and passes.",
    codes.SPARED: "The Inspector trashes {card}, and spares the rest of {targets} meal.",
    codes.REACT: "{seat} reacts with {card}, which goes to the trash.",
    codes.ACTS: "{card} acts for {seat}.",
    codes.CANCELLED: "That cancels {card}.",
    codes.REVERSE: "The direction of play turns round.",
    codes.SEE: "{seat} sees {card} from the pile.",
    codes.PEEK_AT_MEAL: "{seat} looks at {targets} meal.",
    codes.SWAP_HANDS: "{seat} and {target} swap hands.",
    codes.SWAP_MEALS: "{seat} and {target} swap meals.",
    codes.PASS_HAND: "{seats} hand passes to {target}.",
    codes.PASS_MEAL: "{seats} meal passes to {target}.",
    codes.STILL_HELD: "{seat} still holds {card}, which counts.",
    **{
        action: f"From {_place(start, '{seats}')}, {{card}} goes to {_place(end, '{targets}')}."
        for action, (start, end) in JOURNEYS.items()
    },
}
MOVES = {
    codes.PLAY: "play {card}{aim}",
    codes.DISCARD: "discard {card}",
    codes.BLOCK: "play No Bueno",
    codes.PASS: "pass",
    codes.SALVAGE: "take {card}",
    codes.CLAIM: "take {card}",
    codes.LIFT: "take {card} from {target}",
    codes.GIVE: "give it to {target}",
    codes.SEND_BACK: "send {card} back",
    codes.KEEP: "send nothing back",
    codes.INSPECT: "trash {targets} meal",
    codes.SPOIL: "spoil {card} in {targets} meal",
    codes.TAKE: "take {card}",
    codes.SEND: "pick {card}",
    codes.REACT: "react with {card}",
    codes.DECLINE: "do not react",
}
QUESTIONS = {
    codes.TURN: "What do you play?",
    codes.SALVAGING: "What do you take from the trash?",
    codes.CLAIMING: "Which flipped card do you take?",
    codes.LIFTING: "Which card does the Crow take?",
    codes.GIVING: "The Crow holds {lifted}. Whose meal gets it?",
    codes.SENDING_BACK: "The Crow brings {lifted}. Does a card go back?",
    codes.INSPECTING: "Whose meal does the Inspector trash?",
    codes.SPOILING: "Which card goes from that meal to the trash?",
    codes.PICKING: "{acting}: which card goes from {source} to {destination}?",
    codes.CHOOSING: "{acting}: which do you choose?",
    codes.REACTING: "Do you react with {acting}?",
}


def _score(view: View, truth: State | None, seat: int) -> int:
    """A final score also counts the cards that are still held."""
    if truth is None:
        return view.seats[seat].score
    return truth.scores[seat] if truth.decider == NOBODY else truth.seats[seat].score


def _team_score(view: View, truth: State | None, seat: int) -> int:
    teams = view.rules.teams or view.players
    return sum(_score(view, truth, each) for each in range(seat % teams, view.players, teams))


class Words:
    """The cards' names under one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.keys = rules, list(card_titles(rules))
        self.titles = {card: _title_in_play(rules, key) for card, key in enumerate(self.keys)}
        self.meal_cards = {card for card, key in enumerate(self.keys) if is_meal_key(rules, key)} | {UNKNOWN}

    def title(self, card: int) -> str:
        return self.titles.get(card, "a hidden card")

    def fill(self, template: str, card: int, target: int, names: Sequence[str], **more: Any) -> str:
        name = "" if target == NO_TARGET else names[target]
        meal = "their own meal" if name == more.get("seat") else f"{whose(name)} meal"
        aim = name and (f" into {meal}" if card in self.meal_cards else f" on {name}")
        return template.format(card=self.title(card), target=name, targets=whose(name), aim=aim, **more)

    def narrate(self, happenings: Sequence[Happening], names: Sequence[str]) -> list[str]:
        lines = []
        for action, group in itertools.groupby(happenings, lambda happening: happening.action):
            if action == codes.FLIP:
                lines.append("Flips: " + ", ".join(f"{names[h.seat]} {self.title(h.card)}" for h in group) + ".")
            elif action in HAPPENINGS:
                template = HAPPENINGS[action]
                lines += [
                    self.fill(
                        template, h.card, h.target, names, seat=names[h.seat], seats=whose(names[h.seat]), turn=h.turn
                    )
                    for h in group
                ]
        return lines

    def describe_move(self, move: Move, names: Sequence[str]) -> str:
        if move.action == codes.OPTION:
            return option_words(self.rules, self.keys[move.card])[move.count - 1]
        serves = move.action == codes.PLAY and move.card in self.meal_cards
        return self.fill("serve {card} to {target}" if serves else MOVES[move.action], move.card, move.target, names)

    def describe_question(self, view: View, names: Sequence[str]) -> str:
        if view.phase == codes.PICKING:
            source = _place(
                ZONES[view.pick_from], whose(names[view.pick_owner]) if view.pick_owner != NO_TARGET else ""
            )
            end = _place(ZONES[view.pick_to], whose(names[view.receiver]) if view.receiver != NO_TARGET else "")
            return QUESTIONS[view.phase].format(acting=self.title(view.acting_card), source=source, destination=end)
        if view.phase != codes.BLOCKING:
            return QUESTIONS[view.phase].format(
                lifted=self.title(view.lifted_card), acting=self.title(view.acting_card)
            )
        play = self.fill("{card}{aim}", view.pending_card, view.pending_target, names, seat=names[view.current])
        if view.pending_target == 0:
            play = self.title(view.pending_card) + (
                " into your meal" if view.pending_card in self.meal_cards else " on you"
            )
        if view.blocks % 2:
            return f"{play[0].upper()}{play[1:]} is blocked. Do you block that No Bueno?"
        return (
            f"A No Bueno lets {play} through again. Do you block it?"
            if view.blocks
            else f"{names[view.current]} plays {play}. Do you block it?"
        )

    def interruption(self, view: View, moves: Sequence[Move]) -> Interruption | None:
        if view.phase != codes.BLOCKING:
            return None
        card, target = view.pending_card, view.pending_target
        what = "food" if card <= codes.FOOD3 else "a Tummy Ache" if card <= codes.ACHE3 else self.title(card)
        aim = "" if target == NO_TARGET else " aimed at me" if target == 0 else " aimed at someone else"
        kind = f"answer a No Bueno on {what}{aim}" if view.blocks else f"block {what}{aim}"
        return Interruption(kind, [move.action for move in moves].index(codes.PASS))


def card_of(move: Move) -> tuple[int, bool]:
    if move.action in (codes.OPTION, codes.DECLINE, codes.INSPECT) or move.card == UNKNOWN:
        return NO_CARD, False
    return move.card, move.action in (codes.PLAY, codes.DISCARD, codes.BLOCK, codes.REACT)


def _seat_place(view: View, truth: State | None, seat: int, names: Sequence[str]) -> Place:
    player = (view if truth is None else truth).seats[seat]
    facts = [("score seen" if player.hidden else "score", str(_score(view, truth, seat)))]
    if view.rules.teams:
        facts.append(("team total", str(_team_score(view, truth, seat))))
    if player.skips:
        facts.append(("turns to miss", str(player.skips)))
    hand_name = "known in hand" if player.hand_size == codes.HIDDEN else "hand"
    hand = Zone(hand_name, spread_out(player.hand, player.hand_size), is_hand=True)
    return Place(names[seat], facts, [Zone("meal", spread_out(player.meal, sum(player.meal) + player.hidden)), hand])


def places(view: View, names: Sequence[str], truth: State | None) -> list[Place]:
    facts = [("reshuffles left", str(view.reshuffles_left))] if view.rules.reshuffles else []
    facts += [("play goes", "backwards")] if view.is_reversed else []
    passing = {"being played": view.pending_card, "with the Crow": view.lifted_card}
    zones = [
        Zone("pile", [UNKNOWN] * view.pile_size, is_stack=True),
        *(Zone(name, [card]) for name, card in passing.items() if card != NO_CARD),
        *([Zone("flipped", spread_out(view.flipped))] if any(view.flipped) else []),
        Zone("trash", spread_out(view.trash)),
    ]
    return [
        *(_seat_place(view, truth, seat, names) for seat in range(len(names))),
        Place("Table", facts, zones),
    ]


def narrator(rules: Rules) -> Narrator:
    words = Words(rules)
    return Narrator(
        actions=ACTIONS,
        gauge="pile_size",
        narrate=words.narrate,
        describe_move=words.describe_move,
        describe_question=words.describe_question,
        new_cards=[f"{card_titles(rules)[key]}: {describe(rules, key)}" for key in new_card_names(rules)],
        faces=faces_of(rules),
        places=places,
        card_of=card_of,
        deed=functools.partial(deed, faces_of(rules)),
        interruption=words.interruption,
        opens_scene=lambda state, is_new_turn: state.phase == codes.TURN,
    )
