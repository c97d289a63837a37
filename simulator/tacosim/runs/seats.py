"""A plan's scripts made ready to play, seated in a job, and asked from Python where they are not compiled."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tacosim.engine import loop, tips
from tacosim.engine.game import LOWEST, STAKES, Game
from tacosim.engine.loop import job_record
from tacosim.engine.records import (
    FOR_STAKES,
    FREE_CHOICE,
    HIGHEST_WINS,
    LOWEST_WINS,
    NO_CARD,
    Record,
    blank,
    parts_among,
)
from tacosim.engine.streams import below
from tacosim.engine.tips import Vocabulary
from tacosim.errors import InputError
from tacosim.games import code_of_game, find_game
from tacosim.houserules.resolve import default_rules
from tacosim.houserules.settings import Rules, new_card_names
from tacosim.jit import cache
from tacosim.jit.build import JIT_DISABLED
from tacosim.jit.intrinsics import address_of, as_argument, as_bytes
from tacosim.learn.network import new_network, think
from tacosim.learn.players import SavedPlayer
from tacosim.learn.search import search
from tacosim.runs.lineup import pack_script, playout_strategy, unpack_script
from tacosim.runs.plan import Arm, Entrant, Plan, usable_cores
from tacosim.scripts.load import Script, load_built_in, own_random_state
from tacosim.scripts.player import Interpreter, Player

# A plan's scripts made ready to play, and seated in a job for one of its arms.


def view_type(game: Game, rules: Rules, script: Script) -> np.dtype:
    """Built-ins read any view, so one compilation of them serves all rules with new cards."""
    return game.engine.view if script.is_ours and new_card_names(rules) else game.view_for(rules)


class Contestants:
    """The players of a plan. Those in `interpreted` are not compiled."""

    def __init__(self, plan: Plan, scripts: Mapping[str, Script], interpreted: Collection[str] = ()) -> None:
        self.plan, self.game = plan, plan.game
        has_new_cards = any(new_card_names(arm.rules) for arm in plan.arms)
        compile_engine(self.game, scripts.values(), has_new_cards)
        self.play_on, self.play_games = loop.play_on(self.game), loop.play_games(self.game)
        self._called_by_engine = {
            "rare_rules": loop.rare_rules(self.game) if has_new_cards else None,
            "consult": loop.consult(self.game),
        }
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
        if self.playout_players:
            loop.allow_playouts(self.game, blank(job_record(self.game.engine)))  # compiled here, and not by a thread
        self.search = search(self.game).address if any(each.script.uses_search for each in self.players.values()) else 0
        self.thinking = think(self.game) if plan.networks else None
        has_tips = any(arm.tips for arm in plan.arms) or any(each.script.tips for each in self.players.values())
        self._follow_tips = loop.follow_tips(self.game).address if has_tips else 0
        self._tips: dict[tuple[Any, ...], tuple[Record, int]] = {}  # jobs hold only their addresses
        self._vocabularies: dict[tuple[int, int], Vocabulary] = {}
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
        name = self.plan.prototype(arm).name
        if name not in self._set_ups:
            set_up = as_bytes(self._set_up(arm))
            places = np.flatnonzero(set_up)
            self._set_ups[name] = places, set_up[places]
        job = blank(job_record(self.game.engine))
        places, values = self._set_ups[name]
        as_bytes(job)[places] = values
        for place, entrant in enumerate(arm.lineup):
            if texts := (*self._scripts[entrant.script].tips, *(() if place else arm.tips)):
                self._give_tips(arm, entrant, texts, job["entrants"][place]["own"])
        job["first_game"] = job["game_id"] = first_game
        return job

    def reseat(self) -> None:
        """Set the jobs up afresh, since a player has gone over to the interpreter."""
        self._set_ups.clear()

    def _set_up(self, arm: Arm) -> Record:
        job = blank(job_record(self.game.engine))
        job["seed"] = self.plan.arm_seed(arm)
        job["play_on"] = job["play_game"] = self.play_on.address
        job["search"], job["reseed"] = self.search, self.reseed
        if self.playout_players:
            loop.allow_playouts(self.game, job)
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
        state["players"], state["tracking"], state["recording"] = arm.players, arm.tracking, bool(job["playouts"])
        state["counts_cards"] = arm.counts_cards
        card = self.game.cards(arm.rules)[arm.card] if arm.card else NO_CARD
        state["treatment"] = (0, card, arm.points, FREE_CHOICE if arm.hold_until is None else arm.hold_until)
        self.game.pack_rules(arm.rules, state)
        for name, entry in self._called_by_engine.items():
            state[name] = job["playout_table"]["state"][name] = entry.address if entry else 0
        if self.game_code:
            state["rules"]["code"], state["teams"] = self.game_code.address, arm.aim.teams
            kind = {LOWEST: LOWEST_WINS, STAKES: FOR_STAKES}.get(arm.aim.scoring, HIGHEST_WINS)
            state["scoring"] = (kind, arm.aim.centre, 2 * arm.aim.unit)
        return job

    def _packed_tips(self, arm: Arm, entrant: Entrant, texts: Sequence[str]) -> tuple[Record, int]:
        """Their record, and a bit for each part of the view that they read."""
        if (table := (id(arm.rules), arm.players)) not in self._vocabularies:
            self._vocabularies[table] = self.game.vocabulary(arm.rules, arm.players)
        vocabulary, parts = self._vocabularies[table], self.game.engine.view_parts
        params = self._scripts[entrant.script].defaults | entrant.overrides
        own = [tips.read_tip(text, vocabulary, params) for text in texts]
        own.sort(key=lambda tip: tip.verb != tips.ASK_MASTER)  # master is not bound by the script's own tips
        block: Any = tips.packed(own, vocabulary)
        if not any(tip.verb == tips.ASK_MASTER for tip in own):
            return block, parts_among(parts, *tips.parts_read(own, vocabulary).intersection(parts))
        if not arm.mentor:
            raise InputError("A tip begins with always or never. To ask master, use the toolkit in a script.")
        block["mentor"] = address_of(self.network(arm, replace(entrant, network=arm.mentor)))
        return block, -1

    def _give_tips(self, arm: Arm, entrant: Entrant, texts: tuple[str, ...], policy: Record) -> None:
        if (key := (arm.name, entrant.label, texts)) not in self._tips:
            self._tips.setdefault(key, self._packed_tips(arm, entrant, texts))  # another thread may be first
        block, read = self._tips[key]
        policy["tips"], policy["follow_tips"] = address_of(block), self._follow_tips
        policy["unread"] &= ~read
        if arm.mentor and self.thinking:
            policy["think"] = self.thinking.address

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


# The decisions that the loop hands to Python.

ILLEGAL = "it returned a move that is not legal. Return one of moves, unchanged"


class Asker:
    """An asker serves one job. NumPy is slow to find a record's fields, so they are found once."""

    # Interpreted scripts share `random` and their globals, so one thread of a process runs them at a time.
    lock = threading.RLock()

    def __init__(self, contestants: Contestants, arm: Arm, job: Record, *also_interpreted: Player) -> None:
        self.job, self._interpreted = job, [*contestants.interpreted, *also_interpreted]
        table = np.asarray(job)["table"]
        self._game_id, self._seating = np.asarray(job)["game_id"].item, job["seating"].item
        self._decider, self._move_count = table["state"]["decider"].item, table["move_count"].item
        self._codes, self._views = table["moves"], list(table["views"])
        self._players = [contestants.player(arm, entrant) for entrant in arm.lineup]
        self._interpreters: dict[tuple[int, Player], Interpreter] = {}
        self._game_begun = -1

    @property
    def player(self) -> Player:
        return self._players[self._seating(self._decider())]

    @property
    def view(self) -> Record:
        return self._views[self._decider()]

    @staticmethod
    def seed_python(key: int) -> None:
        loop.seed_libraries(None, key, 0, 0)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(key)

    def begin_game(self) -> None:
        """Seed the scripts and reset their globals, once for each game."""
        if self._game_begun == self._game_id():
            return
        self._game_begun, key = self._game_id(), int(self.job["game_key"])
        self.seed_python(key)
        for player in self._interpreted:
            player.begin_game(key)
        for interpreter in self._interpreters.values():
            interpreter.begin_game()

    def _choice(self, decide: Callable[[int], int]) -> int:
        """As in the loop, a script that cannot do without a move that its tips took away gets any of the others."""
        count = self._move_count()
        try:
            return self._index(decide(count), count)
        except Exception:
            if not self.view["_tips"] or self.view["_has_all_moves"][0]:
                raise
            return int(below(self.view["_stream"], count))

    def _index(self, answer: int, count: int) -> int:
        codes = self._codes[:count].tolist() if answer >= 0 else ()
        if answer >= 0 and answer & 0xFFFFFFFF not in codes:
            raise ValueError(ILLEGAL)
        return ~answer if answer < 0 else codes.index(answer & 0xFFFFFFFF)

    def interpret(self) -> int:
        self.begin_game()
        seat = self._decider()
        player = self._players[self._seating(seat)]
        interpreter = self._interpreters.get((seat, player))
        if interpreter is None:
            interpreter = self._interpreters[seat, player] = player.interpreter(self._views[seat], self.job)
        return self._choice(interpreter.decide)

    def ask(self) -> int:
        """The index of the move that the decider's script makes, compiled if it can be."""
        entry = self.player.entry
        return (
            self._choice(lambda count: entry.call(as_argument(self.view), count, 0, 0)) if entry else self.interpret()
        )


# On a first run, a second process compiles the other parts into the cache while this one compiles the loop.


def compile_engine(game: Game, scripts: Collection[Script], has_new_cards: bool) -> None:
    """The second process runs no code of the user's. Whatever it fails to do is done here."""
    if game.definition or JIT_DISABLED or loop.is_compiled(game) or usable_cores() == 1 or not cache.is_writable():
        return
    names = [script.name for script in scripts if script.is_ours]
    silent: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, game.name, "yes" * has_new_cards, *names], env=environment, **silent
    ) as helper:
        try:
            loop.play_on(game)
            helper.wait()
        finally:
            helper.terminate()


def _compile_the_rest(game_name: str, has_new_cards: str, *names: str) -> None:
    game = find_game(game_name)
    if has_new_cards:
        loop.rare_rules(game)
    loop.play_games(game)
    for script in (scripts := [load_built_in(game, name) for name in names]):
        Player(script, game.engine.view if has_new_cards else game.view_for(default_rules(game)))
    if any(script.asks_master for script in scripts):
        think(game)


if __name__ == "__main__":
    _compile_the_rest(*sys.argv[1:])
