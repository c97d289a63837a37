"""The coach: recommending a move with its reason, and finding a game's mistakes. Every figure is from playouts."""

import collections
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tacosim.engine import tips
from tacosim.engine.plainview import moves_of, plain
from tacosim.engine.records import SHARES
from tacosim.houserules.resolve import default_rules
from tacosim.live.playouts import MOST_WORLDS, Opinion, Playouts, Rehearser
from tacosim.live.session import contestants_of, second_opinion
from tacosim.live.telling import Decision
from tacosim.render.findings import shown
from tacosim.runs.lineup import Strategy, load_strategies
from tacosim.runs.plan import Arm
from tacosim.runs.request import Request
from tacosim.stats.estimates import Estimate
from tacosim.text import counted, listed, whose

# In decisions, of which a core makes about a million a second.
SURVEY_EFFORT, FINAL_EFFORT, REVIEW_EFFORT = 500_000, 900_000, 4_000_000
FINALISTS, SUSPECTS, MISTAKES_SHOWN = 3, 6, 3
CLOSE = 0.04  # moves are about equal if they surely differ by less than this share of a win
NO_WORLDS = "The coach can find no deal that fits all that you have seen, so it gives no chances."


class Habit(NamedTuple):
    """One of the tips that `explain` measured, as it bears on a decision."""

    advice: str
    gain: int  # in 100 games
    allowed: list[int]

    @property
    def sentence(self) -> str:
        return f"{self.advice}: that habit wins a newcomer {counted(self.gain, 'more game')} in 100."


@dataclass(frozen=True)
class Counsel:
    choice: int
    reason: str
    sentences: list[str]
    survey: Playouts  # of every move
    final: Playouts  # of those that were worth a closer look, in other worlds; or else the survey again

    def table(self) -> list[tuple[int, Estimate]]:
        """Each move with its chance to win, from its closest look, best first."""
        rows = [
            (move, (self.final if move in self.final.moves else self.survey).chance(move)) for move in self.survey.moves
        ]
        return sorted(rows, key=lambda row: -row[1].value)


class Mistake(NamedTuple):
    number: int  # of the decision, from 0
    cost: Estimate
    sentences: list[str]


class Review(NamedTuple):
    chances: list[Estimate]  # after each decision
    mistakes: list[Mistake]  # the clear ones, worst first
    habit: str  # a sentence on the tip that cost most, if one was broken more than once


def about(chance: Estimate) -> str:
    if chance.in_points:
        return f"{shown(chance, signed=True)} points"
    return "over 99%" if 0.99 < chance.value < 1 else "under 1%" if 0 < chance.value < 0.01 else f"{chance.value:.0%}"


def more(lead: Estimate) -> str:
    if lead.in_points:
        return f"{shown(lead)} more points a game"
    return f"{counted(round(100 * lead.value), 'more game')} in 100" if lead.value >= 0.005 else "a little more often"


def _worlds(look: int, count: int) -> range:
    return range(look * MOST_WORLDS, look * MOST_WORLDS + count)


def _most_natural(decision: Decision, played: Playouts, opinion: Opinion, newcomers: int | None) -> int:
    """Among the moves that cannot be told apart: the least odd, and then one that a player would think of."""

    def strangeness(move: int) -> tuple[int, bool, int, bool]:
        is_unheard_of = move not in (opinion.choice, newcomers)
        return decision.oddness[move], is_unheard_of, -int(played.of(move).sum()), move != newcomers

    return min(played.as_good_as_best(), key=strangeness)


def _measured_tips(request: Request, table: Arm) -> dict[str, float]:
    """They hold only under the rules that they were measured for."""
    if request.game.definition or table.rules != default_rules(request.game):
        return {}
    return load_strategies(request.game, "guided")[0].script.function.__globals__["GAINS"]


