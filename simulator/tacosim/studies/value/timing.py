"""When to play the star card: at once, midway or late, beside the entrant's own timing, at each table size."""

from collections.abc import Iterator
from dataclasses import replace

from tacosim.engine.game import Game
from tacosim.houserules.settings import Rules
from tacosim.render.findings import INTERVAL, Claim, Detail, Dots, Table, in_words, ordinal, shown
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats.estimates import Estimate, holm, share_difference
from tacosim.stats.tallies import Tallies
from tacosim.text import listed

MOST_TIMINGS = 12
MOMENTS = {"at once": 0.0, "midway": 0.45, "late": 0.88}  # as a share of a player's turns
ADVICE = {"at once": "play {} at once", "midway": "hold {} until midway", "late": "hold {} until late"}


def timed_turns(game: Game, rules: Rules, players: int) -> range:
    """The entrant's own turns that `--detail timing` tries."""
    turns = game.star.turns(rules, players) if game.star else 0
    return range(1, turns + 1, max(1, -(-turns // MOST_TIMINGS)))


def _moments(plan: Plan, arm: Arm) -> dict[str, int]:
    turns = timed_turns(plan.game, arm.rules, arm.players)
    found = {
        min(turns, key=lambda turn: abs(turn - share * turns.stop)): name for name, share in reversed(MOMENTS.items())
    }
    return {name: turn for turn, name in sorted(found.items())}


def _free_arms(plan: Plan) -> list[Arm]:
    """An arm for each level and table size in which the star card is dealt, unless the study is of many cards."""
    star, studied = plan.game.star, {arm.card for arm in plan.arms if arm.facets["part"] == "card"}
    if star is None or studied != {None, star.key}:
        return []
    dealt = [arm for arm in plan.arms if arm.card == star.key and arm.facets["part"] in ("card", "size")]
    return sorted({(arm.level, arm.players): arm for arm in reversed(dealt)}.values(), key=lambda arm: arm.players)


def aside_arms(plan: Plan) -> Iterator[Arm]:
    """Each free arm, and then its timed ones. `--detail timing` already plays those of the main table size."""
    has_detail = any(arm.serve_turn for arm in plan.arms)
    for arm in _free_arms(plan):
        if not (has_detail and arm.players == plan.arms[0].players):
            for turn in (0, *_moments(plan, arm).values()):
                yield replace(arm, name=f"{arm.name}: turn {turn}", serve_turn=turn, tracking=False, counts_cards=False)


def tally_aside(plan: Plan, batch: list[Rows]) -> Sums:
    won = {(rows.arm.players, rows.arm.serve_turn): rows.first_entrant_won() for rows in batch}
    return {f"timing {players} {turn}": moments(each, won[players, 0]) for (players, turn), each in won.items() if turn}


def _advice(title: str, players: int, claims: dict[str, Claim], turns: dict[str, int]) -> str:
    def cost(name: str) -> str:
        return f"{name}, on its {ordinal(turns[name])} turn, gives {in_words(claims[name].change, signed=True)}"

    gains = [name for name, claim in claims.items() if claim.is_clear and claim.change.value > 0]
    losses = [name for name, claim in claims.items() if claim.is_clear and claim.change.value < 0]
    start = f"At a table of {players}"
    if gains:
        best = max(gains, key=lambda name: claims[name].change.value)
        gain = f"on its {ordinal(turns[best])} turn gains {in_words(claims[best].change, signed=True)}"
        return f"{start}, {ADVICE[best].format(title)}: beside the entrant's own timing, playing it {gain}."
    if not losses:
        why = (
            "it hardly matters"
            if all(claim.is_negligible for claim in claims.values())
            else "the games are too few to say"
        )
        return f"{start}, {why} when {title} is played: no set turn differs clearly from the entrant's own timing."
    safe = [name for name in claims if name not in losses]
    advice = (
        f"play {title} {' or '.join(safe)}"
        if safe
        else f"wait for the right moment to play {title}, not for a set turn"
    )
    return f"{start}, {advice}: beside the entrant's own timing, playing it {listed(list(map(cost, losses)))}."


def detail(plan: Plan, sums: Tallies) -> list[Detail]:
    aside, own_turns = Tallies(plan.aside), {arm.serve_turn: n for n, arm in enumerate(plan.arms) if arm.serve_turn}
    found: dict[tuple[int, str], tuple[int, Estimate, Arm]] = {}
    for arm in _free_arms(plan) if plan.arms[0].counts_cards else ():
        for name, turn in _moments(plan, arm).items():
            key = f"timing {arm.players} {turn}"
            paired = aside.moments(key) if key in aside else sums.moments(str(own_turns[turn]))
            found[arm.players, name] = turn, share_difference(paired), arm
    if not found:
        return []
    title = plan.game.card_titles(plan.arms[0].rules)[str(plan.arms[1].card)]
    headers = ("Players", "Played", "Own turn", "Beside its own timing", INTERVAL)
    table, claims = Table("when", f"When to play {title}", headers, text_columns=2), {}
    for ((players, name), (turn, change, arm)), is_clear in zip(
        found.items(), holm([each[1].p for each in found.values()])
    ):
        row = {"players": players, "moment": name}
        table.add(
            row | {"turn": turn, **change.columns("delta", "delta_")}, players, name, turn, *shown(change, signed=True)
        )
        label = f"Playing it {name}, at a table of {players}"
        claims[players, name] = Claim(
            "when", row, label, change, is_clear and not arm.unlearnt, is_trusted=not arm.unlearnt
        )
    sentences = []
    for size in dict.fromkeys(players for (players, _), claim in claims.items() if claim.is_trusted):
        own = {name: claim for (players, name), claim in claims.items() if players == size}
        sentences.append(_advice(title, size, own, {name: found[size, name][0] for name in own}))
    labels = [f"{name}, {players} players" for players, name in found]
    axis = "Beside its own timing (percentage points)"
    panel = Dots("Playing it on a set turn", axis, labels, {"": [each[1] for each in found.values()]}, reference=0)
    return [Detail(table, panel, sentences, list(claims.values()))]
