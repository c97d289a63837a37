"""The form for a real table of Taco vs. Burrito."""

from collections.abc import Iterator, Sequence

from tacosim import limits
from tacosim.engine.sheet import NO_OR_YES, Cards, Choice, Count, Entry, Filled, Group
from tacosim.games.burrito.kinds import card_titles, has_trait, is_meal_key, points_of
from tacosim.games.burrito.rules import deck_size
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules

MOMENT = Choice("_moment", "Now", {"turn": "It is my turn", "play": "A card is being played", "fight": "I won a Fight"})


def _tally(rules: Rules, meal: Sequence[str]) -> str:
    if any(has_trait(rules, key, "worth", "bonus") for key in meal):
        return ""  # such a score depends on the whole table
    multipliers = [1, *rules["hot_sauce_multipliers"]]
    multiplier = multipliers[min(meal.count("hot_sauce_boss"), len(multipliers) - 1)]
    return f"meal scores {multiplier * sum(points_of(rules, key) for key in meal)}"


def _player(rules: Rules, name: str, seat: int, filled: Filled) -> Group:
    prefix, keys = f"opponents.{seat - 1}." if seat else "", list(card_titles(rules))
    held = [key for key in keys if key != "health_inspector"]
    meal = Cards(f"{prefix}meal", "Meal", [key for key in keys if is_meal_key(rules, key)])
    hand = Cards(f"{prefix}hand", "Known to be in hand" if seat else "Hand, after any draw", held)
    entries: list[Entry] = [hand, meal]
    rare: list[Entry] = [
        Count(
            f"{prefix}panda_retakes", "Pandas left to take with a Panda", rules["panda_retakes"], rules["panda_retakes"]
        ),
        *([Count(f"{prefix}skips", "Turns to miss", 0, 9)] if new_card_names(rules) else []),
    ]
    if seat:
        entries = [meal, Count(f"{prefix}hand_size", "Cards in hand", rules["hand_size"], limits.CARDS)]
        rare.insert(0, hand)
    if rules["meals"] == "super-secret" or (seat and rules["meals"] == "secret"):
        face_down = Count(f"{prefix}face_down", "More cards face down", 0, limits.CARDS)
        entries.append(face_down)
        rare.append(Count(f"{prefix}played_by_others", "Of those, played by others", 0, filled[face_down]))
    return Group(name if seat else "Me", entries, rare, _tally(rules, filled[meal]), seat)


def _pending(rules: Rules, names: Sequence[str], filled: Filled) -> Iterator[Entry]:
    titles = {key: title for key, title in card_titles(rules).items() if key != "no_bueno"}
    card = Choice("pending.card", "Card", titles | ({} if rules["meals"] == "open" else {"?": "A face-down card"}))
    others_first, me_first = ({name: name for name in each} for each in ([*names[1:], names[0]], names))
    by = Choice("pending.by", "Played by", others_first)
    blocks = Count("pending.blocks", "No Buenos played on it", 0, rules["deck.no_bueno"])
    yield from (card, by)
    if filled[card] not in ("trash_panda", "food_fight", "health_inspector"):
        yield Choice("pending.target", "Aimed at", others_first if filled[by] == names[0] else me_first)
    yield blocks
    if filled[blocks]:
        yield Choice("pending.last_block_by", "The last one by", others_first)
    if filled[card] == "crafty_crow" and rules["crow"] == "swap" and filled[by] == names[0]:
        meal_titles = {key: title for key, title in titles.items() if is_meal_key(rules, key)}
        yield Choice("pending.lifted", "The Crow holds", {None: "Nothing yet", **meal_titles})
        yield Choice("pending.receiver", "It goes to", {None: "Not chosen yet", **me_first})
    if new_card_names(rules):
        yield Choice("pending.stands", "The blocking is over", NO_OR_YES)
    if filled[card] in new_card_names(rules):
        yield Count("pending.question", "Which of its questions", 1, 9, lowest=1)
        yield Cards("flipped", "Turned up from the pile", list(card_titles(rules)))


def _cards_outside_the_pile(entries: Sequence[Entry], trash: Sequence[str], filled: Filled) -> int:
    count = len(trash)
    for entry in entries:
        value, part = filled[entry], entry.key.rpartition(".")[2]
        if isinstance(entry, Cards):
            count += len(value)
        elif part in ("hand_size", "face_down"):
            count += value
        elif part in ("card", "lifted"):
            count += value is not None
        elif part == "blocks":
            count += max(0, value - trash.count("no_bueno"))
    return count


def sheet(rules: Rules, names: Sequence[str], filled: Filled) -> list[Group]:
    keys, players = list(card_titles(rules)), [_player(rules, name, seat, filled) for seat, name in enumerate(names)]
    moments = {"turn": [], "play": _pending(rules, names, filled), "fight": [Cards("flipped", "Flipped cards", keys)]}
    now = Group("The decision", [MOMENT, *moments[filled[MOMENT]]])
    trash = Cards("trash", "Trash", keys)
    placed = [entry for group in (now, *players) for entry in group.entries]
    left = deck_size(rules) - _cards_outside_the_pile(placed, filled[trash], filled)
    rare: list[Entry] = [Cards("pile", "Known to be in the pile", keys)]
    if rules["reshuffles"]:
        rare.append(Count("reshuffles_left", "Reshuffles left", rules["reshuffles"], rules["reshuffles"]))
    if rules["plays_per_turn"] > 1:
        rare.append(Count("plays_left", "Plays left in this turn", rules["plays_per_turn"], rules["plays_per_turn"], 1))
    if any(rules["head_start"]):
        rare.append(Count("seat", "My seat, from 0", 0, len(names) - 1))
    if new_card_names(rules):
        rare.append(Choice("reversed", "Play goes backwards", NO_OR_YES))
    return [*players, Group("Table", [trash, Count("pile_size", "Cards in the pile", left, limits.CARDS)], rare), now]
