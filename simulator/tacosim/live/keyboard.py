"""`play`: a person's game in a terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import Unpack

from rich.console import Console
from rich.text import Text

from tacosim.engine.game import FAMILIES, Face
from tacosim.engine.records import NO_CARD
from tacosim.games import GameName
from tacosim.live.coach import Counsel
from tacosim.live.match import PERSON, Match, MatchSetup, Progress
from tacosim.live.telling import moves_meant, offers_of, without_title
from tacosim.options import StrategySpecs, TableOptions
from tacosim.render.findings import plus_minus
from tacosim.stats.metrics import terms
from tacosim.text import listed, printable
from tacosim.training.jobs import TeachingRequest

# Lines for a person at a terminal: wrapped, with the cards' names in colour.

COLOURS = dict(zip(FAMILIES, ("green", "red", "yellow", "cyan", "magenta", "blue")))


class Screen:
    def __init__(self, faces: Iterable[Face], names: Sequence[str]) -> None:
        self._styles = {face.title: COLOURS[face.family] for face in faces if not face.title.isdecimal()}
        self._styles |= dict.fromkeys(names, "bold")

    def say(self, lines: Iterable[str]) -> None:
        width, console = shutil.get_terminal_size().columns - 1, Console(soft_wrap=True)
        for line in printable("\n".join(lines)).splitlines():
            indent = "  |     " if line.startswith("  |") else "      " if line.startswith(" ") else ""
            wrapped = textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False)
            text = Text(wrapped.replace("\N{NO-BREAK SPACE}", " "))
            for word, style in self._styles.items():
                text.highlight_regex(rf"(?<!\w){re.escape(word)}(?!\w)", style)
            console.print(text)


# `play`: a person at a terminal, with a coach.

HELP = """\
To move, type its number, or a few of its words, such as "{example}". If they fit several moves, you are asked which.
  ?        a hint from the coach
  ??       every move's chance to win
  cards    how to play, and what each card does
  undo     take your last move back
  q        leave the table"""
BLOCKING_HELP = """\
  never    let this play through, and stop asking about blocking its kind
  always   ask about every block again"""


class Keyboard:
    def __init__(self, match: Match) -> None:
        self.match, self.say = match, Screen(match.teller.narrator.faces.values(), match.names).say
        self._counsel: Counsel | None = None

    def _menu(self) -> list[str]:
        lines, faces = [], self.match.teller.narrator.faces
        for offer in offers_of(self.match.teller):
            title = "" if offer.card == NO_CARD or len(offer.moves) == 1 else faces[offer.card].title
            entries = [f"[{move + 1}] {without_title(name, title)}" for move, name in offer.moves.items()]
            unbroken = "  ".join(entry.replace(" ", "\N{NO-BREAK SPACE}") for entry in entries)
            lines.append(f"  {title}: {unbroken}" if title else f"  {unbroken}")
        return lines

    def _cards(self) -> list[str]:
        cards = [f"{face.title}: {face.text}" for face in self.match.teller.narrator.faces.values() if face.text]
        return [self.match.session.game.about or "This game does not describe itself.", *cards]

    def _hint(self) -> Counsel:
        self._counsel = self._counsel or self.match.coach.counsel(self.match.teller.decision())
        return self._counsel

    def _chances(self) -> list[str]:
        names, rows = self.match.teller.move_names(), self._hint().table()
        lines = [f"{move + 1:3}. {plus_minus(chance):>12}  {names[move]}" for move, chance in rows]
        return [
            f"{terms(self.match.session.arm).chance.capitalize()} after each move, with its 95% interval:",
            *lines,
            self.match.coach.assumption,
        ]

    def _has_told(self, answer: str) -> bool:
        """Answer a request that changes nothing at the table. False if it is none."""
        if answer in ("h", "help"):
            is_blocking = self.match.interruption() or self.match.progress.spared
            self.say([HELP.format(example=self.match.teller.move_names()[0]), *[BLOCKING_HELP] * bool(is_blocking)])
        elif answer in ("?", "hint"):
            self.say([*self._hint().sentences, "Type ?? for every move's chance."])
        elif answer == "??":
            self.say(self._chances())
        elif answer in ("c", "cards"):
            self.say(self._cards())
        elif answer == "always":
            self.match.progress.spared.clear()
            self.say(["You will be asked about every block."])
        else:
            return False
        return True

    def _take_turn(self) -> None:
        """Ask until the person moves or takes a move back. Raises EOFError if they leave."""
        match, self._counsel = self.match, None
        names = meant = dict(enumerate(match.teller.move_names()))
        interruption = match.interruption()
        never = [f'Type "never" to say "I never {interruption.kind}".'] if interruption else []
        self.say([*match.teller.story(match.news_start), *match.teller.table(), match.teller.question()])
        self.say([*self._menu(), *never])
        while True:
            answer = input(f"Your move (1-{len(names)}, ? for a hint, help): ").strip().lower().rstrip(".")
            if answer in map(str, range(1, len(names) + 1)):
                return match.choose(int(answer) - 1)
            if answer in ("q", "quit"):
                raise EOFError
            if answer in ("u", "undo") and not match.progress.asked:
                self.say(["You have not moved yet."])
                continue
            if answer in ("u", "undo"):
                match.undo()
                return self.say(["", "Your last move is taken back."])
            if answer == "never" and interruption:
                return match.spare()
            if self._has_told(answer):
                continue
            found = [] if answer.isdecimal() else moves_meant(answer, meant) or moves_meant(answer, names)
            if len(found) == 1:
                return match.choose(found[0])
            meant = {move: names[move] for move in found} or names
            choices = [f"  [{move + 1}] {names[move]}" for move in found]
            self.say(["Which?", *choices] if found else [f"Type a number from 1 to {len(names)}, a move, or help."])

    def _review(self) -> list[str]:
        lines = [f"- {' '.join(mistake.sentences)}" for mistake in self.match.review.mistakes]
        lines = lines or ["The coach finds no clear mistake."]
        return [
            "",
            "Your costliest decisions:",
            *lines,
            *filter(None, [self.match.review.habit]),
            self.match.coach.assumption,
        ]

    def play(self) -> None:
        match = self.match
        bots = [f"{name} ({style})" for name, style in match.styles().items()]
        company = f", with {listed(bots)}" if bots else ""
        you = f"You are {match.progress.name}, in seat {match.seat}{company}."
        self.say([f"{match.session.game.title}, seed {match.progress.seed}. {you}", *match.teller.new_cards()])
        self.say([match.session.game.about, ""])
        while not match.is_over:
            try:
                self._take_turn()
            except EOFError:
                return self.say(["", "You have left the table."])
        self.say([*match.teller.story(match.news_start), *match.teller.outcome(), *self._review()])


def play(
    game: GameName,
    opponents: StrategySpecs = None,
    *more: StrategySpecs,
    seat: int | None = None,
    name: str = PERSON,
    **options: Unpack[TableOptions],
) -> None:
    """Play one game from the keyboard."""
    request = TeachingRequest(game, options, TableOptions)
    setup = MatchSetup(request, request.strategies(opponents, *more), seat)
    with setup.contestants.interpreting():
        match = Match(setup, Progress(request.seed, name))
        setup.coach_at(match.session)  # now, so that the first hint need not wait for it
        Keyboard(match).play()
