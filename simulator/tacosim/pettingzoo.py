"""Any game as a PettingZoo environment, with the plainer of `master`'s inputs, and its action numbers."""

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tacosim import errors
from tacosim.engine.encoding import Encoding
from tacosim.engine.game import Game
from tacosim.engine.records import INPUT_WORDS, MOVE_ODDS, Move, Record, View
from tacosim.errors import InputError, unknown
from tacosim.games import GameName, open_game
from tacosim.houserules.resolve import check_table
from tacosim.jit.intrinsics import as_argument
from tacosim.learn.network import network_at, think, untrained
from tacosim.learn.players import SavedPlayer
from tacosim.live.session import Session, contestants_of
from tacosim.live.telling import Storyteller
from tacosim.options import RulesSources, StrategySpecs
from tacosim.runs.lineup import load_strategies
from tacosim.runs.request import filled
from tacosim.toolkit import master_win_chance
from tacosim.training.course import as_strategy as as_learned
from tacosim.training.jobs import TeachingRequest

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError(errors.missing_extra("pettingzoo", "The environment")) from error

__all__ = ["as_strategy", "env"]
RENDER_MODES = ("ansi", "human")
_GAMES: dict[str, Game] = {}


def _observation(
    encoding: Encoding, table: tuple[int, int], view: View, words: Any, actions: Sequence[int]
) -> dict[str, Any]:
    """`table` is the number of kinds of card, and of players."""
    ends = np.cumsum([block.size(*table) for block in encoding.inputs])
    blocks = np.split(np.unpackbits(words.view(np.uint8), bitorder="little"), ends)
    bits = np.concatenate([blocks[number] for number in encoding.shown_blocks(view)])
    mask = np.zeros(encoding.actions.size(*table), np.int8)
    mask[list(actions)] = 1
    return {"observation": bits.view(np.int8), "action_mask": mask}


def _actions(inference: Record) -> list[int]:
    return inference["actions"][: inference["move_count"]].tolist()


