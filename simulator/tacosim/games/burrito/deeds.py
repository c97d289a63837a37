"""What a move plainly does, in a sentence for the coach. All of it can be checked at the table."""

from collections.abc import Mapping, Sequence

from tacosim.engine.game import Face
from tacosim.engine.records import NO_TARGET, Move, View
from tacosim.games.burrito import codes
from tacosim.games.burrito.helpers import is_meal_card, score_change
from tacosim.text import counted, whose


def _standing(view: View, changes: Mapping[int, int]) -> str:
    """Where my side stands once these seats' scores have changed."""
    sides, scores = view.rules.teams or view.players, [each.score for each in view.seats[: view.players]]
    totals = [
        sum(scores[seat] + changes.get(seat, 0) for seat in range(side, view.players, sides)) for side in range(sides)
    ]
    lead, who = totals[0] - max(totals[1:]), "your team" if view.rules.teams else "you"
    words = (
        f"leaves {who} {abs(lead)} {'ahead' if lead > 0 else 'behind'}" if lead else f"puts {who} level with the leader"
    )
    return words + " on the cards that you can see" * any(each.hidden for each in view.seats[: view.players])


def _served(view: View, card: int, seat: int, names: Sequence[str]) -> str:
    change, meal = score_change(view, seat, card, 1), f"{whose(names[seat])} meal"
    if not change:
        return f"It puts the card into {meal}, which changes no score for now"
    deed = f"adds {counted(change, 'point')} to" if change > 0 else f"takes {counted(-change, 'point')} off"
    return f"It {deed} {meal}, which {_standing(view, {seat: change})}"


def _rule(face: Face) -> str:
    return face.text[0].lower() + face.text[1:].rstrip(".").replace(". ", "; ")


def _played(faces: Mapping[int, Face], view: View, card: int, seat: int, names: Sequence[str]) -> str:
    if is_meal_card(view, card) and (card < codes.KINDS or score_change(view, seat, card, 1)):
        return _served(view, card, seat, names)
    if card == codes.ORDER_ENVY:
        gain = view.seats[seat].score - view.seats[0].score
        swap = f"your {counted(view.seats[0].score, 'point')} for {whose(names[seat])} {view.seats[seat].score}"
        return f"It swaps {swap}, which {_standing(view, {0: gain, seat: -gain})}"
    if card == codes.CRAFTY_CROW and any(view.seats[seat].meal) and seat:
        held = (each for each in faces if view.seats[seat].meal[each])
        best = min(held, key=lambda each: score_change(view, seat, each, -1))
        return f"It lets you take a card such as {faces[best].title} out of {whose(names[seat])} meal"
    if card == codes.TRASH_PANDA:
        return "It trades the Panda for the card in the trash that you need most"
    if card == codes.FOOD_FIGHT:
        return "It starts a Fight, which may win you a card for nothing"
    return f"It uses {faces[card].title}: {_rule(faces[card])}"


def _blocking(faces: Mapping[int, Face], view: View, is_block: bool, names: Sequence[str]) -> str:
    card, seat = view.pending_card, view.pending_target
    play = f"{whose(names[view.current])} {faces[card].title if card in faces else 'card'}"
    if not is_block:
        return "It keeps your No Bueno for a play that would hurt more"
    if view.blocks % 2:
        return f"It cancels their No Bueno, so {play} goes through"
    if (
        card in faces
        and is_meal_card(view, card)
        and seat != NO_TARGET
        and (change := score_change(view, seat, card, 1))
    ):
        verb = "raise" if change > 0 else "lower"
        return f"It stops {play}, which would {verb} {whose(names[seat])} score by {abs(change)}"
    return f"It stops {play}" + (", which is aimed at you" if seat == 0 else "")


def _deed(faces: Mapping[int, Face], view: View, move: Move, names: Sequence[str]) -> str:
    card, title = move.card, faces[move.card].title if move.card in faces else "a hidden card"
    if move.action == codes.PLAY:
        return _played(faces, view, card, move.target, names)
    if move.action in (codes.BLOCK, codes.PASS):
        return _blocking(faces, view, move.action == codes.BLOCK, names)
    if move.action == codes.DISCARD:
        is_last = view.pile_size == 0 and view.seats[0].hand_size == 1
        return (
            "It ends the game as it stands" if is_last else f"A card must go, and {title} is the one you can best spare"
        )
    if move.action in (codes.SALVAGE, codes.CLAIM, codes.TAKE) and card in faces:
        return f"It gets you {title} for later: {_rule(faces[card])}"
    if move.action in (codes.LIFT, codes.SPOIL) and card in faces:
        changes = {move.target: score_change(view, move.target, card, -1)}
        if move.action == codes.LIFT and not view.rules.crow_swaps:
            changes[0] = score_change(view, 0, card, 1)
        return f"It takes {title} from {whose(names[move.target])} meal, which {_standing(view, changes)}"
    if move.action == codes.GIVE and view.lifted_card in faces:
        return _served(view, view.lifted_card, move.target, names)
    if move.action == codes.INSPECT:
        return f"It wipes out {whose(names[move.target])} {counted(view.seats[move.target].score, 'point')}"
    if move.action == codes.REACT:
        return f"It uses {title}: {_rule(faces[card])}"
    return {codes.KEEP: "It leaves the other meal as it is", codes.DECLINE: "It keeps the card for later"}.get(
        move.action, ""
    )


def deed(faces: Mapping[int, Face], view: View, move: Move, names: Sequence[str]) -> str:
    words, is_ending = _deed(faces, view, move, names), view.pile_size == 0 and move.action == codes.PLAY
    if is_ending and view.seats[0].hand_size == 1:
        return f"{words}, and it is your last card."
    return words and f"{words}."
