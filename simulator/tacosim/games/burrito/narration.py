"""Taco vs. Burrito in plain words."""

import itertools
from collections.abc import Sequence
from typing import Any

from tacosim.engine.game import Happening, Narrator
from tacosim.engine.records import NO_TARGET, UNKNOWN, Move, State, View
from tacosim.games.burrito import cards

ACTIONS = {
    getattr(cards, name.upper()): name
    for name in (
        *("play", "discard", "block", "pass", "salvage", "claim", "lift", "give", "send_back", "keep"),
        *("inspect", "carry", "deal", "begin", "draw", "blocked", "serve", "swap", "flip", "fight_won"),
        *("fight_off", "last_card", "end", "tie_break"),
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
}
QUESTIONS = {
    cards.TURN: "What do you play?",
    cards.SALVAGING: "What do you take from the trash?",
    cards.CLAIMING: "Which flipped card do you take?",
    cards.LIFTING: "Which card does the Crow take?",
    cards.GIVING: "The Crow holds {lifted}. Whose meal gets it?",
    cards.SENDING_BACK: "The Crow brings {lifted}. Does a card go back?",
    cards.INSPECTING: "Whose meal does the Inspector trash?",
}
SHORT = ("+1", "+2", "+3", "-1", "-2", "-3", "Boss", "Panda", "Crow", "Envy", "Fight", "No Bueno", "Inspector")


def _title(card: int) -> str:
    return cards.TITLES.get(card, "a hidden card")


def _fill(template: str, card: int, target: int, names: Sequence[str], **more: Any) -> str:
    name = "" if target == NO_TARGET else names[target]
    into_meal = card < cards.MEAL_KINDS or card == UNKNOWN
    aim = name and (f" into the meal of {name}" if into_meal else f" on {name}")
    return template.format(card=_title(card), target=name, aim=aim, **more)


def narrate(happenings: Sequence[Happening], names: Sequence[str]) -> list[str]:
    lines = []
    for action, group in itertools.groupby(happenings, lambda happening: happening.action):
        if action == cards.FLIP:
            lines.append("Flips: " + ", ".join(f"{names[h.seat]} {_title(h.card)}" for h in group) + ".")
        elif action in HAPPENINGS:
            lines += [
                _fill(HAPPENINGS[action], h.card, h.target, names, seat=names[h.seat], turn=h.turn) for h in group
            ]
    return lines


def describe_move(move: Move, names: Sequence[str]) -> str:
    serves = move.action == cards.PLAY and move.card < cards.MEAL_KINDS
    return _fill("serve {card} to {target}" if serves else MOVES[move.action], move.card, move.target, names)


def _listing(counts: Any, unknown: int = 0) -> str:
    shown = [name if n == 1 else f"{name} x{n}" for name, n in zip(SHORT, counts) if n]
    return ", ".join(shown + [f"{unknown} hidden"] * (unknown > 0)) or "empty"


def describe_table(view: View, names: Sequence[str], truth: State | None) -> list[str]:
    lines = []
    for seat, name in enumerate(names):
        player = (view if truth is None else truth).seats[seat]
        hand = _listing(player.hand, player.hand_size - sum(player.hand))
        if player.hand_size == cards.HIDDEN:
            hand = f"at least {hand}" if any(player.hand) else "not shown"
        score = f"{player.score} seen" if player.hidden else player.score
        lines.append(f"{name}: score {score} | meal {_listing(player.meal, player.hidden)} | hand {hand}")
    return [*lines, f"Pile: {view.pile_size} | trash: {_listing(view.trash)}"]


def describe_question(view: View, names: Sequence[str]) -> str:
    if view.phase != cards.BLOCKING:
        return QUESTIONS[view.phase].format(lifted=_title(view.lifted_card))
    play = _fill("{card}{aim}", view.pending_card, view.pending_target, names)
    return f"As it stands, {play} {'is blocked' if view.blocks % 2 else 'takes effect'}. Do you answer?"


NARRATOR = Narrator(
    actions=ACTIONS,
    gauge="pile_size",
    narrate=narrate,
    describe_move=describe_move,
    describe_table=describe_table,
    describe_question=describe_question,
    opens_scene=lambda state: state.phase == cards.TURN,
)
