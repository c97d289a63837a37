"""Trains MaskablePPO against `casual`, and enters its torch model in a tournament.

It needs tacosim's pettingzoo extra, torch and sb3-contrib. Run it as: python maskable_ppo.py [STEPS]
"""

import sys
from typing import Any

import gymnasium
from sb3_contrib import MaskablePPO

import tacosim
from tacosim.pettingzoo import as_strategy, env

AGENT = "player_0"


class AgainstCasual(gymnasium.Env):
    """The one agent of a tacosim table, as the single-agent environment that Stable-Baselines3 trains on."""

    def __init__(self) -> None:
        self.table = env("burrito", players=2, opponents="casual")
        self.observation_space = self.table.observation_space(AGENT)["observation"]
        self.action_space = self.table.action_space(AGENT)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.table.reset(seed=seed)
        self.seen, *_, info = self.table.last()
        return self.seen["observation"], info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self.table.step(action)
        self.seen, reward, ended, cut_short, info = self.table.last()
        return self.seen["observation"], reward, ended, cut_short, info

    def action_masks(self) -> Any:
        return self.seen["action_mask"].astype(bool)


def main(steps: int) -> tacosim.Result:
    model = MaskablePPO("MlpPolicy", AgainstCasual(), learning_rate=1e-3, batch_size=256, n_epochs=4, seed=1)
    network = model.learn(steps).policy

    def policy(seen: dict[str, Any]) -> int:
        return int(network.predict(seen["observation"], action_masks=seen["action_mask"], deterministic=True)[0])

    return tacosim.tournament("burrito", as_strategy("burrito", policy, "ppo"), "casual", "random", games=300, seed=1)


if __name__ == "__main__":
    print(main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000))
