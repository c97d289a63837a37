"""Tacocat Spelled Backwards as the core sees it, with its settings and variants."""

from tacosim import limits
from tacosim.engine.game import Engine, Game
from tacosim.engine.loop import FORGETFUL_PLAYOUTS
from tacosim.engine.records import NO_TARGET, State
from tacosim.errors import InputError
from tacosim.games.tacocat import play, state
from tacosim.games.tacocat.encoding import ENCODING
from tacosim.games.tacocat.play import turn_board
from tacosim.games.tacocat.state import (
    CARDS,
    FIGURES,
    MAX_SPACES,
    SEAT_FIGURES,
    TITLES,
    breakdowns,
    write_figures,
)
from tacosim.games.tacocat.tables import TABLE_FORMAT, set_position
from tacosim.games.tacocat.tips import vocabulary
from tacosim.games.tacocat.words import HOW_TO_PLAY, narrator
from tacosim.houserules.settings import ListOf, OneOrList, Rules, Setting, Switch, Whole, Word

# The settings and variants of Tacocat Spelled Backwards.

ASSUMED = (
    Setting(
        "deck",
        [2, 3, 5, 5, 5, 5, 3, 2, 2, 2, 2, 2],
        ListOf(Whole(0, limits.CARDS), len(CARDS), len(CARDS)),
        "Copies of ranks 1 to 12 (partly assumed)",
        entries=[(f"deck.{key}", f"deck.{rank}") for key, rank in CARDS.items()],
    ),
    Setting(
        "board",
        [4, 6, 9, 7, 9, 6, 4],
        ListOf(Whole(2, 12), 1, MAX_SPACES),
        "The hand size on each space, from seat 0's goal (partly assumed)",
    ),
    Setting(
        "arrows",
        "away",
        OneOrList(ListOf(Word(("away", "toward")), 1, MAX_SPACES)),
        'Where arrows point: "away" is at the player whose goal is farther (assumed)',
    ),
)
SETTINGS = (
    *ASSUMED,
    Setting("exchange", True, Switch(), "Whether a round opens with an exchange"),
    Setting("jumbo_attacks", True, Switch(), "Whether sets and runs can attack"),
    Setting("must_defend", False, Switch(), "Whether a player who can defend has to"),
    Setting("tiles", True, Switch(), "Whether the space that the pawn leaves is covered"),
)

VARIANTS: dict[str, Rules] = {
    "classic": {},
    "no-jumbo": {"jumbo_attacks": False},
    "no-exchange": {"exchange": False},
    "must-defend": {"must_defend": True},
    "no-tiles": {"tiles": False},
}


def dealt_copies(rules: Rules) -> dict[str, int]:
    return dict(zip(CARDS, rules["deck"]))


def caveat(rules: Rules) -> str:
    assumed = [setting.key for setting in ASSUMED if rules[setting.key] == setting.default]
    if not assumed:
        return ""
    return f"Partly assumed: {', '.join(assumed)}. Own the box? `tacosim rules tacocat` shows what to type in."


def check_rules(rules: Rules, players: int) -> None:
    total, board = sum(rules["deck"]), rules["board"]
    if len(board) % 2 == 0:
        raise InputError(f"The board has {len(board)} spaces and needs an odd number, to have a centre.")
    if total > limits.CARDS:
        raise InputError(f"The deck has {total} cards, and the limit is {limits.CARDS}. Lower a count.")
    if total < 4 * max(board):
        raise InputError(
            f"The deck has {total} cards, but two hands of {max(board)} and their exchanges can take "
            f"{4 * max(board)}. Add cards to deck, or lower the largest number in board."
        )
    if isinstance(rules["arrows"], list) and len(rules["arrows"]) != len(board):
        raise InputError(f"arrows has {len(rules['arrows'])} entries. Give one for each of {len(board)} spaces.")


def pack_rules(rules: Rules, state: State) -> None:
    board, arrows = rules["board"], rules["arrows"]
    state.rules.deck = [0, *rules["deck"]]
    state.rules.spaces = len(board)
    for key in ("exchange", "jumbo_attacks", "must_defend", "tiles"):
        state.rules[key] = rules[key]
    centre = len(board) // 2
    for space, word in enumerate(arrows if isinstance(arrows, list) else [arrows] * len(board)):
        farther = int(space < centre)
        state.boards[0].hand_size[space] = board[space]
        state.boards[0].arrow[space] = NO_TARGET if space == centre else farther ^ (word == "toward")
    turn_board(state)


# Tacocat Spelled Backwards, as the core sees it.

GAME = Game(
    name="tacocat",
    title="Tacocat Spelled Backwards",
    engine=Engine(
        name="tacocat",
        state=state.STATE,
        view=state.VIEW,
        notes=state.NOTES,
        deal=play.deal,
        list_moves=play.list_moves,
        apply=play.apply,
        observe=play.observe,
        take_notes=play.take_notes,
        sample_world=play.sample_world,
        cards_held=play.cards_held,
        write_figures=write_figures,
    ),
    encoding=ENCODING,
    narrator=narrator,
    vocabulary=vocabulary,
    settings=SETTINGS,
    variants=VARIANTS,
    seats=range(2, 3),
    usual_seats=2,
    check_rules=check_rules,
    pack_rules=pack_rules,
    set_position=set_position,
    table_format=TABLE_FORMAT,
    about=HOW_TO_PLAY,
    cards=lambda rules: CARDS,
    card_titles=lambda rules: TITLES,
    dealt_copies=dealt_copies,
    figures=FIGURES,
    seat_figures=lambda rules: SEAT_FIGURES,
    plain_figures=lambda rules: ("rounds",),
    metrics={"rounds": "Rounds"},
    association="holds the rank after the first exchange",
    roster=("expert", "counter", "guard", "jumbo", "greedy"),
    stages={"round": "first_round_winner"},
    breakdown_title="Who takes the round",
    breakdowns=breakdowns,
    shows_last_cards=True,
    corrections=(FORGETFUL_PLAYOUTS,),
    caveat=caveat,
)
