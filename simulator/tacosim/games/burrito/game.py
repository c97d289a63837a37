"""Taco vs. Burrito, as the core sees it."""

from tacosim import limits
from tacosim.engine.game import Correction, Engine, Game, StarCard
from tacosim.engine.loop import FORGETFUL_PLAYOUTS
from tacosim.games.burrito import codes, knowledge, play, rules, state, table, tips, words
from tacosim.games.burrito.cards import run
from tacosim.games.burrito.encoding import ENCODING
from tacosim.games.burrito.rules import (
    FATES,
    FIGURES,
    NEW_CARDS,
    finish_rules,
    plain_figures,
    scored_again,
    seat_figures,
    with_partners_as_opponents,
    write_figures,
)
from tacosim.games.burrito.tables import TABLE_FORMAT, set_position
from tacosim.games.burrito.words import narrator
from tacosim.houserules.settings import new_card_names

GAME = Game(
    name="burrito",
    title="Taco vs. Burrito",
    engine=Engine(
        name="burrito",
        state=state.STATE,
        view=state.VIEW,
        notes=state.NOTES,
        deal=play.deal,
        list_moves=play.list_moves,
        apply=play.apply,
        observe=knowledge.observe,
        take_notes=table.take_notes,
        sample_world=knowledge.sample_world,
        cards_held=knowledge.cards_held,
        write_figures=write_figures,
        rare_rules=run.carry_on,
        view_parts=state.VIEW_PARTS,
    ),
    encoding=ENCODING,
    narrator=narrator,
    vocabulary=tips.vocabulary,
    settings=rules.SETTINGS,
    variants=rules.VARIANTS,
    seats=range(2, limits.SEATS + 1),
    printed_seats=range(2, 5),
    usual_seats=4,
    check_rules=rules.check_rules,
    pack_rules=rules.pack_rules,
    set_position=set_position,
    table_format=TABLE_FORMAT,
    about=words.HOW_TO_PLAY,
    plain_card="food2",
    counts_draws=True,
    script_view=rules.script_view,
    new_cards=NEW_CARDS,
    finish_rules=finish_rules,
    cards=codes.card_numbers,
    card_titles=codes.card_titles,
    dealt_copies=rules.dealt_copies,
    figures=FIGURES,
    seat_figures=seat_figures,
    plain_figures=plain_figures,
    metrics={"tied": "Ties"},
    switches=("tied",),
    association="ends with the card in its meal, or played it if it is an action card",
    roster=("expert", "hoarder", "blocker", "bully", "greedy"),
    caveat=rules.caveat,
    corrections=(
        FORGETFUL_PLAYOUTS,
        Correction(
            "some new cards did not do what they said",
            lambda rules, uses_playouts: bool(new_card_names(rules)),
            with_partners_as_opponents,
        ),
    ),
    star=StarCard(
        key="hot_sauce_boss",
        fates=FATES,
        stackings={"x4 for two": {"hot_sauce_multipliers": [2, 4]}, "x3 for two": {"hot_sauce_multipliers": [2, 3]}},
        first_pile=rules.first_pile,
        scored_again=scored_again,
    ),
)
