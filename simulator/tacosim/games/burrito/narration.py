"""Taco vs. Burrito in plain words."""

import itertools
from collections.abc import Sequence
from typing import Any

from tacosim.engine.narrator import Happening, Interruption, Narrator, Place, Zone, spread_out
from tacosim.engine.records import NO_CARD, NO_TARGET, UNKNOWN, Move, State, View
from tacosim.games.burrito import cards
from tacosim.games.burrito.faces import faces_of
from tacosim.games.burrito.kinds import card_titles, is_meal_key, points_of
from tacosim.games.burrito.language.english import ZONES, describe, option_words
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules
from tacosim.houserules.teams import team_count
from tacosim.text import listed

ACTIONS = {
    getattr(cards, name.upper()): name
    for name in (
        *("play", "discard", "block", "pass", "salvage", "claim", "lift", "give", "send_back", "keep"),
        *("inspect", "carry", "deal", "begin", "draw", "blocked", "serve", "swap", "flip", "fight_won"),
        *("fight_off", "last_card", "end", "tie_break", "spoil", "drop", "steal", "peek", "skip", "again"),
        *("skipped", "reshuffle", "empty_handed", "spared", "take", "send", "option", "react", "decline", "acts"),
        *("cancelled", "reverse", "see", "peek_at_meal", "swap_hands", "swap_meals", "pass_hand", "pass_meal"),
        "still_held",
    )
}
JOURNEYS = dict(enumerate(itertools.product(ZONES.values(), repeat=2), cards.MOVED))
ACTIONS |= {action: f"{start}_to_{end}" for action, (start, end) in JOURNEYS.items()}


def _place(zone: str, whose: str) -> str:
    return f"the {zone} of {whose}" if zone in ("hand", "meal") else f"the {zone}"


HAPPENINGS = {
    cards.BEGIN: "\nTurn {turn}: {seat}",
    cards.DRAW: "{seat} draws {card}.",
    cards.PLAY: "{seat} plays {card}{aim}.",
    cards.DISCARD: "{seat} discards {card}.",
    cards.BLOCK: "{seat} plays No Bueno.",
    cards.BLOCKED: "The play is blocked, and {card} goes to the trash.",
    cards.SALVAGE: "{seat} takes {card} from the trash.",
    cards.CLAIM: "{seat} takes {card}, and the other cards are shuffled back.",
    cards.CARRY: "The Crow carries {card} from the meal of {seat} to that of {target}.",
    cards.INSPECT: "The Inspector trashes the meal of {target}.",
    cards.SWAP: "{seat} and {target} make the exchange.",
    cards.FIGHT_WON: "{seat} wins the Food Fight.",
    cards.FIGHT_OFF: "The pile runs out, so the Food Fight is off.",
    cards.LAST_CARD: "That is the last card of {seat}: the game ends with this turn.",
    cards.TIE_BREAK: "The highest score is shared, and {seat} wins the tie-break.",
    cards.SPOIL: "{seat} sends {card} from the meal of {target} to the trash.",
    cards.DROP: "{seat} drops {card} into the trash.",
    cards.STEAL: "{seat} steals {card} from {target}.",
    cards.PEEK: "{seat} looks at the hand of {target}.",
    cards.SKIP: "{target} will miss a turn.",
    cards.AGAIN: "{seat} will take the next turn.",
    cards.SKIPPED: "{seat} misses a turn.",
    cards.RESHUFFLE: "The trash is shuffled into a new pile.",
    cards.EMPTY_HANDED: "{seat} has no card, and passes.",
    cards.SPARED: "The Inspector trashes {card}, and spares the rest of the meal of {target}.",
    cards.REACT: "{seat} reacts with {card}, which goes to the trash.",
    cards.ACTS: "{card} acts for {seat}.",
    cards.CANCELLED: "That cancels {card}.",
    cards.REVERSE: "The direction of play turns round.",
    cards.SEE: "{seat} sees {card} from the pile.",
    cards.PEEK_AT_MEAL: "{seat} looks at the meal of {target}.",
    cards.SWAP_HANDS: "{seat} and {target} swap hands.",
    cards.SWAP_MEALS: "{seat} and {target} swap meals.",
    cards.PASS_HAND: "The hand of {seat} passes to {target}.",
    cards.PASS_MEAL: "The meal of {seat} passes to {target}.",
    cards.STILL_HELD: "{seat} still holds {card}, which counts.",
    **{
        action: f"From {_place(start, '{seat}')}, {{card}} goes to {_place(end, '{target}')}."
        for action, (start, end) in JOURNEYS.items()
    },
}
MOVES = {
    cards.PLAY: "play {card}{aim}",
    cards.DISCARD: "discard {card}",
    cards.BLOCK: "play No Bueno",
    cards.PASS: "pass",
    cards.SALVAGE: "take {card}",
    cards.CLAIM: "take {card}",
    cards.LIFT: "take {card} from {target}",
    cards.GIVE: "give it to {target}",
    cards.SEND_BACK: "send {card} back",
    cards.KEEP: "send nothing back",
    cards.INSPECT: "trash the meal of {target}",
    cards.SPOIL: "spoil {card} in the meal of {target}",
    cards.TAKE: "take {card}",
    cards.SEND: "pick {card}",
    cards.REACT: "react with {card}",
    cards.DECLINE: "do not react",
}
QUESTIONS = {
    cards.TURN: "What do you play?",
    cards.SALVAGING: "What do you take from the trash?",
    cards.CLAIMING: "Which flipped card do you take?",
    cards.LIFTING: "Which card does the Crow take?",
    cards.GIVING: "The Crow holds {lifted}. Whose meal gets it?",
    cards.SENDING_BACK: "The Crow brings {lifted}. Does a card go back?",
    cards.INSPECTING: "Whose meal does the Inspector trash?",
    cards.SPOILING: "Which card goes from that meal to the trash?",
    cards.PICKING: "{acting}: which card goes from {source} to {destination}?",
    cards.CHOOSING: "{acting}: which do you choose?",
    cards.REACTING: "Do you react with {acting}?",
}
SHORT = ("Boss", "Panda", "Crow", "Envy", "Fight", "No Bueno", "Inspector")


