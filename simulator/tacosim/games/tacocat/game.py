"""Tacocat Spelled Backwards, as the core sees it."""

from tacosim.engine.game import Engine, Game
from tacosim.engine.playouts import FORGETFUL_PLAYOUTS
from tacosim.games.tacocat import cards, engine, figures, moves, rounds, rules, state, view, worlds
from tacosim.games.tacocat.described import TABLE_FORMAT
from tacosim.games.tacocat.encoding import ENCODING
from tacosim.games.tacocat.narration import NARRATOR
from tacosim.games.tacocat.position import set_position

GAME = Game(
    name="tacocat",
    title="Tacocat Spelled Backwards",
    engine=Engine(
        name="tacocat",
        state=state.STATE,
        view=state.VIEW,
        notes=state.NOTES,
        deal=rounds.deal,
        list_moves=moves.list_moves,
        apply=engine.apply,
        observe=view.observe,
        take_notes=worlds.take_notes,
        sample_world=worlds.sample_world,
        cards_held=worlds.cards_held,
        write_figures=figures.write_figures,
        reasons_met=figures.reasons_met,
    ),
    encoding=ENCODING,
    narrator=lambda rules: NARRATOR,
    settings=rules.SETTINGS,
    variants=rules.VARIANTS,
    seats=range(2, 3),
    usual_seats=2,
    check_rules=rules.check_rules,
    pack_rules=rules.pack_rules,
    set_position=set_position,
    table_format=TABLE_FORMAT,
    reasons=figures.REASONS,
    cards=lambda rules: cards.CARDS,
    card_titles=lambda rules: cards.TITLES,
    dealt_copies=rules.dealt_copies,
    figures=figures.FIGURES,
    seat_figures=lambda rules: figures.SEAT_FIGURES,
    plain_figures=lambda rules: ("rounds",),
    metrics={"rounds": "Rounds"},
    association="holds the rank after the first exchange",
    roster=("expert", "counter", "guard", "jumbo", "greedy"),
    stages={"round": "first_round_winner"},
    breakdown_title="Who takes the round",
    breakdowns=figures.breakdowns,
    shows_last_cards=True,
    corrections=(FORGETFUL_PLAYOUTS,),
    caveat=rules.caveat,
)
