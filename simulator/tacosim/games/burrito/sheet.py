"""A real table of Taco vs. Burrito as a form, and the events that keep it up to date."""

from collections.abc import Iterator, Sequence

from tacosim import limits
from tacosim.engine.sheets import (
    ADVISE,
    NO_OR_YES,
    OPEN,
    WHO,
    Cards,
    Choice,
    Count,
    Entry,
    Event,
    Filled,
    Group,
    Prompt,
    Seat,
)
from tacosim.games.burrito.codes import card_titles, has_trait, is_meal_key, points_of
from tacosim.games.burrito.rules import deck_size
from tacosim.houserules.settings import Rules, new_card_names
from tacosim.text import whose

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
    others_first, me_first = (
        {seat: names[seat] for seat in each} for each in ([*range(1, len(names)), 0], range(len(names)))
    )
    by = Seat("pending.by", "Played by", others_first)
    blocks = Count("pending.blocks", "No Buenos played on it", 0, rules["deck.no_bueno"])
    yield from (card, by)
    if filled[card] not in ("trash_panda", "food_fight", "health_inspector"):
        yield Seat("pending.target", "Aimed at", others_first if filled[by] == 0 else me_first)
    yield blocks
    if filled[blocks]:
        yield Seat("pending.last_block_by", "The last one by", others_first)
    if filled[card] == "crafty_crow" and rules["crow"] == "swap" and filled[by] == 0:
        meal_titles = {key: title for key, title in titles.items() if is_meal_key(rules, key)}
        yield Choice("pending.lifted", "The Crow holds", {None: "Nothing yet", **meal_titles})
        yield Seat("pending.receiver", "It goes to", {None: "Not chosen yet", **me_first})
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


def groups(rules: Rules, names: Sequence[str], filled: Filled) -> list[Group]:
    keys, players = list(card_titles(rules)), [_player(rules, name, seat, filled) for seat, name in enumerate(names)]
    moments = {
        "turn": [],
        "play": _pending(rules, names, filled),
        "fight": [Cards("flipped", "Flipped cards", keys, is_needed=True)],
    }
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


# What happens at the table.

HAS_DRAWN, IS_ASKED = "_drawn", "_asked"  # in this turn: I have, and an opponent's card is counted as being played
SEAT_PARTS = ("meal", "face_down", "played_by_others")


def _key(seat: int, part: str) -> str:
    return f"opponents.{seat - 1}.{part}" if seat else part


def _pile_size(rules: Rules, names: Sequence[str], filled: Filled) -> int:
    return next(
        filled[each] for group in groups(rules, names, filled) for each in group.entries if each.key == "pile_size"
    )


def _plays(
    rules: Rules, names: Sequence[str], filled: Filled, who: int, card: str
) -> Iterator[tuple[str, list[object]]]:
    """Each way to play a card, as a label and what follows the card among the event's words."""
    titles, others = card_titles(rules), [seat for seat in range(len(names)) if seat != who]
    if is_meal_key(rules, card):
        yield from ((f"Into {whose(names[seat])} meal", ["serve", seat]) for seat in (who, *others))
    elif card == "crafty_crow":
        for seat in others:
            for taken in (each for each in titles if each in filled.cards(_key(seat, "meal"))):
                yield f"Took {titles[taken]} from {names[seat]}", ["steal", seat, taken]
    elif card == "order_envy":
        yield from ((f"Swapped with {names[seat]}", ["swap", seat]) for seat in others)
    elif card == "trash_panda":
        yield from (
            (f"Took {titles[each]}", ["salvage", who, each]) for each in titles if each in filled.cards("trash")
        )
    elif card == "food_fight":
        yield from ((f"Won by {name}", ["fight", seat]) for seat, name in enumerate(names))
    elif card == "no_bueno":
        yield "Blocked a play", ["block", who]
    else:
        yield "Played it: I will move the other cards", ["discard", who]


def _events_of(rules: Rules, names: Sequence[str], filled: Filled, who: int, card: str) -> Iterator[Event]:
    if card == "health_inspector":
        for seat in range(len(names)) if rules["inspector"] == "targeted" else [who]:
            yield Event(card, f"It trashed {whose(names[seat])} meal", ["inspect", who, card, seat])
        return
    for label, words in _plays(rules, names, filled, who, card):
        yield Event(card, label, [words[0], who, card, *words[1:]])
    yield Event(card, "Discarded, or blocked", ["discard", who, card, who])
    if who and card != "no_bueno" and "no_bueno" in filled.cards("hand"):
        is_aimed = is_meal_key(rules, card) or card in ("crafty_crow", "order_envy")
        for seat in (
            (seat for seat in range(len(names)) if seat != who or is_meal_key(rules, card)) if is_aimed else [0]
        ):
            aim = f" on {names[seat]}" if is_aimed else ""
            yield Event(card, f"Should I block it{aim}?", ["ask", who, card, seat])


