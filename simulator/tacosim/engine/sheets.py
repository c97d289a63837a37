"""The form on which a person taps in a real table. Its keys are paths into the description that `advise` reads."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

OWN_KEY = "_"  # a key that starts so only steers the form


class Cards(NamedTuple):
    key: str  # "opponents.0.meal"
    label: str
    kinds: Sequence[str]  # the keys of the cards that can lie there
    is_needed: bool = False  # it cannot be left empty


class Count(NamedTuple):
    key: str
    label: str
    usual: int  # what the game makes of the rest of the form. It stands until the person types another number
    highest: int
    lowest: int = 0


class Choice(NamedTuple):
    key: str
    label: str
    options: Mapping[Any, str]  # the label of each value. The first is the usual one


class Several(NamedTuple):
    key: str
    label: str
    options: Mapping[Any, str]


class Seat(Choice):
    """Its values are seats, counted from the person's own, so that a new name changes nothing."""


Entry = Cards | Count | Choice | Several
NO_OR_YES = {False: "No", True: "Yes"}


class Group(NamedTuple):
    title: str
    entries: Sequence[Entry]
    rare: Sequence[Entry] = ()  # these are folded away
    tally: str = ""  # what the game has counted: "score 7"
    seat: int = 0  # an opponent's group has a name to type


class Event(NamedTuple):
    """Something that can happen at the table. The game's `record` takes its words."""

    card: str  # the key of the card to tap first, if any
    label: str
    words: Sequence[object]


class Prompt(NamedTuple):
    question: str
    events: Sequence[Event]


WHO = f"{OWN_KEY}who"  # the seat whose doings are being recorded
ADVISE, OPEN = "advise", "open"  # the keys that ask for advice, and that name the place whose cards are being picked


class Filled:
    """What has been entered so far: a list of texts for each key. Whatever does not fit an entry is left out."""

    def __init__(self, texts: Mapping[str, Sequence[str]]) -> None:
        self.texts = {key: list(each) for key, each in texts.items()}

    def text(self, key: str) -> str:
        return next(iter(self.texts.get(key, ())), "").strip()

    def number(self, key: str, usual: int = 0) -> int:
        return int(self.text(key)) if self.text(key).isdecimal() and len(self.text(key)) < 9 else usual

    def is_typed(self, entry: Count) -> bool:
        return self.number(entry.key, -1) >= 0

    def is_unfit(self, entry: Count) -> bool:
        return bool(self.text(entry.key)) and not entry.lowest <= self.number(entry.key, -1) <= entry.highest

    def __getitem__(self, entry: Entry) -> Any:
        texts = self.texts.get(entry.key, ())
        if isinstance(entry, Cards):
            return sorted((text for text in texts if text in entry.kinds), key=entry.kinds.index)
        if isinstance(entry, Count):
            return max(entry.lowest, min(self.number(entry.key, entry.usual), entry.highest))
        chosen = [value for value, label in entry.options.items() if str(value) in texts or label in texts]
        return chosen if isinstance(entry, Several) else next(iter(chosen or entry.options))

    def cards(self, key: str) -> list[str]:
        return self.texts.setdefault(key, [])

    def set(self, key: str, *values: object) -> None:
        self.texts[key] = [str(value) for value in values]

    def forget(self, keys: Iterable[str]) -> None:
        for key in list(keys):
            self.texts.pop(key, None)

    def move(self, card: str, source: str, target: str) -> None:
        """Either place may be left empty, for a card that was not on the form or leaves it."""
        if card in self.texts.get(source, ()):
            self.texts[source].remove(card)
        if target:
            self.cards(target).append(card)

    def swap(self, first: str, second: str) -> None:
        self.texts[first], self.texts[second] = self.cards(second), self.cards(first)
