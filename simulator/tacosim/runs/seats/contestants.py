"""A plan's scripts made ready to play, and seated in a job for one of its arms."""

import contextlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tacosim.compiler.intrinsics import address_of, as_bytes
from tacosim.engine import loop, playouts
from tacosim.engine.game import Game
from tacosim.engine.job import job_record
from tacosim.engine.records import FREE_CHOICE, NO_CARD, Record, blank
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules
from tacosim.learning.network import new_network, think
from tacosim.learning.players import SavedPlayer
from tacosim.learning.search import search
from tacosim.runs.plans.packing import pack_script, unpack_script
from tacosim.runs.plans.plan import Arm, Entrant, Plan
from tacosim.runs.plans.strategy import playout_strategy
from tacosim.runs.seats.firstrun import compile_engine
from tacosim.games import code_of_game
from tacosim.scripting.player import Player
from tacosim.scripting.script import Script
from tacosim.scripting.source import own_random_state


def view_type(game: Game, rules: Rules, script: Script) -> np.dtype:
    """Built-ins read any view, so one compilation of them serves all rules."""
    return game.engine.view if script.is_ours else game.view_for(rules)


class Contestants:
    """The players of a plan. Those in `interpreted` are not compiled."""

    def __init__(self, plan: Plan, scripts: Mapping[str, Script], interpreted: Collection[str] = ()) -> None:
        self.plan, self.game = plan, plan.game
        compile_engine(self.game, scripts.values())
        self.play_on, self.play_games = loop.play_on(self.game), loop.play_games(self.game)
        self._called_by_engine = {"rare_rules": loop.rare_rules(self.game), "consult": loop.consult(self.game)}
        self._scripts, self.game_code = scripts, code_of_game(self.game)
        self._arms = {arm.name: arm for arm in plan.arms}  # as they are once their networks have adapted
        self._set_ups: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        wanted = dict.fromkeys(self._player_key(arm, entrant) for arm in plan.arms for entrant in arm.lineup)
        self.players = {
            (key, view): Player(
                scripts[key], view, key in interpreted or plan.scripts[key].is_interpreted, self.game.dialect
            )
            for key, view in wanted
        }
        self.playout_players = {}
        for (key, _), player in self.players.items():
            if player.script.uses_playouts:
                playout = playout_strategy(self.game, player.script)
                self.playout_players[key] = (
                    Player(playout.script, self.game.engine.view, dialect=self.game.dialect),
                    playout.overrides,
                )
        self.playouts = playouts.explore(self.game).address if self.playout_players else 0
        self.search = search(self.game).address if any(each.script.uses_search for each in self.players.values()) else 0
        self.thinking = think(self.game) if plan.networks else None
        self._networks: dict[tuple[Any, ...], Record] = {}
        uses_random = any(each.entry and each.script.uses_library_random for each in self.players.values())
        self.reseed = loop.reseed().address if uses_random else 0

    def __deepcopy__(self, copied: Any) -> "Contestants":
        return self  # a game changes only its own job

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.settled_plan(), {key: pack_script(self._scripts[key]) for key in self.plan.scripts})

    @property
    def interpreted(self) -> list[Player]:
        return [player for player in self.players.values() if player.entry is None]

    @property
    def needs_python(self) -> bool:
        """True if a script or the game itself is interpreted, so that one process can use only one core."""
        return bool(self.interpreted or (self.game_code and not self.game_code.entry))

    def settled_plan(self) -> Plan:
        """The plan, marked so that another process interprets the scripts that are interpreted here."""
        compiled = {key for (key, _), player in self.players.items() if player.entry}
        sources = {key: replace(each, is_interpreted=key not in compiled) for key, each in self.plan.scripts.items()}
        return replace(self.plan, scripts=sources)

    def player(self, arm: Arm, entrant: Entrant) -> Player:
        return self.players[self._player_key(arm, entrant)]

    def _player_key(self, arm: Arm, entrant: Entrant) -> tuple[str, np.dtype]:
        return entrant.script, view_type(self.game, arm.rules, self._scripts[entrant.script])

    def _saved_player(self, arm: Arm, entrant: Entrant, training: int = 0) -> SavedPlayer:
        keys = self._arms.get(arm.name, arm).networks_of(str(entrant.network))
        return self.plan.networks[keys[training % len(keys)]]

    def network(self, arm: Arm, entrant: Entrant, training: int = 0) -> Record:
        """Arms with the same cards and table size share one."""
        saved = self._saved_player(arm, entrant, training)
        likenesses = tuple(
            (name, self.game.encoding.nearest_card(arm.rules, name)) for name in new_card_names(arm.rules)
        )
        key = (saved.key, likenesses, arm.players, arm.sides)
        if key not in self._networks:
            weights, kinds = saved.weights_for(arm.rules, arm.players), len(self.game.encoding.kinds(arm.rules))
            self._networks.setdefault(key, new_network(weights, kinds, arm.players))
        return self._networks[key]

    def new_job(self, arm: Arm, first_game: int) -> Record:
        """Setting up takes as long as hundreds of games, so the few bytes that it sets are kept."""
        if arm.name not in self._set_ups:
            set_up = as_bytes(self._set_up(arm))
            places = np.flatnonzero(set_up)
            self._set_ups[arm.name] = places, set_up[places]
        job = blank(job_record(self.game.engine))
        places, values = self._set_ups[arm.name]
        as_bytes(job)[places] = values
        job["first_game"] = job["game_id"] = first_game
        return job

    def reseat(self) -> None:
        """Set the jobs up afresh, since a player has gone over to the interpreter."""
        self._set_ups.clear()

    def _set_up(self, arm: Arm) -> Record:
        job = blank(job_record(self.game.engine))
        job["seed"] = self.plan.arm_seed(arm)
        job["play_on"] = job["play_game"] = self.play_on.address
        job["playouts"], job["search"], job["reseed"] = self.playouts, self.search, self.reseed
        job["pool_size"], job["fixed_seats"], job["trainings"] = len(arm.lineup), arm.fixed_seats, arm.training_count
        job["places"], job["tracked_games"] = arm.places, arm.tracked_games
        for seated, entrant in zip(job["entrants"], arm.lineup):
            player = self.player(arm, entrant)
            thinking = self.thinking if entrant.network else None
            player.seat(seated["own"], self.game, thinking, player.entry, entrant.overrides)
            if entrant.script in self.playout_players:
                playout_player, overrides = self.playout_players[entrant.script]
                playout_player.seat(seated["playout"], self.game, thinking, playout_player.callable_entry, overrides)
            if thinking:
                for training in range(arm.training_count):
                    seated["networks"][training] = address_of(self.network(arm, entrant, training))
                for policy in (seated["own"], seated["playout"]):
                    policy["think"], policy["network"] = thinking.address, seated["networks"][0]
        state = job["table"]["state"]
        state["players"], state["tracking"], state["recording"] = arm.players, arm.tracking, bool(self.playouts)
        state["counts_cards"] = arm.counts_cards
        card = self.game.cards(arm.rules)[arm.card] if arm.card else NO_CARD
        state["treatment"] = (0, card, arm.points, FREE_CHOICE if arm.hold_until is None else arm.hold_until)
        self.game.pack_rules(arm.rules, state)
        for name, entry in self._called_by_engine.items():
            state[name] = job["playout_table"]["state"][name] = entry.address if entry else 0
        if self.game_code:
            state["rules"]["code"] = self.game_code.address
        return job

    def decider(self, arm: Arm, job: Record) -> Player:
        return self.player(arm, arm.lineup[job["seating"][job["table"]["state"]["decider"]]])

    @contextlib.contextmanager
    def interpreting(self, *more: Player) -> Iterator[None]:
        """Scripts find their globals as they were loaded, and the caller's own are left as they are."""
        with own_random_state(), contextlib.ExitStack() as stack:
            for player in (*self.interpreted, *more):
                stack.enter_context(player.script.loaded_globals.in_force())
            yield


def _unpickled(plan: Plan, packed: Mapping[str, bytes]) -> Contestants:
    return Contestants(plan, {key: unpack_script(plan.game, plan.scripts[key], packed[key]) for key in packed})
