"""`tournament --against` and `tune`: each arm's first entrant, alone against the same field and deals."""

from tacosim.render.findings import INTERVAL, Chart, Dots, Findings, Table, in_words, shown, star
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats.estimates import NO_CHANGE, Estimate, Moments, holm, share, share_difference
from tacosim.stats.tallies import Tallies
from tacosim.text import listed


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    won = [rows.first_entrant_won() for rows in batch]
    return {str(number): moments(each, won[0]) for number, each in enumerate(won)}


def _tuning(plan: Plan, gain: Estimate) -> tuple[Table, list[str]]:
    table = Table("params", "Parameters", ("Parameter", "Before", "Tuned"))
    for name, (before, tuned) in plan.details["params"].items():
        table.add({"param": name, "before": before, "tuned": tuned}, name, before, tuned)
    if gain.low > 0:
        verdict = f"Tuning gained {in_words(gain, signed=True)}, on deals that the optimiser never saw."
        return table, [verdict, f"Use: {plan.details['tuned']}"]
    verdict = f"Tuning found no clear gain: {in_words(gain, signed=True)} on fresh deals. Keep what you have."
    return table, [verdict, f"The optimiser's choice was: {plan.details['tuned']}"]


def findings(plan: Plan, sums: Tallies) -> Findings:
    names = [arm.name for arm in plan.arms]
    paired = [Moments(sums[str(number)]) for number in range(len(names))]
    rates = [share(each) for each in paired]
    changes = [NO_CHANGE, *map(share_difference, paired[1:])]
    clear = [False, *holm([change.p for change in changes[1:]])]
    field = listed(list(dict.fromkeys(entrant.label for entrant in plan.arms[0].lineup[1:])))
    headers = ("Strategy", "Win rate", INTERVAL, "Change", INTERVAL, "")
    tables = [Table("strategies", f"Each alone against {field}, on the same deals", headers)]
    for name, each, rate, change, significant in zip(names, paired, rates, changes, clear):
        row = {"strategy": name, "games": each.games, "wins": each.totals[0], **rate.columns("win_rate")}
        row |= change.columns("delta", "delta_") | {"significant": significant}
        change_cells = ("", "") if change is NO_CHANGE else shown(change, signed=True)
        tables[0].add(row, name, *shown(rate), *change_cells, star(significant))
    sentences = [
        f"{name} is {('better' if change.value > 0 else 'worse') if significant else 'not clearly better or worse'} "
        f"than {names[0]}: {in_words(change, signed=True)}."
        for name, change, significant in list(zip(names, changes, clear))[1:]
    ]
    if plan.command == "tune":
        params, sentences = _tuning(plan, changes[1])
        tables.append(params)
    panels = (
        Dots(f"Against {field}", "Win rate", names, {"": rates}, reference=1 / plan.arms[0].sides),
        Dots(f"Beside {names[0]}", "Change in win rate (percentage points)", names[1:], {"": changes[1:]}, reference=0),
    )
    notes = ["* is significant after Holm's adjustment. pp is percentage points."]
    title = "tuning" if plan.command == "tune" else "entrants against one field"
    return Findings(title, tables, sentences, Chart(title.capitalize(), panels), changes[1:], notes)
