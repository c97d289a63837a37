"""Rough guesses, in points, at what a new card's steps do for each player. The scripted built-ins play by them."""

import statistics
from collections import defaultdict

from tacosim.games.burrito import program
from tacosim.games.burrito.cards import IN_HAND, IN_MEAL
from tacosim.games.burrito.kinds import card_numbers, is_meal_key, points_of
from tacosim.games.burrito.language.parts import ALL, Action, Card, Choice, Each, If, Kinds, Steps, Term
from tacosim.houserules.settings import Rules

A_CARD, A_TURN, A_LOOK, A_CANCELLED_BLOW = 1.5, 2.0, 0.3, 3.0
USUAL_AMOUNT, USUAL_ALL, TURNS_TO_COME = 2, 4, 4
PLAYER, TARGET, OTHERS = range(3)
ONE_OF_THE_OTHERS = 0.6  # of what befalls them all
Shares = dict[int, float]  # of a gain, for the card's player, its target and each of the others


def _amount(amount: Term | None) -> int:
    if amount is None or amount.op != program.NUMBER:
        return USUAL_AMOUNT
    return USUAL_ALL if amount == ALL else min(amount.number, 2 * USUAL_ALL)


def _shares(who: int, them: Shares) -> Shares:
    known = {
        program.ME: {PLAYER: 1.0},
        program.THEM: them,
        program.OTHER: {TARGET: 1.0},
        program.PARTNERS: {PLAYER: 1.0},
        program.OPPONENTS: {OTHERS: 1.0},
        program.OTHER_PLAYERS: {OTHERS: 1.0},
        program.ALL_PLAYERS: {PLAYER: 1.0, OTHERS: 1.0},
    }
    return known.get(who, {OTHERS: ONE_OF_THE_OTHERS})


class _Judge:
    def __init__(self, rules: Rules, card: Card) -> None:
        self.rules, self.card = rules, card

    def usual_points(self, kinds: Kinds, pick: int) -> float:
        bits = self.card.reacts_to.bits if kinds.bits == program.THAT_KIND and self.card.reacts_to else kinds.bits
        keys = [
            key for key, card in card_numbers(self.rules).items() if bits >> card & 1 and is_meal_key(self.rules, key)
        ]
        points = [points_of(self.rules, key) for key in keys for _ in range(self.rules[f"deck.{key}"])] or [0]
        extreme = {program.BEST: max, program.WORST: min}.get(pick, statistics.fmean)(points)
        return (statistics.fmean(points) + extreme) / 2

    def changes(self, action: Action) -> list[tuple[int, float]]:
        """Who gains, and how much."""
        if action.op != program.MOVE:
            worths = {program.MISS: -A_TURN * _amount(action.amount), program.GO_NEXT: A_TURN, program.LOOK: A_LOOK}
            return [(action.actor, (worths | {program.CANCEL: A_CANCELLED_BLOW}).get(action.op, 0.0))]
        pick, places = action.pick, (action.place, action.to_place)
        if pick == program.CHOSEN:
            is_own, is_gained = (place.zone <= IN_MEAL and place.who == action.actor for place in places)
            is_served_to_another = action.to_place.zone == IN_MEAL and not is_gained
            pick = program.WORST if (is_own and not is_gained) or is_served_to_another else program.BEST
        quality = {program.BEST: 1.5, program.WORST: 0.5}.get(pick, 1.0)
        worths = {IN_HAND: A_CARD * quality, IN_MEAL: self.usual_points(action.kinds, pick)}
        return [
            (place.who, sign * _amount(action.amount) * worths.get(place.zone, 0.0))
            for place, sign in zip(places, (-1, 1))
        ]

    def gains(self, steps: Steps, them: Shares) -> Shares:
        total: Shares = defaultdict(float)

        def count(shares: Shares, points: float) -> None:
            for role, share in shares.items():
                total[role] += share * points

        for step in steps:
            match step:
                case Action():
                    for who, points in self.changes(step):
                        count(_shares(who, them), points)
                case Each(who, body):
                    count(self.gains(body, _shares(who, them)), 1)
                case If(_, then, otherwise):
                    count(self.gains(then + otherwise, them), 0.5)
                case Choice(options):
                    best = max(options, key=self.to_chooser)
                    count(self.gains(best, them), 1)
        return total

    def to_chooser(self, steps: Steps) -> float:
        gains = self.gains(steps, {PLAYER: 1.0})
        return gains[PLAYER] - (gains[TARGET] + gains[OTHERS]) / 2


def guessed_traits(rules: Rules, card: Card) -> dict[str, object]:
    """Effects with a short form have traits of their own, and are left out."""
    judge, steps = _Judge(rules, card), card.steps
    played = judge.gains(
        steps.get(program.WHEN_PLAYED, ()) if is_meal_key(rules, card.key) else card.long_effects, {PLAYER: 1.0}
    )
    reaction = judge.to_chooser(steps.get(program.BEFORE, steps.get(program.AFTER, ())))
    lasting = TURNS_TO_COME * judge.to_chooser(steps.get(program.EACH_TURN, ()))
    in_hand = card.formulas.get("worth_in_hand")
    held = (in_hand.number if in_hand and in_hand.op == program.NUMBER else 0) - judge.to_chooser(
        steps.get(program.WHEN_DISCARDED, ())
    )
    in_meal, held = (lasting + reaction / 2, held) if is_meal_key(rules, card.key) else (0.0, held + reaction / 2)
    options = [reaction, *map(judge.to_chooser, card.options)]
    return {
        "worth_to_player": round(played[PLAYER]),
        "worth_to_target": round(played[TARGET] + in_meal),
        "worth_to_others": round(played[OTHERS]),
        "worth_held": round(held),
        "option_worth": [round(each) for each in options] + [0] * (program.MOST_OPTIONS + 1 - len(options)),
    }
