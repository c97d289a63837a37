"""How often intervals hold zero under rules that almost never bind. It should be about 95%.

Each seed trains twenty networks, which are cached, so a stopped run goes on.
"""

import pandas as pd
from measuring import print_table, say

import tacosim

IDLE_RULES = ["meal_limit=18", "meal_limit=19", "meal_limit=20"]
SEEDS = (41, 77)
STUDY = {"strategy": "master", "players": 3, "games": 30_000, "skill": False, "progress": False}


def changes(seed: int, trainings: int) -> pd.DataFrame:
    say(f"Seed {seed}, --trainings {trainings}")
    table = tacosim.compare(
        "burrito", "classic", *IDLE_RULES, trainings=trainings, seed=seed, training_seed=seed, **STUDY
    ).table
    return table[table.variant != "classic"]


def summary(trainings: int, seed: int, table: pd.DataFrame) -> list[object]:
    holds_zero = (table.delta_low <= 0) & (table.delta_high >= 0)
    return [
        trainings,
        seed,
        len(table),
        f"{holds_zero.mean():.1%}",
        table.significant.sum(),
        (table.finding == "matters").sum(),
    ]


if __name__ == "__main__":
    rows = [summary(trainings, seed, changes(seed, trainings)) for seed in SEEDS for trainings in (1, 5)]
    print_table(["Trainings", "Seed", "Intervals", "Hold zero", "Significant", "Said to matter"], rows)