def prompt(rules: Rules, names: Sequence[str], filled: Filled) -> Prompt:
    who, titles = filled.number(WHO) % len(names), card_titles(rules)
    plain = [
        Event("", f"Swap meals with {names[seat]}", ["swap meals", who, "", seat])
        for seat in range(len(names))
        if seat != who
    ]
    plain += [
        Event("", f"Trash {whose(names[who])} meal", ["trash", who, "", who]),
        Event("", "New game", ["new game", 0, "", 0]),
    ]
    if who and rules["meals"] != "open":
        plain[:0] = [
            Event("", f"Face down into {whose(name)} meal", ["hide", who, "", seat]) for seat, name in enumerate(names)
        ]
    if who == 0 and not filled.text(HAS_DRAWN) and _pile_size(rules, names, filled):
        draws = [Event(card, "I drew it", ["draw", 0, card, 0]) for card in titles if card != "health_inspector"]
        inspections = _events_of(rules, names, filled, 0, "health_inspector")
        skip = Event("", "I have drawn already", ["draw", 0, "", 0])
        return Prompt("Which card did you draw?", [*draws, *inspections, skip, *plain])
    cards = [card for card in titles if who or card in filled.cards("hand")]
    events = [each for card in cards for each in _events_of(rules, names, filled, who, card)]
    return Prompt(f"What did {names[who] if who else 'you'} play?", [*events, *plain])


def _change_hand(rules: Rules, filled: Filled, seat: int, by: int) -> None:
    """My own hand is its cards, and so needs no count."""
    if seat:
        filled.set(_key(seat, "hand_size"), max(0, filled.number(_key(seat, "hand_size"), rules["hand_size"]) + by))


def _trash_meal(filled: Filled, seat: int) -> None:
    filled.cards("trash").extend(filled.cards(_key(seat, "meal")))
    filled.forget(_key(seat, part) for part in SEAT_PARTS)


def _swap_hands(rules: Rules, filled: Filled, seats: Sequence[int]) -> None:
    sizes = [
        filled.number(_key(seat, "hand_size"), rules["hand_size"]) if seat else len(filled.cards("hand"))
        for seat in seats
    ]
    filled.swap(*(_key(seat, "hand") for seat in seats))
    for seat, size in zip(seats, reversed(sizes)):
        filled.set(_key(seat, "hand_size") if seat else OPEN, size if seat else "hand")  # I must tap my new cards in


def _carry_out(rules: Rules, filled: Filled, verb: str, who: int, seat: int, taken: str) -> None:
    """What follows once the card has left the hand."""
    if verb in ("swap", "swap meals"):
        for part in SEAT_PARTS:
            filled.swap(_key(who, part), _key(seat, part))
    if verb == "swap" and rules["order_envy"] == "meal-and-hand":
        _swap_hands(rules, filled, (who, seat))
    elif verb in ("inspect", "trash"):
        _trash_meal(filled, seat)
    elif verb == "hide":
        filled.set(_key(seat, "face_down"), filled.number(_key(seat, "face_down")) + 1)
    elif verb == "steal":
        filled.move(taken, _key(seat, "meal"), _key(who, "meal"))
    elif verb == "salvage":
        filled.move(taken, "trash", _key(who, "hand"))
        _change_hand(rules, filled, who, 1)
    elif verb == "fight":
        _change_hand(rules, filled, seat, 1)
        filled.set(OPEN, *["hand"] * (seat == 0))


def record(rules: Rules, names: Sequence[str], filled: Filled, words: Sequence[str]) -> None:
    """The words are a verb, a seat, a card, the seat that it is aimed at, and any card that it takes."""
    (verb, _, card, _, *taken), (who, seat) = words, (int(each) % len(names) for each in words[1:4:2])
    if verb == "new game":
        filled.forget(
            key for key in filled.texts if not key.startswith(("game", "players", "name")) and key != "opponents"
        )
        return filled.set(OPEN, "hand")
    _change_hand(rules, filled, filled.number(IS_ASKED), 1)
    filled.forget([IS_ASKED, MOMENT.key, OPEN, "flipped", *(key for key in filled.texts if key.startswith("pending."))])
    if verb == "draw":
        filled.cards("hand").extend(filter(None, [card]))
        return filled.set(HAS_DRAWN, 1)
    is_turn = verb not in ("block", "trash", "swap meals")
    is_short = verb == "block" or (is_turn and not _pile_size(rules, names, filled))  # no draw makes up for the card
    _change_hand(rules, filled, who, -is_short)
    if verb == "ask":
        asked = {MOMENT.key: "play", "pending.card": card, "pending.by": who, "pending.target": seat, ADVISE: 1}
        for key, value in (asked | {IS_ASKED: who * is_short}).items():
            filled.set(key, value)
        return None
    if card:
        filled.move(card, _key(who, "hand"), _key(seat, "meal") if verb == "serve" else "trash")
    _carry_out(rules, filled, verb, who, seat, "".join(taken))
    if is_turn:
        filled.set(WHO, seat if verb == "fight" and rules["fight_winner_plays_next"] else (who + 1) % len(names))
        filled.forget([HAS_DRAWN])
    return None
