"""The form on which a person taps in a real table. Its keys are paths into the description that `advise` reads."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

OWN_KEY = "_"  # a key that starts so only steers the form


class Cards(NamedTuple):
    key: str  # "opponents.0.meal"
    label: str
    kinds: Sequence[str]  # the keys of the cards that can lie there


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


Entry = Cards | Count | Choice | Several
NO_OR_YES = {False: "No", True: "Yes"}


class Group(NamedTuple):
    title: str
    entries: Sequence[Entry]
    rare: Sequence[Entry] = ()  # these are folded away
    tally: str = ""  # what the game has counted: "score 7"
    seat: int = 0  # an opponent's group has a name to type


class Filled:
    """What has been typed so far: a list of texts for each key. Whatever does not fit an entry is left out."""

    def __init__(self, texts: Mapping[str, Sequence[str]]) -> None:
        self.texts = texts

    def is_typed(self, entry: Count) -> bool:
        return any(text.isdecimal() and len(text) < 9 for text in self.texts.get(entry.key, ())[:1])

    def __getitem__(self, entry: Entry) -> Any:
        texts = self.texts.get(entry.key, ())
        if isinstance(entry, Cards):
            return sorted((text for text in texts if text in entry.kinds), key=entry.kinds.index)
        if isinstance(entry, Count):
            return max(entry.lowest, min(int(texts[0]) if self.is_typed(entry) else entry.usual, entry.highest))
        chosen = [value for value in entry.options if str(value) in texts]
        return chosen if isinstance(entry, Several) else next(iter(chosen or entry.options))