class Words:
    """The cards' names under one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self.rules, titles = rules, card_titles(rules)
        self.keys = list(titles)
        for name in new_card_names(rules):
            titles[name] += f" ({points_of(rules, name):+})" if points_of(rules, name) else ""
        self.titles = dict(enumerate(titles.values()))
        self.meal_cards = {card for card, key in enumerate(titles) if is_meal_key(rules, key)} | {UNKNOWN}
        points = [f"{points_of(rules, key):+}" for key in cards.KEYS[: cards.HOT_SAUCE_BOSS]]
        self.short = [*points, *SHORT, *(titles[name] for name in new_card_names(rules))]

    def title(self, card: int) -> str:
        return self.titles.get(card, "a hidden card")

    def fill(self, template: str, card: int, target: int, names: Sequence[str], **more: Any) -> str:
        name = "" if target == NO_TARGET else names[target]
        meal = "their own meal" if name == more.get("seat") else f"the meal of {name}"
        aim = name and (f" into {meal}" if card in self.meal_cards else f" on {name}")
        return template.format(card=self.title(card), target=name, aim=aim, **more)

    def narrate(self, happenings: Sequence[Happening], names: Sequence[str]) -> list[str]:
        lines = []
        for action, group in itertools.groupby(happenings, lambda happening: happening.action):
            if action == cards.FLIP:
                lines.append("Flips: " + ", ".join(f"{names[h.seat]} {self.title(h.card)}" for h in group) + ".")
            elif action in HAPPENINGS:
                template = HAPPENINGS[action]
                lines += [self.fill(template, h.card, h.target, names, seat=names[h.seat], turn=h.turn) for h in group]
        return lines

    def describe_move(self, move: Move, names: Sequence[str]) -> str:
        if move.action == cards.OPTION:
            return option_words(self.rules, self.keys[move.card])[move.count - 1]
        serves = move.action == cards.PLAY and move.card in self.meal_cards
        return self.fill("serve {card} to {target}" if serves else MOVES[move.action], move.card, move.target, names)

    def listing(self, counts: Any, unknown: int = 0) -> str:
        shown = [name if n == 1 else f"{name} x{n}" for name, n in zip(self.short, counts) if n]
        if unknown > 0:
            shown.append(f"{unknown} hidden")
        return ", ".join(shown) or "empty"

    def describe_table(self, view: View, names: Sequence[str], truth: State | None) -> list[str]:
        lines = []
        for seat, name in enumerate(names):
            player = (view if truth is None else truth).seats[seat]
            hand = self.listing(player.hand, player.hand_size - sum(player.hand))
            if player.hand_size == cards.HIDDEN:
                hand = f"at least {hand}" if any(player.hand) else "not shown"
            score = f"{player.score} seen" if player.hidden else player.score
            skips = f" | turns to miss: {player.skips}" if player.skips else ""
            lines.append(
                f"{name}: score {score} | meal {self.listing(player.meal, player.hidden)} | hand {hand}{skips}"
            )
        reshuffles = f" | reshuffles left: {view.reshuffles_left}" if view.rules.reshuffles else ""
        direction = " | play goes backwards" if view.is_reversed else ""
        if teams := team_count(self.rules):
            lines.append("Teams: " + "; ".join(listed(names[team::teams]) for team in range(teams)))
        return [*lines, f"Pile: {view.pile_size}{reshuffles}{direction} | trash: {self.listing(view.trash)}"]

    def describe_question(self, view: View, names: Sequence[str]) -> str:
        if view.phase == cards.PICKING:
            source = _place(ZONES[view.pick_from], names[view.pick_owner] if view.pick_owner != NO_TARGET else "")
            end = _place(ZONES[view.pick_to], names[view.receiver] if view.receiver != NO_TARGET else "")
            return QUESTIONS[view.phase].format(acting=self.title(view.acting_card), source=source, destination=end)
        if view.phase != cards.BLOCKING:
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
        if view.phase != cards.BLOCKING:
            return None
        card, target = view.pending_card, view.pending_target
        what = "food" if card <= cards.FOOD3 else "a Tummy Ache" if card <= cards.ACHE3 else self.title(card)
        aim = "" if target == NO_TARGET else " aimed at me" if target == 0 else " aimed at someone else"
        kind = f"answer a No Bueno on {what}{aim}" if view.blocks else f"block {what}{aim}"
        return Interruption(kind, [move.action for move in moves].index(cards.PASS))


def card_of(move: Move) -> tuple[int, bool]:
    if move.action in (cards.OPTION, cards.DECLINE, cards.INSPECT) or move.card == UNKNOWN:
        return NO_CARD, False
    return move.card, move.action in (cards.PLAY, cards.DISCARD, cards.BLOCK, cards.REACT)


def _seat_place(view: View, player: Any, seat: int, names: Sequence[str]) -> Place:
    facts = [("score seen" if player.hidden else "score", str(player.score))]
    if view.rules.teams:
        facts.append(("team", str(seat % view.rules.teams + 1)))
    if player.skips:
        facts.append(("turns to miss", str(player.skips)))
    hand_name = "hand, as far as known" if player.hand_size == cards.HIDDEN else "hand"
    hand = Zone(hand_name, spread_out(player.hand, player.hand_size), is_hand=True)
    return Place(names[seat], facts, [Zone("meal", spread_out(player.meal, sum(player.meal) + player.hidden)), hand])


def places(view: View, names: Sequence[str], truth: State | None) -> list[Place]:
    players = (view if truth is None else truth).seats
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
        *(_seat_place(view, players[seat], seat, names) for seat in range(len(names))),
        Place("Table", facts, zones),
    ]


def narrator(rules: Rules) -> Narrator:
    words = Words(rules)
    return Narrator(
        actions=ACTIONS,
        gauge="pile_size",
        narrate=words.narrate,
        describe_move=words.describe_move,
        describe_table=words.describe_table,
        describe_question=words.describe_question,
        new_cards=[f"{card_titles(rules)[key]}: {describe(rules, key)}" for key in new_card_names(rules)],
        faces=faces_of(rules),
        places=places,
        card_of=card_of,
        interruption=words.interruption,
        opens_scene=lambda state: state.phase == cards.TURN,
    )
