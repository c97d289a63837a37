"""Tunes a game's `expert` over many tables at once, and prints the parameters to put in its PARAMS.

`tacosim tune` fits one table. Tuned so, `expert` would learn its opponents' habits and one variant's,
and comparing variants would measure that. Run this again after each paste, until the gain is small.

    python benchmarks/tune_expert.py GAME SEED
"""

import sys

import tacosim
from tacosim.games import find_game
from tacosim.runs.lineup import load_strategies, with_params
from tacosim.scripts.load import Params
from tacosim.studies.tune import optimise

GENERATIONS = 40
TABLES = {
    "burrito": [
        ("classic", ["expert"]),
        ("classic", ["random", "random", "random"]),
        ("classic", ["expert", "hoarder"]),
        ("secret", ["random", "random", "random"]),
        ("classic", ["expert", "expert", "expert"]),
        ("classic", ["greedy", "blocker", "bully"]),
        ("no-show", ["expert", "greedy"]),
        ("super-secret", ["expert", "hoarder", "greedy"]),
        ("craftiest-crow+targeted-inspector", ["expert", "blocker"]),
    ],
    "tacocat": [
        ("classic", ["expert"]),
        ("classic", ["counter"]),
        ("no-jumbo", ["expert"]),
        ("no-exchange", ["expert"]),
        ("must-defend", ["expert"]),
    ],
}


def wins(game: str, candidates: list[Params], games: int, seed: int) -> list[int]:
    names = [with_params("expert", each) for each in candidates]
    total = dict.fromkeys(names, 0)
    for variant, field in TABLES[game]:
        for entrants in (list(total)[start::3] for start in range(3)):  # a tournament takes 16 at most
            options = {"variant": variant, "players": len(field) + 1, "games": games, "seed": seed}
            table = tacosim.tournament(game, entrants, against=field, progress=False, **options).table
            for name, won in zip(entrants, table.wins):
                total[name] += won
    return [total[name] for name in names]


def main(game: str, seed: int) -> None:
    (expert,) = load_strategies(find_game(game), "expert")

    def trial(generation: int, candidates: list[Params]) -> list[int]:
        return wins(game, candidates, 200 + 8 * generation, seed * 1000 + generation)

    tuned = optimise(expert, list(expert.params), GENERATIONS, seed, trial)
    print(with_params("expert", tuned))
    for variant, field in TABLES[game]:
        entrants = ["expert", ("expert", tuned)]
        table = tacosim.tournament(game, entrants, against=field, variant=variant, players=len(field) + 1).table
        print(f"{variant} against {', '.join(field)}: {table.win_rate[0]:.1%} before, {table.win_rate[1]:.1%} tuned")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
