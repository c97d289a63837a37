"""What `train` makes of its test games and its learning curve."""

from tacosim.render.findings import INTERVAL, Chart, Dots, Findings, Lines, Table, in_words, shown
from tacosim.runs.plans.plan import Plan
from tacosim.stats.estimates import Estimate, Moments, share, wilson
from tacosim.stats.tallies import Tallies
from tacosim.text import listed


def _verdict(plan: Plan, rates: dict[str, Estimate], edges: dict[str, Estimate]) -> list[str]:
    name, first = plan.arms[0].lineup[0].label, plan.arms[0].name
    par = f"{1 / plan.arms[0].sides:.1%}".replace(".0%", "%")
    results = listed([f"{in_words(rate)} against {rival}" for rival, rate in rates.items()])
    summary = f"After {plan.details['budget']:,} games of training, {name} wins {results}; par is {par}."
    if not plan.details["is_counter"]:
        return [summary]
    edge = in_words(edges[first], signed=True)
    if edges[first].low > 0:
        return [
            f"A counter trained against {first} is {edge} above par: a lower bound on how exploitable it is.",
            summary,
        ]
    return [
        f"A counter trained against {first} found no clear edge over par: {edge}. That is only a lower bound on how "
        "exploitable it is.",
        summary,
    ]


def findings(plan: Plan, sums: Tallies) -> Findings:
    par, name = 1 / plan.arms[0].sides, plan.arms[0].lineup[0].label
    headers = ("Against", "Win rate", INTERVAL, "Above par", INTERVAL)
    test = Table("test", f"One {name} at a table of each, on fresh deals", headers)
    rates, edges = {}, {}
    for number, arm in enumerate(plan.arms):
        won = Moments(sums[str(number)])
        rate = rates[arm.name] = share(won)
        edge = edges[arm.name] = rate.scaled(1, -par)
        row = {"strategy": name, "against": arm.name, "games": won.games, "wins": won.totals[0]}
        test.add(
            row | rate.columns("win_rate") | edge.columns("edge", "edge_"),
            arm.name,
            *shown(rate),
            *shown(edge, signed=True),
        )
    curve = Table("curve", "Its win rate as it learnt", ("Games", *rates))
    series: dict[str, list[Estimate]] = {f"against {rival}": [] for rival in rates}
    for games, counts in plan.details["curve"]:
        estimates = [wilson(*each) for each in counts]
        curve.cells.append([f"{games:,}", *(shown(each)[0] for each in estimates)])
        for rival, estimate in zip(rates, estimates):
            curve.rows.append({"games": games, "against": rival, **estimate.columns("win_rate")})
            series[f"against {rival}"].append(estimate)
    panels = (
        Lines(
            "The learning curve",
            "Games of training",
            "Win rate",
            [games for games, _ in plan.details["curve"]],
            series,
            reference=par,
        ),
        Dots("On fresh deals", "Win rate", list(series), {"": list(rates.values())}, reference=par),
    )
    sentences = _verdict(plan, rates, edges)
    notes = [f"The player is saved in {plan.details['saved']}. The intervals do not cover the luck of training."]
    chart = Chart("What the training achieved", panels)
    return Findings("a training", [test, curve], sentences, chart, list(rates.values()), notes)
