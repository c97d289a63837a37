"""What tips can speak of."""

import functools
import re
from collections.abc import Iterator

from tacosim.engine.tips import IS_EQUAL, LEAD, LEAST, Condition, Measure, MoveKind, Vocabulary, field_at
from tacosim.games.burrito import codes
from tacosim.games.burrito.cards import english
from tacosim.games.burrito.state import VIEW
from tacosim.houserules.settings import Rules, new_card_names, side_count
from tacosim.text import with_article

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
        one = with_article(title)
        is_tried = rules[f"deck.{key}"] > 0 and card >= codes.HOT_SAUCE_BOSS and card != codes.HEALTH_INSPECTOR
        holding, facing = (f"you hold no {title}", f"you hold {one}"), (f"the card is not {one}", f"the card is {one}")
        braceless = title.replace("{", "{{").replace("}", "}}")
        measures[f"held_{key}"] = Measure(
            [at("hand", card)], f"you hold {{}} {braceless} cards", (0, 1) * is_tried, *holding
        )
        measures[f"facing_{key}"] = Measure(
            [at("pending_card")], "", (0,) * (is_tried and card != codes.NO_BUENO), *facing, IS_EQUAL, card
        )
    return Vocabulary(dict(_move_kinds(rules, players)), measures, STAGES, DECISIONS, usual)