class TableEnv(AECEnv):
    """Agent `player_K` has seat K, or with opponents, `player_0` has a drawn seat. Forced moves play themselves.

    Each seat of the winning side gets 1, and the others share as much below zero. A draw gives 0, and stakes
    give the score.
    """

    def __init__(
        self,
        game: GameName,
        players: int | None,
        rules: RulesSources,
        render_mode: str | None,
        opponents: StrategySpecs,
    ) -> None:
        super().__init__()
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render_mode", render_mode, RENDER_MODES)
        request = TeachingRequest(game, {"players": players, "rules": rules})
        lineup, others = request.strategies("random"), load_strategies(request.game, opponents)
        players = request.table_size(lineup + others if others[1:] else lineup)
        check_table(request.game, request.rules, players)
        # An agent sits as an untrained network, whose code encodes its view.
        weights = untrained(request.game.encoding, len(request.game.encoding.kinds(request.rules)), players, 0)
        lineup = [as_learned(request, SavedPlayer(request.game, weights, players, [request.rules], 0), "agent")]
        self._arm = request.arm("run", filled(lineup + others, players), players)
        self._contestants, self._has_opponents = contestants_of(request, self._arm), bool(others)
        self._seed, self._game_id = request.seed, -1
        self._table = len(self._encoding.kinds(request.rules)), self._arm.players
        self.metadata = {
            "name": f"tacosim_{request.game.name}_v0",
            "render_modes": list(RENDER_MODES),
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(1 if others else self._arm.players)]
        self.action_names = self._encoding.action_names(request.rules, self._arm.players)
        self.observation_names = self._encoding.input_names(request.rules, self._arm.players)
        sizes = {"observation": len(self.observation_names), "action_mask": len(self.action_names)}
        self.action_spaces = {agent: spaces.Discrete(sizes["action_mask"]) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict({name: spaces.Box(0, 1, (size,), np.int8) for name, size in sizes.items()})
            for agent in self.possible_agents
        }

    @property
    def _encoding(self) -> Encoding:
        return self._contestants.game.encoding

    def _inference(self) -> Record:
        inference = self._session.table["views"][self._session.decider]["_inference"]
        think(self._session.game).call(as_argument(inference), MOVE_ODDS, 0, 0)
        return inference

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        """Deal game 0 of a seed, or without one, the next game."""
        if isinstance(seed, bool) or not isinstance(seed, numbers.Integral | None):
            raise InputError(f"seed cannot be {seed!r}. Write a whole number.")
        self._seed, self._game_id = (self._seed, self._game_id + 1) if seed is None else (int(seed) % 2**63, 0)
        self._session = Session(self._contestants, self._arm, self._game_id, None, seed=self._seed)
        seating = self._session.job["seating"][: self._arm.players].tolist()
        self._seats = [seating.index(0)] if self._has_opponents else list(range(self._arm.players))
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos = {
            agent: {"seat": seat} if self._has_opponents else {} for agent, seat in zip(self.agents, self._seats)
        }
        self.agent_selection = self.agents[0]
        self._go_on()

    def _go_on(self) -> None:
        session = self._session
        while session.decider is not None and (session.table["move_count"] == 1 or session.decider not in self._seats):
            with session.blaming():
                choice = 0 if session.table["move_count"] == 1 else session.consult_apart()
            session.apply(choice)
        if session.decider is not None:
            self.agent_selection = self.possible_agents[self._seats.index(session.decider)]
        elif session.winner is None and not session.game.can_be_lost_by_all:
            self.truncations = dict.fromkeys(self.agents, True)
        else:
            self.terminations = dict.fromkeys(self.agents, True)
            self.rewards = {agent: self._reward(seat) for agent, seat in zip(self.agents, self._seats)}
            self._accumulate_rewards()

    def _reward(self, seat: int) -> float:
        session, sides = self._session, self._arm.sides
        if self._arm.aim.has_stakes:
            return float(sum(session.scores[seat % sides :: sides]))
        if session.winner is None and sides > 1:
            return 0.0
        return 1.0 if seat in session.winners else -1 / max(sides - 1, 1)

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self._seats[self.possible_agents.index(agent)]
        if seat == self._session.decider:
            inference, view = self._inference(), self._session.table["views"][seat]
            return _observation(self._encoding, self._table, view, inference["inputs"], _actions(inference))
        words, view = np.zeros(INPUT_WORDS, np.int64), self._session.view_record(seat)
        self._encoding.encode(view, *self._table, 0, words)
        return _observation(self._encoding, self._table, view, words, [])

    def step(self, action: Any) -> None:
        if self._session.decider is None:
            self._was_dead_step(action)
            return
        actions = _actions(self._inference())
        if action not in actions:
            raise InputError(f"Action {action} is not legal now. Choose one that the action_mask allows: {actions}.")
        self._session.apply(actions.index(action))
        self._go_on()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """The whole table, hidden cards too."""
        agents = dict(zip(self._seats, self.possible_agents))
        names = [agents.get(seat, f"{label} ({seat})") for seat, label in enumerate(self._session.labels())]
        text = "\n".join(Storyteller(self._session, None, names).table())
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """It holds nothing that needs closing."""


def env(
    game: GameName,
    players: int | None = None,
    rules: RulesSources = None,
    render_mode: str | None = None,
    opponents: StrategySpecs = None,
) -> AECEnv:
    """With `opponents`, those strategies take every seat but one, and the last of them fills the table."""
    return OrderEnforcingWrapper(TableEnv(game, players, rules, render_mode, opponents))


def _encoding_of(typed: str) -> Encoding:
    """A strategy holds only its game's name, so that it can be sent to another process."""
    if typed not in _GAMES:
        _GAMES[typed] = open_game(typed)
    return _GAMES[typed].encoding


def as_strategy(game: GameName, policy: Callable[[dict[str, Any]], int], name: str = "policy") -> Callable[..., Move]:
    """A function from an observation to an action, as a strategy for any study. It runs in the interpreter."""
    _GAMES[str(game)] = open_game(game)
    typed = str(game)

    def choose(view: View, moves: Sequence[Move]) -> Move:
        master_win_chance(view)  # which encodes the view
        network, actions = network_at(view._inference.network), _actions(view._inference)
        encoding = _encoding_of(typed)
        table = int(network.kinds), int(network.players)
        action = policy(_observation(encoding, table, view, view._inference.inputs, actions))
        if action not in actions:
            raise ValueError(f"it chose action {action}, which the action_mask does not allow")
        return moves[actions.index(action)]

    choose.__name__ = name
    choose.is_interpreted = True  # type: ignore[attr-defined]
    return choose
