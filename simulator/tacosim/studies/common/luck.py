"""What a result says of the networks that played: the luck that its intervals leave out, and rules not learnt."""

from collections.abc import Mapping

from tacosim.render.findings import listed_briefly
from tacosim.runs.plans.plan import Arm, Entrant, Plan
from tacosim.studies.common import levels
from tacosim.text import listed


def out_of_place(plan: Plan) -> list[tuple[Arm, Entrant]]:
    """The places where a learned player sits, unadapted, at a table that it was not trained for."""
    seated = ((arm, entrant) for arm in plan.arms for entrant in arm.lineup if entrant.network)
    return [
        (arm, each)
        for arm, each in seated
        if not plan.networks[arm.networks_of(str(each.network))[0]].is_trained_for(arm.rules, arm.players)
    ]


def untrained_note(plan: Plan, cure: str = " --adapt 200k trains it first.") -> list[str]:
    untrained = out_of_place(plan)
    if not untrained or plan.command == "train":
        return []
    names = list(dict.fromkeys(entrant.label for _, entrant in untrained))
    arms = list(dict.fromkeys(levels.plain_name(arm) for arm, _ in untrained if not arm.is_side_arm))
    where = (
        "these rules and this table size"
        if len(untrained) == sum(bool(each.network) for arm in plan.arms for each in arm.lineup) or not arms
        else f"the rules or table size of {listed_briefly(arms)}"
    )
    return [
        f"{listed(names)} {'was' if len(names) == 1 else 'were'} not trained for {where}, and may miss what good play "
        f"would find.{cure}"
    ]


def leaves_out_luck(plan: Plan, judges_rules: bool) -> bool:
    """True if `luck_note` admits that the intervals miss some of the luck of training."""
    if max(arm.training_count for arm in plan.arms) > 1:
        return not plan.has_separate_starts
    return bool(luck_note(plan, judges_rules))


def luck_note(plan: Plan, judges_rules: bool) -> list[str]:
    """A study that `judges_rules` speaks of good play as such, and not only of the network that played."""
    count = max(arm.training_count for arm in plan.arms)
    if count > 1:
        games = f", each adapted for {plan.adapt:,} games" if plan.adapt else ""
        starts = (
            "They were trained apart, and the first for longest, so that difference is in the spread too."
            if plan.has_separate_starts
            else "Some began as one network, so the intervals leave out the luck of its first training."
        )
        shared = f"The games were shared among {count} trainings{games}"
        return [f"{shared}, and the intervals cover the spread between them. {starts}"]
    if plan.adapt:
        return [
            f"Each learned player first trained for {plan.adapt:,} more games under its arm's rules. "
            "The intervals do not cover the luck of training; --trainings 5 does."
        ]
    if judges_rules and plan.networks:
        return [
            "One training of each network played, so the intervals do not cover the luck of training, which can move "
            "a figure by a few points. With --levels or --adapt, five trainings play."
        ]
    return []


def caution(plan: Plan, names: Mapping[str, str] | None = None) -> str:
    """Why some figures give no verdict. With `names` for the variants, it is worded for a reader of a report."""
    unlearnt = [arm for arm in plan.arms if arm.unlearnt and not arm.is_side_arm]
    if not unlearnt:
        return ""
    seated = [arm for arm in plan.arms if not arm.is_side_arm and any(each.network for each in arm.lineup)]
    rules = dict.fromkeys((names or {}).get(arm.facets.get("variant", ""), levels.plain_name(arm)) for arm in unlearnt)
    where = "these rules" if len(unlearnt) == len(seated) else f"the rules of {listed_briefly(list(rules))}"
    who = "The strong bot" if names else next(entrant.label for entrant in unlearnt[0].lineup if entrant.network)
    cure = "" if names else " A larger --adapt may do." if plan.adapt else " --adapt 100k trains it first."
    return (
        f"{who} has not learnt {where} ({unlearnt[0].unlearnt}). Its figures there measure its ignorance, "
        f"so they give no verdict.{cure}"
    )