class Coach:
    def __init__(self, request: Request, table: Arm, own: Strategy, opponents: Sequence[Strategy]) -> None:
        """`own` is how the player goes on after the move, and `opponents` are the other seats in turn."""
        self.rehearser = rehearser = Rehearser(request, table, [own, *opponents])
        others = listed(list(dict.fromkeys(rehearser.labels[1:]))) if opponents else ""
        self.assumption = (
            "The coach sees only what you know, and plays the game out many times from there. It assumes that you go "
            f"on like {'grandmaster' if rehearser.searches else rehearser.labels[0]}"
            + (f", and the others like {others}." if others else ".")
        )
        self._narrator, self._unit = request.game.narrator(table.rules), table.aim.unit
        self._tips = _measured_tips(request, table)
        self._vocabulary = request.game.vocabulary(table.rules, table.players)
        casual = load_strategies(request.game, "casual")[0]
        self._newcomer = None
        if not casual.script.asks_master:  # one that is only master with slips says nothing about newcomers
            steady = casual.but({"slips": 0} if "slips" in casual.params else {})
            arm = request.pool_arm("run", [steady], table.players, table.rules)
            self._newcomer = contestants_of(request, arm), arm

    def _habits(self, decision: Decision) -> Iterator[Habit]:
        for text, gain in self._tips.items():
            tip = tips.read_tip(text, self._vocabulary)
            if allowed := tips.moves_allowed(tip, self._vocabulary, decision.view, decision.codes):
                conditions = tuple(each for each in tip.conditions if each.measure != "players")
                yield Habit(tip._replace(conditions=conditions).sentence(self._vocabulary), round(gain), allowed)

    def _sure_change(self, decision: Decision, move: int) -> str:
        """What a move does at once, whatever is hidden, in a game that has no words of its own for that."""
        after = self.rehearser.next_views(decision.table, move)
        if after and all(winner == 0 for _, winner in after):
            return "It wins the game at once."
        looks = [self._narrator.places(view, decision.players, None) for view in (plain(decision.view), *dict(after))]
        changes = []
        for place, *later in zip(*looks):
            owners = whose(place.name) if place.name in decision.players else "the"
            for name, before in place.facts:
                values = {dict(each.facts).get(name) for each in later}
                if len(values) == 1 and values != {before}:
                    changes.append(f"{owners} {name} from {before} to {values.pop()}")
        return f"It takes {listed(changes[:2])}." if changes else ""

    def reason(self, decision: Decision, played: Playouts, move: int, rivals: Sequence[int]) -> str:
        """A tip that tells the move from one of its rivals, or else what the move does."""
        for habit in sorted(self._habits(decision), key=lambda habit: -habit.gain):
            if move in habit.allowed and any(rival not in habit.allowed for rival in rivals):
                return habit.sentence
        deed = self._narrator.deed
        words = deed(plain(decision.view), moves_of(decision.table)[move], decision.players) if deed else ""
        if words := words or self._sure_change(decision, move):
            return words
        if played.worlds and played.as_good_as_best() == [move]:
            return "It changes nothing that you can count at once, but it leads to better games than any other move."
        return "No move is shown to do better, and this is the one that a strong player would think of."

    def _verdict(
        self, decision: Decision, played: Playouts, choice: int, newcomers: int | None
    ) -> tuple[str, list[int]]:
        """A sentence on how much the choice matters, and the moves that are clearly worse, the likeliest first."""
        equals = [move for move in played.as_good_as_best() if move != choice]
        behind = [move for move in played.order() if move not in equals and played.lead(choice, move).low > 0]
        if behind and (newcomers in behind or not equals):
            other, kind = (newcomers, "a newcomer's move") if newcomers in behind else (behind[0], "the next best move")
            return f"It wins {more(played.lead(choice, other))} than {decision.quoted(other)}, {kind}.", [other]
        names = [decision.quoted(move) for move in equals or sorted(set(played.moves) - {choice})]
        others = listed([names[0], f"{len(names) - 1} other moves"] if names[2:] else names, "or")
        leads = [played.lead(choice, move) for move in equals]
        if all(max(lead.high, -lead.low) < CLOSE * self._unit for lead in leads):
            return f"You would do about as well with {others}.", behind[:1]
        return f"The coach cannot tell it from {others}.", behind[:1]

    def _counsel(
        self, decision: Decision, survey: Playouts, final: Playouts, choice: int, newcomers: int | None
    ) -> Counsel:
        name = decision.quoted(choice)
        if not final.worlds:
            reason = self.reason(decision, final, choice, [])
            return Counsel(choice, reason, [f"Try {name}.", reason, NO_WORLDS], survey, final)
        verdict, rivals = self._verdict(decision, final, choice, newcomers) if decision.moves[1:] else ("", [])
        outcomes = np.unique([*survey.payoffs.ravel(), *final.payoffs.ravel()])
        if len(outcomes) == 1 and not final.has_stakes:
            verdict = f"The game looks {({0: 'lost', SHARES: 'won'}).get(int(outcomes[0]), 'drawn')} whatever you do."
        chance = final.chance(choice)
        outlook = (
            f"You can expect {about(chance)}" if chance.in_points else f"Your chance to win is then {about(chance)}"
        )
        reason = self.reason(decision, final, choice, rivals)
        return Counsel(choice, reason, [f"Best: {name}.", reason, f"{outlook}. {verdict}".strip()], survey, final)

    def chances(self, decision: Decision, effort: float) -> Playouts:
        rehearser, opinion = self.rehearser, self.rehearser.opinion(decision.table)
        count = rehearser.worlds_within(effort, decision.table, opinion, decision.moves)
        return rehearser.play(decision.table, opinion, decision.moves, _worlds(0, count))

    def counsel(self, decision: Decision, worlds: range | None = None, also: int | None = None) -> Counsel:
        """Play every move out in these worlds. Without them, survey the moves, and then retry the best and `also`."""
        table, play, opinion = decision.table, self.rehearser.play, self.rehearser.opinion(decision.table)
        newcomers = self._newcomer and second_opinion(*self._newcomer, table)
        if worlds:
            survey = final = play(table, opinion, decision.moves, worlds)
        else:
            count = self.rehearser.worlds_within(SURVEY_EFFORT, table, opinion, decision.moves)
            survey = play(table, opinion, decision.moves, _worlds(0, count))
            natural = _most_natural(decision, survey, opinion, newcomers)
            wanted = {*survey.order()[:FINALISTS], natural, opinion.choice, newcomers} - {None}
            count = min(count * FINAL_EFFORT * len(decision.moves) // (SURVEY_EFFORT * len(wanted)), MOST_WORLDS)
            final = play(
                table, opinion, [move for move in decision.moves if move in {*wanted, also}], _worlds(1, count)
            )
        choice = _most_natural(decision, final, opinion, newcomers) if final.worlds else opinion.choice
        return self._counsel(decision, survey, final, choice, newcomers)

    def _mistake(self, number: int, decision: Decision, choice: int) -> Mistake | None:
        """A move that only puts the better one off costs no more than that delay does."""
        counsel = self.counsel(decision, also=choice)
        played, better = counsel.final, counsel.choice
        if choice in played.as_good_as_best() or not played.lead(better, choice).low > 0:
            return None
        opinion = self.rehearser.opinion(decision.table)
        opinion.tree["postponed"] = decision.codes[better]
        later = self.rehearser.play(decision.table, opinion, [choice], _worlds(1, played.worlds))
        if later.worlds == played.worlds and later.chance(choice).low > played.chance(choice).value:
            played.of(choice)[:] = later.of(choice)
        cost = played.lead(better, choice)
        sentence = (
            f"On turn {decision.turn} you chose {decision.quoted(choice)}, and {decision.quoted(better)} wins "
            f"{more(cost)}: {about(played.chance(better))} against {about(played.chance(choice))}."
        )
        return (
            Mistake(number, cost, [sentence, self.reason(decision, played, better, [choice])]) if cost.low > 0 else None
        )

    def _costliest_habit(self, decisions: Sequence[tuple[Decision, int]], surveys: Sequence[Playouts]) -> str:
        costs: dict[str, list[float]] = collections.defaultdict(list)
        for (decision, choice), survey in zip(decisions, surveys):
            for habit in (each for each in self._habits(decision) if choice not in each.allowed):
                costs[habit.sentence].append(max(survey.lead(move, choice).value for move in habit.allowed))
        broken = {sentence: each for sentence, each in costs.items() if len(each) > 1 and sum(each) > 0}
        worst = max(broken, key=lambda sentence: sum(broken[sentence]), default="")
        return worst and f"{worst} You went against it {len(broken[worst])} times."

    def review(self, decisions: Sequence[tuple[Decision, int]]) -> Review:
        """The suspects are picked in some worlds and judged in others, or the luckiest estimates would top the list."""
        surveys = [self.chances(decision, REVIEW_EFFORT / len(decisions)) for decision, _ in decisions]
        chances = [survey.chance(choice) for survey, (_, choice) in zip(surveys, decisions)]
        gaps = [survey.lead(survey.order()[0], choice) for survey, (_, choice) in zip(surveys, decisions)]
        suspects = sorted(
            (number for number, gap in enumerate(gaps) if gap.value > 0), key=lambda n: -gaps[n].value - gaps[n].low
        )
        mistakes = filter(None, (self._mistake(number, *decisions[number]) for number in suspects[:SUSPECTS]))
        worst = sorted(mistakes, key=lambda each: -each.cost.value)[:MISTAKES_SHOWN]
        return Review(chances, worst, self._costliest_habit(decisions, surveys))
