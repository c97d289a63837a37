"""Either game as a PettingZoo environment, with the observations and action numbers that `master` uses."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tacosim.engine.encoding import Encoding
from tacosim.engine.records import INPUT_WORDS, MOVE_ODDS, Move, Record, View
from tacosim.errors import InputError
from tacosim.games import find_game
from tacosim.houserules.resolve import RulesSources
from tacosim.learning.network import network_at, think
from tacosim.live.session import Session, contestants_of
from tacosim.live.telling import Storyteller
from tacosim.runs.request import Request
from tacosim.toolkit import master_win_chance

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError("The environment needs PettingZoo. Install it with: pip install 'tacosim[pettingzoo]'") from error

__all__ = ["as_strategy", "env"]


def _observation(encoding: Encoding, table: tuple[int, int], words: Any, actions: Sequence[int]) -> dict[str, Any]:
    """`table` is the number of kinds of card, and of players."""
    bits = np.unpackbits(words.view(np.uint8), count=encoding.inputs.size(*table), bitorder="little")
    mask = np.zeros(encoding.actions.size(*table), np.int8)
    mask[list(actions)] = 1
    return {"observation": bits.view(np.int8), "action_mask": mask}


def _actions(thoughts: Record) -> list[int]:
    return thoughts["actions"][: thoughts["move_count"]].tolist()


class TableEnv(AECEnv):
    """Agent `player_K` has seat K. Forced moves play themselves. The winner gets 1, and the others share -1."""

    def __init__(self, game: str, players: int | None, rules: RulesSources, render_mode: str | None) -> None:
        super().__init__()
        self._request = request = Request(game, {"players": players, "rules": rules})
        lineup = request.strategies("master")
        self._arm = request.arm("run", lineup, request.table_size(lineup))
        self._contestants, self._encoding = contestants_of(request, self._arm), request.game.encoding
        self._table = len(self._encoding.kinds(request.rules)), self._arm.players
        self._seed, self._game_id = request.seed, -1
        self.metadata = {
            "name": f"tacosim_{request.game.name}_v0",
            "render_modes": ["ansi", "human"],
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(self._arm.players)]
        inputs, actions = (layout.size(*self._table) for layout in (self._encoding.inputs, self._encoding.actions))
        sizes = {"observation": inputs, "action_mask": actions}
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict({name: spaces.Box(0, 1, (size,), np.int8) for name, size in sizes.items()})
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        """With a seed, game 0 of it, and otherwise the next game."""
        self._seed, self._game_id = (self._seed, self._game_id + 1) if seed is None else (seed % 2**63, 0)
        self._session = Session(self._contestants, self._arm, self._game_id, None, seed=self._seed)
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[0]
        self._go_on()

    def _go_on(self) -> None:
        session = self._session
        while session.decider is not None and session.table["move_count"] == 1:
            session.apply(0)
        if session.decider is not None:
            self.agent_selection = self.possible_agents[session.decider]
            self._thoughts = session.table["views"][session.decider]["_thoughts"]
            think(session.game).call(self._thoughts, MOVE_ODDS, 0, 0)
        elif session.winner is None:
            self.truncations = dict.fromkeys(self.agents, True)
        else:
            self.terminations = dict.fromkeys(self.agents, True)
            self.rewards = dict.fromkeys(self.agents, -1 / (len(self.agents) - 1)) | {self.agents[session.winner]: 1.0}
            self._accumulate_rewards()

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        if seat == self._session.decider:
            return _observation(self._encoding, self._table, self._thoughts["inputs"], _actions(self._thoughts))
        words = np.zeros(INPUT_WORDS, np.int64)
        self._encoding.encode(self._session.view_record(seat), *self._table, words)
        return _observation(self._encoding, self._table, words, [])

    def step(self, action: Any) -> None:
        if self._session.decider is None:
            self._was_dead_step(action)
            return
        actions = _actions(self._thoughts)
        if action not in actions:
            raise InputError(f"Action {action} is not legal now. Choose one that the action_mask allows: {actions}.")
        self._session.apply(actions.index(action))
        self._go_on()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """The whole table, hidden cards too."""
        text = "\n".join(Storyteller(self._session, None, self.possible_agents).table())
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """It holds nothing that needs closing."""


def env(game: str, players: int | None = None, rules: RulesSources = None, render_mode: str | None = None) -> AECEnv:
    return OrderEnforcingWrapper(TableEnv(game, players, rules, render_mode))


def as_strategy(game: str, policy: Callable[[dict[str, Any]], int], name: str = "policy") -> Callable[..., Move]:
    """A function from an observation to an action, as a strategy for any study. It runs in the interpreter."""
    encoding = find_game(game).encoding

    def choose(view: View, moves: Sequence[Move]) -> Move:
        master_win_chance(view)  # which encodes the view
        network, actions = network_at(view._thoughts.network), _actions(view._thoughts)
        table = int(network.kinds), int(network.players)
        action = policy(_observation(encoding, table, view._thoughts.inputs, actions))
        if action not in actions:
            raise ValueError(f"it chose action {action}, which the action_mask does not allow")
        return moves[actions.index(action)]

    choose.__name__ = name
    choose.is_interpreted = True  # type: ignore[attr-defined]
    return choose
