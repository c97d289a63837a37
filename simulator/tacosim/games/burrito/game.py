"""Taco vs. Burrito, as the core sees it."""

from tacosim import limits
from tacosim.engine.game import Engine, Game, StarCard
from tacosim.engine.playouts import FORGETFUL_PLAYOUTS
from tacosim.games.burrito import cards, engine, figures, moves, rules, state, view, worlds
from tacosim.games.burrito.narration import NARRATOR
from tacosim.games.burrito.position import set_position

GAME = Game(
    name="burrito",
    title="Taco vs. Burrito",
    engine=Engine(
        state=state.STATE,
        view=state.VIEW,
        deal=engine.deal,
        list_moves=moves.list_moves,
        apply=engine.apply,
        observe=view.observe,
        sample_world=worlds.sample_world,
        cards_held=worlds.cards_held,
        write_figures=figures.write_figures,
    ),
    narrator=NARRATOR,
    settings=rules.SETTINGS,
    variants=rules.VARIANTS,
    seats=range(2, limits.SEATS + 1),
    printed_seats=range(2, 5),
    check_rules=rules.check_rules,
    pack_rules=rules.pack_rules,
    set_position=set_position,
    cards=cards.CARDS,
    card_titles=cards.TITLES,
    dealt_copies=rules.dealt_copies,
    figures=figures.FIGURES,
    seat_figures=figures.SEAT_FIGURES,
    plain_figures=(*figures.FIGURES, *figures.MEAL_FIGURES),
    metrics={"tied": "Ties"},
    switches=("tied",),
    association="ends with the card in its meal, or played it if it is an action card",
    roster=("expert", "hoarder", "blocker", "bully", "greedy"),
    corrections=(FORGETFUL_PLAYOUTS,),
    star=StarCard(
        key="hot_sauce_boss",
        fates=figures.FATES,
        stackings={"x4 for two": {"hot_sauce_multipliers": [2, 4]}, "x3 for two": {"hot_sauce_multipliers": [2, 3]}},
        turns=rules.turns_each,
    ),
)
