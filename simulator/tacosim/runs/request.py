"""The options that every simulating function takes, and what they come to."""

import copy
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tacosim import limits
from tacosim.engine.game import Aim, Game
from tacosim.errors import InputError, warn
from tacosim.games import GameName, open_game
from tacosim.houserules.resolve import as_list, check_table, resolve_rules, rules_name, variant_settings
from tacosim.houserules.settings import Rules, side_count, team_count
from tacosim.learn.players import SavedPlayer, master_for
from tacosim.options import AtLevels, Options, StrategySpecs, flags_of
from tacosim.runs.lineup import Strategy, load_strategies, spec_list
from tacosim.runs.plan import (
    Adaptation,
    Arm,
    Entrant,
    Networks,
    Pace,
    Plan,
    assignments,
    game_count,
    network_keys,
    option_words,
    typed_strategy,
    whole,
)
from tacosim.runs.survey import survey
from tacosim.scripts.load import Script

DEFAULT_GAMES = 100_000
DEFAULT_ADAPT = 100_000  # the most games in which master learns new rules; docs/master.md has the evidence
MOST_NEW_RULES = 10  # that a study teaches master unasked
DEFAULT_CAP = 10**9
LEVELS = ("casual", "master")


class Request:
    """A call's game, rules and options, checked, and the scripts loaded for it."""

    def __init__(self, game: "GameName | Game", options: Mapping[str, Any], allowed: Any = Options) -> None:
        self.pace = Pace(options, allowed)
        self.game = open_game(game)
        self.options = {name: value for name, value in options.items() if value is not None}
        self.out = Path(self.options["out"]).expanduser() if "out" in self.options else None
        self.players: int | None = self.options.get("players")
        if self.players is not None:
            whole("players", self.players, -limits.SEED, limits.SEED)
        variant = variant_settings(self.game, str(self.options.get("variant", "classic")))
        self.rules = resolve_rules(self.game, [variant, *as_list(self.options.get("rules"))])
        named = [*as_list(self.options.get("variant")), *as_list(self.options.get("rules"))]
        self.rules_name = rules_name(self.game, named)
        self.fixed_seats = bool(self.options.get("fixed_seats"))
        self._warned_of_rotation = False
        adapt = self.options.get("adapt")
        self.adapt = None if adapt is None else 0 if str(adapt).strip() == "0" else game_count(adapt, "adapt")
        self.training_seed = whole("training_seed", self.options.get("training_seed", 0), 0, limits.SEED)
        # Only studies of the rules take levels. They speak of good play as such, and so need every training.
        self.judges_rules = "levels" in allowed.__annotations__
        takes_all = self.judges_rules or (self.adapt and "trainings" in allowed.__annotations__)
        usual = limits.TRAININGS if takes_all else 1
        self.trainings = whole("trainings", self.options.get("trainings", usual), 1, limits.TRAININGS)
        self.networks: dict[str, SavedPlayer] = {}
        self.scripts: dict[str, Script] = {}
        self.seed = whole("seed", self.options["seed"], 0, limits.SEED) if "seed" in self.options else self._seed()

    def _seed(self) -> int:
        """A stored result lends its seed, so that the same command again finds its work."""
        if self.out is not None:
            from tacosim.runs.store import stored_seed

            if (seed := stored_seed(self.out)) is not None:
                return seed
        return secrets.randbelow(10**9)

    def plays_by_default(self, games: int) -> None:
        """Give a study a usual size of its own."""
        self.pace.games = self.pace.games or (None if self.pace.precision else games)

    def with_every_training(self) -> "Request":
        twin = copy.copy(self)
        twin.trainings = limits.TRAININGS
        return twin

    def named(self, *specs: Any) -> list[Any]:
        """The line-up, from a function's own arguments and from the option."""
        return spec_list([*specs, *spec_list(self.options.get("strategy"))])

    def strategies(self, *specs: StrategySpecs, beside: Sequence[str] = ()) -> list[Strategy]:
        """Load the strategies that are named, or else master with the others `beside` it."""
        return load_strategies(self.game, self.named(*specs) or ["master", *beside])

    def adaptation_games(self, rules: Rules, players: int) -> int:
        return DEFAULT_ADAPT

    def master(self, rules: Rules, players: int, training: int = 1) -> SavedPlayer:
        return master_for(self.game, rules, players, training)

    def network(self, strategy: Strategy, rules: Rules, players: int) -> SavedPlayer | None:
        """The one that a strategy will ask at this table."""
        if strategy.saved or not strategy.is_learned:
            return strategy.saved
        return self.master(rules, players, strategy.training or 1)

    def lineups(self, *specs: StrategySpecs) -> dict[str, list[Strategy]]:
        """One for each level of play, or else the user's own, at a level with no name."""
        if not self.named(*specs):
            return {level: load_strategies(self.game, level) for level in LEVELS}
        if self.options.get("levels"):
            raise InputError("--levels seats casual everywhere, and then master. Drop it, or drop the line-up.")
        return {"": self.strategies(*specs)}

    def table_size(self, lineup: Sequence[Strategy]) -> int:
        if self.players is not None:
            return self.players
        teams = team_count(self.rules)
        if len(lineup) > max(teams, self.game.teams or 1):
            return max(len(lineup), self.game.seats[0])
        return 2 * teams or self.game.usual_seats

    def aim(self, rules: Rules, players: int) -> Aim:
        check_table(self.game, rules, players)
        return survey(self.game, rules, players).aim if self.game.definition else Aim()

    def sides(self, rules: Rules, players: int) -> int:
        return self.aim(rules, players).teams or side_count(rules, players)

    def seated(self, lineup: Sequence[Strategy], rules: Rules, players: int) -> list[Strategy]:
        """An entrant for each team, unless the line-up names every seat or there are no teams."""
        sides = self.sides(rules, players)
        if 1 < sides < len(lineup) < players:
            raise InputError(
                f"{len(lineup)} strategies fit neither {sides} teams nor their {players} seats. Name one for each "
                "team, or one for each seat."
            )
        return filled(lineup, sides if len(lineup) <= sides else players)

    def arm(self, name: str, lineup: Sequence[Strategy], players: int, rules: Rules | None = None, **more: Any) -> Arm:
        """The last strategy fills the table."""
        check_table(self.game, rules or self.rules, players)
        if len(lineup) > players:
            raise InputError(f"{len(lineup)} strategies do not fit {players} seats. Drop one, or raise --players.")
        self._check_rotation(lineup, players, rules or self.rules)
        return self.pool_arm(
            name,
            self.seated(lineup, rules or self.rules, players),
            players,
            rules,
            fixed_seats=self.fixed_seats,
            **more,
        )

    def _check_rotation(self, lineup: Sequence[Strategy], players: int, rules: Rules) -> None:
        if self.fixed_seats or self._warned_of_rotation or len({each.label for each in lineup}) == 1:
            return
        for setting in self.game.settings:
            if setting.by_seat and len(set([*rules[setting.key], *[0] * players][:players])) > 1:
                self._warned_of_rotation = True
                warn(
                    f"{setting.key} belongs to a seat, and the entrants take turns in the seats, so each gets it "
                    "equally often. To keep it with one entrant, add --fixed-seats."
                )
                return

    def pool_arm(
        self, name: str, pool: Sequence[Strategy], players: int, rules: Rules | None = None, **more: Any
    ) -> Arm:
        """Each game's players are drawn from the pool, which is repeated until it could fill the table."""
        aim = self.aim(rules or self.rules, players)
        self.scripts |= {each.script.digest: each.script for each in pool}
        entrants = tuple(self._entrant(each, rules or self.rules, players) for each in pool)
        seats_master = any(each.script.asks_master and not (each.saved or each.training) for each in pool)
        trainings = self._shipped_trainings(rules or self.rules, players) if seats_master else {}
        repeats = -(-self.sides(rules or self.rules, players) // len(pool))
        return Arm(name, rules or self.rules, entrants * repeats, players, trainings=trainings, aim=aim, **more)

    def _shipped_trainings(self, rules: Rules, players: int) -> dict[str, list[str]]:
        """Map the first shipped network to all the trainings that share its games."""
        shipped = [self.master(rules, players, number + 1) for number in range(self.trainings)]
        self.networks |= {each.key: each for each in shipped}
        return {shipped[0].key: [each.key for each in shipped]} if self.trainings > 1 else {}

    def _entrant(self, strategy: Strategy, rules: Rules, players: int) -> Entrant:
        network = self.network(strategy, rules, players)
        if network:
            self.networks[network.key] = network
        return Entrant(
            strategy.label,
            strategy.script.digest,
            strategy.overrides,
            network.key if network else None,
            strategy.saved_as,
        )

    def _new_tables(self, arms: Sequence[Arm]) -> list[Arm]:
        """An arm for each set of rules and table size at which master sits without having been trained for it."""
        return list(
            {
                (repr(arm.rules), arm.players): arm
                for arm in arms
                for each in arm.lineup
                if each.network
                and not each.saved_as
                and not self.networks[each.network].is_trained_for(arm.rules, arm.players)
            }.values()
        )

    def plan(self, arms: Sequence[Arm]) -> Plan:
        """If any rules are new to master, it adapts in every arm, so that no arm gains or loses by its training."""
        new = self._new_tables(arms) if self.adapt is None else []
        leaves_out_master = len(new) > MOST_NEW_RULES and bool(arms[0].level) and not self.options.get("levels")
        if leaves_out_master:
            arms = [arm for arm in arms if arm.level == arms[0].level]
            new = self._new_tables(arms)  # in a user's game, casual can be master with slips
        if len(arms) > limits.ARMS:
            raise InputError(f"That makes {len(arms):,} arms, and the limit is {limits.ARMS:,}. Split the study.")
        used = {entrant.script for arm in arms for entrant in arm.lineup}
        adapt = self.adaptation_games(new[0].rules, new[0].players) if new else self.adapt
        networks = Networks({key: self.networks[key] for key in network_keys(arms)})
        return Plan(
            self.game.name,
            self.seed,
            self.pace.games or (DEFAULT_CAP if self.pace.precision else DEFAULT_GAMES),
            tuple(arms),
            {key: script.source for key, script in self.scripts.items() if key in used},
            self.pace.precision,
            rules_name=self.rules_name,
            game_version=self.game.version,
            game_definition=self.game.definition,
            adaptation=Adaptation(adapt, self.training_seed, not self.adapt, bool(self.adapt))
            if adapt and networks
            else None,
            trainings=self.trainings,
            has_separate_starts=all(
                each.network in arm.trainings for arm in arms for each in arm.lineup if each.network
            ),
            leaves_out_master=leaves_out_master,
            networks=networks,
        )

    def shared_words(self) -> list[str]:
        """The options that every command spells alike, apart from the size and the seed."""
        given = self.options | {"adapt": self.adapt}
        echoed = (name for name, flag in flags_of(AtLevels).items() if flag.is_echoed and given.get(name) is not False)
        return option_words({name: given.get(name) for name in echoed} | {"set": assignments(self.game, self.rules)})


def filled(lineup: Sequence[Strategy], players: int) -> list[Strategy]:
    return [*lineup, *[lineup[-1]] * (players - len(lineup))]


def typed(strategies: Sequence[Strategy]) -> list[str]:
    """Strategies as a command line names them."""
    return [typed_strategy(each.script.source, each.overrides, each.saved_as) for each in strategies]
