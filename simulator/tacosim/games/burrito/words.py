"""The game in plain words: the cards' faces, the story, and what can explain a playout."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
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
    Reason,
    Zone,
    spread_out,
)
from tacosim.engine.records import NO_CARD, NO_TARGET, UNKNOWN, Move, State, View
from tacosim.engine.tips import IS_EQUAL, LEAD, LEAST, Condition, Measure, MoveKind, Vocabulary, field_at
from tacosim.games.burrito import codes
from tacosim.games.burrito.cards import english
from tacosim.games.burrito.cards.english import ZONES, describe, option_words
from tacosim.games.burrito.codes import (
    BOSS_INSPECTED,
    BOSS_STOLEN,
    CRAFTY_CROW,
    HOT_SAUCE_BOSS,
    NO_BUENO,
    ORDER_ENVY,
    card_titles,
    has_trait,
    is_meal_key,
    points_of,
)
from tacosim.games.burrito.state import VIEW
from tacosim.houserules.settings import Rules, new_card_names, side_count, team_count
from tacosim.jit.build import routine
from tacosim.limits import SEATS
from tacosim.text import listed, with_article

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


def faces_of(rules: Rules) -> dict[int, Face]:
    return {card: Face(title, *_parts(rules, key)) for card, (key, title) in enumerate(card_titles(rules).items())}


# Taco vs. Burrito in plain words.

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


def _place(zone: str, whose: str) -> str:
    return f"the {zone} of {whose}" if zone in ("hand", "meal") else f"the {zone}"


HAPPENINGS = {
    codes.BEGIN: "\nTurn {turn}: {seat}",
    codes.DRAW: "{seat} draws {card}.",
    codes.PLAY: "{seat} plays {card}{aim}.",
    codes.DISCARD: "{seat} discards {card}.",
    codes.BLOCK: "{seat} plays No Bueno.",
    codes.BLOCKED: "The play is blocked, and {card} goes to the trash.",
    codes.SALVAGE: "{seat} takes {card} from the trash.",
    codes.CLAIM: "{seat} takes {card}, and the other cards are shuffled back.",
    codes.CARRY: "The Crow carries {card} from the meal of {seat} to that of {target}.",
    codes.INSPECT: "The Inspector trashes the meal of {target}.",
    codes.SWAP: "{seat} and {target} make the exchange.",
    codes.FIGHT_WON: "{seat} wins the Food Fight.",
    codes.FIGHT_OFF: "The pile runs out, so the Food Fight is off.",
    codes.LAST_CARD: "That is the last card of {seat}: the game ends with this turn.",
    codes.TIE_BREAK: "The highest score is shared, and {seat} wins the tie-break.",
    codes.SPOIL: "{seat} sends {card} from the meal of {target} to the trash.",
    codes.DROP: "{seat} drops {card} into the trash.",
    codes.STEAL: "{seat} steals {card} from {target}.",
    codes.PEEK: "{seat} looks at the hand of {target}.",
    codes.SKIP: "{target} will miss a turn.",
    codes.AGAIN: "{seat} will take the next turn.",
    codes.SKIPPED: "{seat} misses a turn.",
    codes.RESHUFFLE: "The trash is shuffled into a new pile.",
    codes.EMPTY_HANDED: "{seat} has no card, and passes.",
    codes.SPARED: "The Inspector trashes {card}, and spares the rest of the meal of {target}.",
    codes.REACT: "{seat} reacts with {card}, which goes to the trash.",
    codes.ACTS: "{card} acts for {seat}.",
    codes.CANCELLED: "That cancels {card}.",
    codes.REVERSE: "The direction of play turns round.",
    codes.SEE: "{seat} sees {card} from the pile.",
    codes.PEEK_AT_MEAL: "{seat} looks at the meal of {target}.",
    codes.SWAP_HANDS: "{seat} and {target} swap hands.",
    codes.SWAP_MEALS: "{seat} and {target} swap meals.",
    codes.PASS_HAND: "The hand of {seat} passes to {target}.",
    codes.PASS_MEAL: "The meal of {seat} passes to {target}.",
    codes.STILL_HELD: "{seat} still holds {card}, which counts.",
    **{
        action: f"From {_place(start, '{seat}')}, {{card}} goes to {_place(end, '{target}')}."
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
    codes.INSPECT: "trash the meal of {target}",
    codes.SPOIL: "spoil {card} in the meal of {target}",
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
        points = [f"{points_of(rules, key):+}" for key in codes.KEYS[: codes.HOT_SAUCE_BOSS]]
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
            if action == codes.FLIP:
                lines.append("Flips: " + ", ".join(f"{names[h.seat]} {self.title(h.card)}" for h in group) + ".")
            elif action in HAPPENINGS:
                template = HAPPENINGS[action]
                lines += [self.fill(template, h.card, h.target, names, seat=names[h.seat], turn=h.turn) for h in group]
        return lines

    def describe_move(self, move: Move, names: Sequence[str]) -> str:
        if move.action == codes.OPTION:
            return option_words(self.rules, self.keys[move.card])[move.count - 1]
        serves = move.action == codes.PLAY and move.card in self.meal_cards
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
            if player.hand_size == codes.HIDDEN:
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
        if view.phase == codes.PICKING:
            source = _place(ZONES[view.pick_from], names[view.pick_owner] if view.pick_owner != NO_TARGET else "")
            end = _place(ZONES[view.pick_to], names[view.receiver] if view.receiver != NO_TARGET else "")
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


def _seat_place(view: View, player: Any, seat: int, names: Sequence[str]) -> Place:
    facts = [("score seen" if player.hidden else "score", str(player.score))]
    if view.rules.teams:
        facts.append(("team", str(seat % view.rules.teams + 1)))
    if player.skips:
        facts.append(("turns to miss", str(player.skips)))
    hand_name = "hand, as far as known" if player.hand_size == codes.HIDDEN else "hand"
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
        opens_scene=lambda state: state.phase == codes.TURN,
    )


# What can happen in a playout, and explain the coach's advice.

GOOD_SCORE = 10
GENERAL = (
    Reason("you play the last card"),
    Reason("you play an Order Envy"),
    Reason("an opponent plays an Order Envy"),
    Reason("your meal ends with a Boss", lesson="Keep the Boss for later.", kept=HOT_SAUCE_BOSS),
    Reason(f"you end on {GOOD_SCORE} points or more", is_vague=True),
    Reason(f"an opponent ends on {GOOD_SCORE} points or more", is_vague=True),
    Reason("your Order Envy goes through", lesson="Keep the Order Envy for later.", kept=ORDER_ENVY),
    Reason("a Crow takes your Boss", lesson="Keep the Boss: in a meal, it can be stolen.", kept=HOT_SAUCE_BOSS),
    Reason("an Inspector trashes your Boss", lesson="Keep the Boss: an Inspector may come.", kept=HOT_SAUCE_BOSS),
)
AGAINST_ENVY = "Keep the No Bueno: {seat} may have an Order Envy for later."
AGAINST_CROW = "Keep the No Bueno: {seat} may have a Crafty Crow for later."
ABOUT_A_SEAT = (
    Reason("{seat}'s Order Envy is blocked", lesson=AGAINST_ENVY, kept=NO_BUENO),
    Reason("{seat}'s Order Envy goes through", lesson=AGAINST_ENVY, kept=NO_BUENO),
    Reason("{seat}'s Crafty Crow is blocked", lesson=AGAINST_CROW, kept=NO_BUENO),
    Reason("{seat}'s meal ends with a Boss"),
    Reason("{seat} plays the last card"),
)
REASONS = (*GENERAL, *(each._replace(seat=seat) for seat in range(1, SEATS) for each in ABOUT_A_SEAT))
GENERAL_BITS, SEAT_BITS = len(GENERAL), len(ABOUT_A_SEAT)


@routine
def met_by_seat(state: State, seat: int) -> int:
    met = state.plays_blocked[seat] >> ORDER_ENVY & 1
    met |= (state.swappers >> seat & 1) << 1
    met |= (state.plays_blocked[seat] >> CRAFTY_CROW & 1) << 2
    met |= int(state.seats[seat].meal[HOT_SAUCE_BOSS] > 0) << 3
    return met | (state.played_out >> seat & 1) << 4


@routine
def reasons_met(state: State) -> int:
    met, others_played, others_best = 0, 0, int(state.scores[1])
    for seat in range(1, state.players):
        others_played |= state.actions_played[seat]
        others_best = max(others_best, state.scores[seat])
        met |= met_by_seat(state, seat) << GENERAL_BITS + SEAT_BITS * (seat - 1)
    met |= state.played_out & 1
    met |= (state.actions_played[0] >> ORDER_ENVY & 1) << 1
    met |= (others_played >> ORDER_ENVY & 1) << 2
    met |= int(state.seats[0].meal[HOT_SAUCE_BOSS] > 0) << 3
    met |= int(state.scores[0] >= GOOD_SCORE) << 4
    met |= int(others_best >= GOOD_SCORE) << 5
    met |= (state.swappers & 1) << 6
    met |= int(state.boss_fates[0, BOSS_STOLEN] > 0) << 7
    return met | int(state.boss_fates[0, BOSS_INSPECTED] > 0) << 8


# What tips can speak of.

TAKING = (codes.SALVAGE, codes.CLAIM, codes.TAKE)
STAGES = {
    "While the pile has over 20 cards": "pile_size >= 21",
    "With 7 to 20 cards in the pile": "pile_size >= 7 and pile_size <= 20",
    "With 1 to 6 cards in the pile": "pile_size >= 1 and pile_size <= 6",
    "Once the pile is empty": "pile_size <= 0",
}
DECISIONS = {
    "Which card to play": "spend",
    "Whether to block": "block",
    "Which card to take": "take",
    "What a Crow carries": "carry",
}


def _move_kinds(rules: Rules, players: int) -> Iterator[tuple[str, MoveKind]]:
    numbers, titles = codes.card_numbers(rules), codes.card_titles(rules)
    groups = {key: (titles[key], [key]) for key in numbers if not re.fullmatch(r"(food|ache)\d", key)}
    for name, title, sign in (("food", "food", 1), ("ache", "Tummy Ache", -1)):
        groups[name] = (title, [key for key in numbers if sign * codes.points_of(rules, key) > 0])
    groups["action"] = ("action card", [key for key in numbers if not codes.is_meal_key(rules, key)])
    sides = side_count(rules, players)
    opponents = [seat for seat in range(players) if seat % sides]
    play, discard = [codes.PLAY], [codes.DISCARD]
    for name, (title, keys) in groups.items():
        cards, one = [numbers[key] for key in keys], "food" if name == "food" else with_article(title)
        yield (
            f"take {name}",
            MoveKind(
                f"Take {one} from the trash or a Fight", f"Take no {title} from the trash or a Fight", TAKING, cards
            ),
        )
        yield (
            f"spend {name}",
            MoveKind("", f"Keep {'your' if name == 'food' else 'any'} {title}", [*play, *discard], cards),
        )
        yield f"discard {name}", MoveKind(f"Discard {one}", f"Discard no {title}", discard, cards)
        yield f"play {name}", MoveKind(f"Play {one}", f"Play no {title}", play, cards)
        if codes.is_meal_key(rules, keys[0]):
            yield (
                f"serve {name} to me",
                MoveKind(f"Serve {one} to yourself", f"Serve no {title} to yourself", play, cards, [0]),
            )
            yield (
                f"serve {name} to an opponent",
                MoveKind(f"Serve {one} to an opponent", f"Serve no {title} to an opponent", play, cards, opponents),
            )
            yield (
                f"carry {name}",
                MoveKind(f"Have your Crow take {one}", f"Have your Crow take no {title}", [codes.LIFT], cards),
            )
    yield "spend", MoveKind("", "", [*play, *discard])
    yield "take", MoveKind("", "", TAKING)
    yield "carry", MoveKind("", "", [codes.LIFT, codes.GIVE, codes.SEND_BACK])
    yield "discard", MoveKind("Discard", "Discard nothing", discard)
    yield "block", MoveKind("Block", "Block nothing", [codes.BLOCK])
    for key in new_card_names(rules):
        title, card = titles[key], [numbers[key]]
        yield f"react with {key}", MoveKind(f"React with {title}", f"Do not react with {title}", [codes.REACT], card)
        for count, option in enumerate(english.option_words(rules, key), 1):
            kind = MoveKind(
                f'For {title}, choose "{option}"', f'For {title}, avoid "{option}"', [codes.OPTION], card, (), [count]
            )
            yield f"option {count} of {key}", kind


def vocabulary(rules: Rules, players: int) -> Vocabulary:
    at, sides = functools.partial(field_at, VIEW), side_count(rules, players)
    opponents = [seat for seat in range(players) if seat % sides]
    scores, hands = ([at("seats", seat, name) for seat in (0, *opponents)] for name in ("score", "hand_size"))
    measures = {
        "pile_size": Measure(
            [at("pile_size")], "the pile has {} cards", (0, 2, 6, 12, 20), "the pile is empty", "the pile has cards"
        ),
        "hand_size": Measure(hands[:1], "you hold {} cards", (1, 2, 3, 4, 6)),
        "score": Measure(scores[:1], "your meal scores {}", (0, 4, 9, 19)),
        "lead": Measure(scores, "you lead by {}", (0, 4, 9), "you are not ahead", "you are ahead", LEAD),
        "my_turn": Measure([at("current")], none="it is another's turn", some="it is your turn", how=IS_EQUAL),
        "aimed_at_me": Measure(
            [at("pending_target")], none="the card is not aimed at you", some="the card is aimed at you", how=IS_EQUAL
        ),
    }
    visible = (1, 2, 3) if rules["show_hand_sizes"] else ()
    measures["smallest_hand"] = Measure(hands[1:], "the smallest other hand has {} cards", visible, how=LEAST)
    usual = [Condition("pile_size", True, 1), Condition("pile_size", True, 7), Condition("pile_size", False, 0)]
    usual += [Condition("lead", False, 0), *([Condition("smallest_hand", True, 2)] if visible else [])]
    measures["players"] = Measure([at("players")], "there are {} players", ())
    for (key, card), title in zip(codes.card_numbers(rules).items(), codes.card_titles(rules).values()):
        one, is_tried = (
            with_article(title),
            rules[f"deck.{key}"] > 0 and card >= codes.HOT_SAUCE_BOSS and card != codes.HEALTH_INSPECTOR,
        )
        holding, facing = (f"you hold no {title}", f"you hold {one}"), (f"the card is not {one}", f"the card is {one}")
        braceless = title.replace("{", "{{").replace("}", "}}")
        measures[f"held_{key}"] = Measure(
            [at("hand", card)], f"you hold {{}} {braceless} cards", (0, 1) * is_tried, *holding
        )
        measures[f"facing_{key}"] = Measure(
            [at("pending_card")], "", (0,) * (is_tried and card != codes.NO_BUENO), *facing, IS_EQUAL, card
        )
    return Vocabulary(dict(_move_kinds(rules, players)), measures, STAGES, DECISIONS, usual)
