"""Taco vs. Burrito in plain words."""

import itertools
from collections.abc import Sequence
from typing import Any

from tacosim.engine.game import Happening, Narrator
from tacosim.engine.records import NO_TARGET, UNKNOWN, Move, State, View
from tacosim.games.burrito import cards
from tacosim.games.burrito.newcards import card_titles, is_meal_key, points_of
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules

ACTIONS = {
    getattr(cards, name.upper()): name
    for name in (
        *("play", "discard", "block", "pass", "salvage", "claim", "lift", "give", "send_back", "keep"),
        *("inspect", "carry", "deal", "begin", "draw", "blocked", "serve", "swap", "flip", "fight_won"),
        *("fight_off", "last_card", "end", "tie_break", "spoil", "drop", "steal", "peek", "skip", "again"),
        *("skipped", "reshuffle", "empty_handed", "spared"),
    )
}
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
}
SHORT = ("Boss", "Panda", "Crow", "Envy", "Fight", "No Bueno", "Inspector")


class Words:
    """The cards' names under one set of rules."""

    def __init__(self, rules: Rules) -> None:
        titles = card_titles(rules)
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
        aim = name and (f" into the meal of {name}" if card in self.meal_cards else f" on {name}")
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
        return [*lines, f"Pile: {view.pile_size}{reshuffles} | trash: {self.listing(view.trash)}"]

    def describe_question(self, view: View, names: Sequence[str]) -> str:
        if view.phase != cards.BLOCKING:
            return QUESTIONS[view.phase].format(lifted=self.title(view.lifted_card))
        play = self.fill("{card}{aim}", view.pending_card, view.pending_target, names)
        return f"As it stands, {play} {'is blocked' if view.blocks % 2 else 'takes effect'}. Do you answer?"


def narrator(rules: Rules) -> Narrator:
    words = Words(rules)
    return Narrator(
        actions=ACTIONS,
        gauge="pile_size",
        narrate=words.narrate,
        describe_move=words.describe_move,
        describe_table=words.describe_table,
        describe_question=words.describe_question,
        opens_scene=lambda state: state.phase == cards.TURN,
    )
