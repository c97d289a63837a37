"""`value`: what being dealt a card does to the first entrant's chance to win.

Each arm's facets name its `part` of the study, its `level` there, and the arm that is its `base`.
"""

from tacosim.analysis import carddepth
from tacosim.analysis.estimates import Estimate, Moments, clustered_share, share, share_difference
from tacosim.analysis.findings import INTERVAL, Chart, Dots, Findings, Panel, Table, in_words, shown
from tacosim.analysis.metrics import first_entrant_won
from tacosim.runs.plan import Plan
from tacosim.runs.rows import Rows
from tacosim.runs.sums import Sums, moments


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    game, ordinary = plan.game, batch[0]
    won = [first_entrant_won(rows) for rows in batch]
    associated, won_by_seat = ordinary.by_seat("associated"), ordinary.won_by_seat()
    sums = carddepth.tally(plan, batch, won)
    for number, rows in enumerate(batch):
        if "base" in rows.arm.facets:
            sums[str(number)] = moments(won[number], won[rows.arm.facets["base"]])
        if rows.arm.facets["part"] == "card" and rows.arm.card:
            has_card = associated >> game.cards[rows.arm.card] & 1
            sums[f"{number} naive"] = moments((has_card & won_by_seat).sum(axis=0), has_card.sum(axis=0))
            for stage, winner in game.stages.items():
                pair = (first_entrant_won(rows, winner), first_entrant_won(ordinary, winner))
                sums[f"{number} {stage}"] = moments(*pair)
    return sums


def _verdict(plan: Plan, effects: dict[str, Estimate]) -> str:
    entrant = plan.arms[0].lineup[0].label
    (best, most), *others = sorted(effects.items(), key=lambda item: -item[1].value)
    if others:
        worst, least = others[-1]
        return (
            f"As the first card dealt to {entrant}, {best} is worth most, {in_words(most, signed=True)}, "
            f"and {worst} least, {in_words(least, signed=True)}."
        )
    if most.low <= 0 <= most.high:
        return f"Being dealt {best} has no clear effect on {entrant}'s chance to win: {in_words(most, signed=True)}."
    verb = "raises" if most.value > 0 else "lowers"
    change = in_words(most, signed=True)
    return f"Being dealt {best} in place of an average card {verb} {entrant}'s chance to win: {change}."


def findings(plan: Plan, sums: Sums) -> Findings:
    game, players = plan.game, plan.arms[0].players
    stage_headers = [f"On the {stage}" for stage in game.stages]
    headers = ("Card", "Effect", INTERVAL, *stage_headers, "Naive (correlation)")
    table = Table("cards", "Effect of the first card dealt on the chance to win", headers)
    arms = {number: arm for number, arm in enumerate(plan.arms) if arm.facets["part"] == "card" and arm.card}
    found = {number: share_difference(Moments(sums[str(number)])) for number in arms}
    series: dict[str, list[Estimate]] = {}
    effects = {}
    for number in sorted(arms, key=lambda number: -found[number].value):
        card = str(arms[number].card)
        effect = effects[game.card_title(card)] = found[number]
        naive = clustered_share(Moments(sums[f"{number} naive"]))
        stages = {stage: share_difference(Moments(sums[f"{number} {stage}"])) for stage in game.stages}
        row = {"card": card, **effect.columns("effect")}
        series.setdefault("causal: dealt the card", []).append(effect)
        for stage, on_stage in stages.items():
            row |= on_stage.columns(f"{stage}_effect", f"{stage}_")
            series.setdefault(f"causal: on that {stage}", []).append(on_stage)
        series.setdefault("naive win rate minus par (correlation)", []).append(naive.scaled(1, -1 / players))
        stage_cells = [shown(each, signed=True)[0] for each in stages.values()]
        cells = (game.card_title(card), *shown(effect, signed=True), *stage_cells, shown(naive)[0])
        table.add(row | naive.columns("naive", "naive_"), *cells)
    ordinary = share(Moments(sums[str(next(iter(arms)))]), 1)
    notes = [
        f"Under an ordinary deal, {plan.arms[0].lineup[0].label} wins {in_words(ordinary)}. Naive is the win rate "
        f"of a seat that {game.association}: a correlation, not the card's effect.",
        *plan.details.get("notes", ()),
    ]
    axis = "Change in the chance to win (percentage points)"
    panels: list[Panel] = [Dots("", axis, list(effects), series, reference=0)]
    if len(effects) == 1:
        rows = {"": [estimate for (estimate,) in series.values()]}
        panels = [Dots(next(iter(effects)), axis, list(series), rows, reference=0)]
    tables, sentences = [table], [_verdict(plan, effects)]
    for section in carddepth.sections(plan, sums):
        tables.append(section.table)
        sentences += [section.sentence] * bool(section.sentence)
        panels += [section.panel] * (len(effects) == 1 or len(section.sentence) > 0)
    chart = Chart(sentences[0], panels, columns=1 if len(panels) < 3 else 2)
    return Findings("the worth of a card", tables, sentences, chart, list(effects.values()), notes)
