"""`play`: a person at the table, with a coach."""

import itertools
import shutil
import textwrap
from collections.abc import Iterable
from typing import Unpack

from tacosim.live.coach import Coach, Decision
from tacosim.live.session import Session, contestants_of, outside_player
from tacosim.live.telling import Storyteller, counted_from
from tacosim.render.findings import in_words, shown
from tacosim.runs.plans.pace import whole
from tacosim.runs.plans.strategy import StrategySpecs
from tacosim.runs.request import Request, TableOptions, filled
from tacosim.text import printable

PERSON = "Player"
COACH_SECONDS = 1.0
MISTAKES_SHOWN = 3


def _say(lines: Iterable[str]) -> None:
    width = shutil.get_terminal_size().columns - 1
    for line in printable("\n".join(lines)).splitlines():
        indent = "  |     " if line.startswith("  |") else "    " if line.startswith(" ") else ""
        print(textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False))


def _menu(names: list[str]) -> list[str]:
    """List the moves in two columns where they fit, since a turn can have dozens of moves."""
    entries = [f"{number:3}. {name}" for number, name in enumerate(names, 1)]
    half = (len(entries) + 1) // 2
    left = max(map(len, entries[:half])) + 1
    if len(entries) < 7 or left + max(map(len, entries[half:])) >= shutil.get_terminal_size().columns:
        return entries
    return [(first.ljust(left) + second).rstrip() for first, second in zip(entries, [*entries[half:], ""][:half])]


def _coaching(coach: Coach, session: Session, names: list[str]) -> list[str]:
    played = coach.try_moves(session.snapshot(), itertools.count(), COACH_SECONDS)
    chances = played.chances()
    rows = ["{:3}. {:>6} ({:>12})  {}".format(n + 1, *shown(chances[n]), names[n]) for n in played.order()]
    return [
        "Your chance to win after each move, with its 95% interval:",
        *rows,
        *played.in_words(names),
        coach.assumption,
    ]


def _ask(coach: Coach, teller: Storyteller, seat: int) -> int:
    """Raises EOFError if the person leaves."""
    session, names = teller.session, teller.move_names()
    question = teller.narrator.describe_question(session.view(seat), counted_from(teller.names, seat))
    _say([*teller.table(), question, *_menu(names)])
    while True:
        answer = input(f"Your move (1-{len(names)}, ? for the coach, q to quit): ").strip().lower().rstrip(".")
        if answer in ("q", "quit"):
            raise EOFError
        if answer == "?":
            _say(_coaching(coach, session, names))
        elif answer in map(str, range(1, len(names) + 1)):
            return int(answer) - 1
        else:
            _say([f"Type a number from 1 to {len(names)}."])


def _review(coach: Coach, decisions: list[Decision]) -> list[str]:
    lines = [
        f"- {decision.when}, you chose to {decision.move_names[decision.choice]}. To {decision.move_names[better]} "
        f"would have changed your chance by {in_words(gain, signed=True)}. {' '.join(reason)}".rstrip()
        for decision, better, gain, reason in coach.costliest(decisions)[:MISTAKES_SHOWN]
    ]
    return ["", "Your costliest decisions:", *(lines or ["The coach finds no clear mistake."]), coach.assumption]


def play(
    game: str,
    opponents: StrategySpecs = None,
    *more: StrategySpecs,
    seat: int | None = None,
    **options: Unpack[TableOptions],
) -> None:
    """Play one game from the keyboard."""
    request = Request(game, options, TableOptions)
    person = outside_player(request, PERSON)
    lineup = [person, *request.strategies(opponents, *more)]
    arm = request.arm("run", lineup, request.table_size(lineup))
    wanted = None if seat is None else whole("seat", seat, 0, arm.players - 1)
    if wanted and arm.fixed_seats:
        others = filled(lineup, arm.players)[1:]
        arm = request.arm("run", [*others[:wanted], person, *others[wanted:]], arm.players)
    contestants = contestants_of(request, arm)
    with contestants.interpreting():
        # The first games of a seed are the rotations of one seating, so one of them has the wanted seat.
        for game_id in range(arm.players):
            session = Session(contestants, arm, game_id, request.pace.timeout)
            seat = session.labels().index(PERSON)
            if wanted in (None, seat):
                break
        _play(Coach(request, session, "master"), session, seat or 0, request.seed)


def _play(coach: Coach, session: Session, seat: int, seed: int) -> None:
    names = [label if label == PERSON else f"{label} ({n})" for n, label in enumerate(session.labels())]
    teller = Storyteller(session, seat, names)
    decisions: list[Decision] = []
    _say([f"{session.game.title}, seed {seed}. You are {PERSON}, in seat {seat}."])
    while session.decider is not None:
        if session.decider == seat and len(session.moves()) > 1:
            _say(teller.news())
            try:
                choice = _ask(coach, teller, seat)
            except EOFError:
                _say(["", "You have left the table."])
                return
            when = f"At your decision {len(decisions) + 1} (turn {session.state['turns']})"
            decisions.append(Decision(session.snapshot(), choice, teller.move_names(), when))
        else:
            with session.blaming():
                choice = session.consult()
        session.apply(choice)
    _say([*teller.news(), *teller.outcome()])
    _say(_review(coach, decisions))
