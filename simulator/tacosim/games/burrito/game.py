"""Taco vs. Burrito, as the core sees it."""

from tacosim import limits
from tacosim.engine.game import Correction, Engine, Game, StarCard
from tacosim.engine.playouts import FORGETFUL_PLAYOUTS
from tacosim.games.burrito import (
    acting,
    engine,
    figures,
    kinds,
    memory,
    moves,
    newcards,
    reasons,
    rules,
    state,
    view,
    worlds,
)
from tacosim.games.burrito.described import TABLE_FORMAT
from tacosim.games.burrito.encoding import ENCODING
from tacosim.games.burrito.narration import narrator
from tacosim.games.burrito.position import set_position
from tacosim.houserules.newcards import new_card_names

GAME = Game(
    name="burrito",
    title="Taco vs. Burrito",
    engine=Engine(
        name="burrito",
        state=state.STATE,
        view=state.VIEW,
        notes=state.NOTES,
        deal=engine.deal,
        list_moves=moves.list_moves,
        apply=engine.apply,
        observe=view.observe,
        take_notes=memory.take_notes,
        sample_world=worlds.sample_world,
        cards_held=worlds.cards_held,
        write_figures=figures.write_figures,
        reasons_met=reasons.reasons_met,
        rare_rules=acting.carry_on,
        view_parts=state.VIEW_PARTS,
    ),
    encoding=ENCODING,
    narrator=narrator,
    settings=rules.SETTINGS,
    variants=rules.VARIANTS,
    seats=range(2, limits.SEATS + 1),
    printed_seats=range(2, 5),
    usual_seats=4,
    check_rules=rules.check_rules,
    pack_rules=rules.pack_rules,
    set_position=set_position,
    table_format=TABLE_FORMAT,
    reasons=reasons.REASONS,
    plain_card="food2",
    counts_draws=True,
    script_view=rules.script_view,
    new_cards=newcards.NEW_CARDS,
    finish_rules=newcards.finish_rules,
    cards=kinds.card_numbers,
    card_titles=kinds.card_titles,
    dealt_copies=rules.dealt_copies,
    figures=figures.FIGURES,
    seat_figures=figures.seat_figures,
    plain_figures=figures.plain_figures,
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
            newcards.with_partners_as_opponents,
        ),
    ),
    star=StarCard(
        key="hot_sauce_boss",
        fates=figures.FATES,
        stackings={"x4 for two": {"hot_sauce_multipliers": [2, 4]}, "x3 for two": {"hot_sauce_multipliers": [2, 3]}},
        first_pile=rules.first_pile,
        scored_again=figures.scored_again,
    ),
)
