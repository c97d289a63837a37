"""Whether a change matters, at each level of play and at both, and what is wrong with some rules."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from tacosim.engine.cards import MOMENTS
from tacosim.engine.game import Game
from tacosim.houserules.settings import new_card_names
from tacosim.render.findings import Cell, Column, Table, as_percent, as_points, ordinal, plus_minus, tabulate
from tacosim.runs.plan import Arm
from tacosim.runs.rows import in_deck
from tacosim.stats import hands
from tacosim.stats.estimates import NO_CHANGE, Estimate, apart, stand_out
from tacosim.stats.metrics import CARD, SKILL, Metric, terms
from tacosim.studies.study import Level, among, players_at
from tacosim.text import listed

# Whether a change matters: at each level of play by itself, and then at both.

MATTERS, TOO_SMALL, NOT_SETTLED = "matters", "too small to matter", "not settled"
NOT_LEARNT, FIXED = "not learnt", "fixed by the rules"  # the excuses for no verdict
HOLDS, REVERSES, UNCLEAR = "holds", "reverses", "unclear"
SMALLEST_POINTS, SMALLEST_SHARE = 0.02, 0.05  # that matter: of a rate, and of any other figure
FEWEST_GAMES = 10  # below which even the width of an interval is mostly luck
MARKS = {MATTERS: "*", NOT_SETTLED: "?", NOT_LEARNT: "!"}
LEGEND = "* matters, ? not settled."
COLUMNS = (Column("finding", "Finding"), Column("verdict", is_optional=True), Column("clear_for", is_optional=True))

Key = TypeVar("Key", bound=Hashable)


class Claim(NamedTuple):
    """A difference that a study measured."""

    change: Estimate
    smallest: float = SMALLEST_POINTS
    is_shown: bool = True
    excuse: str = ""


class Judgement(NamedTuple):
    change: Estimate
    significant: bool  # the change is real, however small
    finding: str
    smallest: float  # change that would matter

    @property
    def matters(self) -> bool:
        return self.finding == MATTERS

    def marked(self, percent: bool = True) -> str:
        return plus_minus(self.change, percent, signed=True) + MARKS.get(self.finding, " ")


ByLevel = Mapping[str, Judgement]


def excuse_of(*arms: Arm) -> str:
    return NOT_LEARNT if any(arm.unlearnt for arm in arms) else ""


def smallest_change(metric: Metric, arm: Arm, before: float) -> float:
    """The smallest that matters."""
    return SMALLEST_POINTS * arm.aim.unit if metric.percent else SMALLEST_SHARE * abs(before)


def _finding(claim: Claim, is_real: bool, games: int) -> str:
    change = claim.change
    if claim.excuse or games < FEWEST_GAMES:
        return claim.excuse or NOT_SETTLED
    if -claim.smallest <= change.low and change.high <= claim.smallest:
        return TOO_SMALL
    return MATTERS if is_real and abs(change.value) >= claim.smallest else NOT_SETTLED


def judged(claims: Mapping[Key, Claim], games: int) -> dict[Key, Judgement]:
    """One level's claims. Those that are shown are tested apart from the rest, which would only drown them."""
    real: dict[Key, bool] = {}
    for is_shown in (True, False):
        keys = [key for key, claim in claims.items() if claim.is_shown == is_shown]
        real |= dict(zip(keys, stand_out([claims[key].change for key in keys])))
    return {
        key: Judgement(
            claim.change, real[key] and games >= FEWEST_GAMES, _finding(claim, real[key], games), claim.smallest
        )
        for key, claim in claims.items()
    }


def by_claim(levels: Mapping[str, Mapping[Key, Judgement]]) -> dict[Key, ByLevel]:
    keys = dict.fromkeys(key for each in levels.values() for key in each)
    return {key: {level: each[key] for level, each in levels.items() if key in each} for key in keys}


def verdict(found: ByLevel) -> str:
    if len(found) < 2 or not all(each.matters for each in found.values()):
        return UNCLEAR
    return HOLDS if len({each.change.value > 0 for each in found.values()}) == 1 else REVERSES


def clear_for(found: ByLevel) -> str:
    clear = [level for level, each in found.items() if each.matters]
    return "neither" if not clear else "both" if len(clear) > 1 else clear[0]


def verdict_cells(found: ByLevel | None, level: str) -> tuple[Any, ...]:
    """The values of COLUMNS. A baseline is compared with nothing, and has none."""
    if not found:
        return None, None, None
    return found[level].finding, verdict(found) if level else None, clear_for(found) if level else None


def is_only_for(found: ByLevel, level: str) -> bool:
    """ "Only" is a claim of absence, so every other level must have been shown to be too small."""
    return len(found) > 1 and all(each.finding == TOO_SMALL for name, each in found.items() if name != level)


def reading(found: ByLevel) -> str:
    """The verdict in a few words."""

    def short(level: str) -> str:
        return players_at(level).removesuffix(" players")

    findings = {each.finding for each in found.values()}
    if verdict(found) != UNCLEAR:
        return "matters to both" if verdict(found) == HOLDS else "reverses"
    if len(findings) == 1:
        return findings.pop()
    if MATTERS in findings and is_only_for(found, clear_for(found)):
        return f"matters to {short(clear_for(found))} only"
    if MATTERS in findings:
        other = next(level for level in found if level != clear_for(found))
        return f"matters to {short(clear_for(found))}; {short(other)}{MARKS.get(found[other].finding, '')}"
    return listed([f"{each.finding} for {short(level)}" for level, each in found.items() if each.finding != TOO_SMALL])


def why_open(judgements: Sequence[Judgement]) -> str:
    is_bound = all(each.change.is_training_bound for each in judgements)
    return "the trainings differ too much" if is_bound else "the games are too few"


def levels_table(claims: Mapping[str, tuple[ByLevel, bool]]) -> list[Table]:
    """Each claim at every level, side by side. A claim has its label, and says whether it is of a rate."""
    names = list(dict.fromkeys(level for found, _ in claims.values() for level in found))
    if len(names) < 2:
        return []
    columns = [
        Column("finding", "Finding"),
        *(Column(name, name) for name in names),
        Column("verdict", "Verdict"),
        Column("clear_for"),
    ]
    rows = [
        (
            label,
            *(Cell(each.change, each.marked(percent)) for each in found.values()),
            Cell(verdict(found), reading(found)),
            clear_for(found),
        )
        for label, (found, percent) in claims.items()
        if len(found) == len(names)
    ]
    return [tabulate("levels", "At each level of play", columns, rows)]


# Flags: what is wrong with some rules, each with its threshold and one plain sentence.

# The gravest comes first.
THRESHOLDS = {
    "unfinished": 0.01,
    "dominant_card": 0.15,
    "late_card": 0.15,
    "seat_advantage": 0.10,
    "length": 1.5,  # times as long as the first variant, or as short
    "ties": 0.20,
    "little_skill": 0.10,
    "last_play": 0.25,
    "dead_card": 0.10,
}
TOO_LITTLE = ("little_skill", "dead_card")  # these are raised below their thresholds
CLEARLY_WORSE = 0.01  # the p-value at which a variant gets a flag that the first variant lacks


class Flag(NamedTuple):
    """A problem with some rules, at one level of play."""

    variant: str
    flag: str
    level: str  # or the strategy, in a study with a line-up of its own
    subject: str | int  # a card's key, or a seat
    problem: str  # "Golden Taco dominates"
    evidence: str  # it goes on with the size: "being dealt it raises the chance to win by"
    size: str  # "52 points among strong players"


class Measured(NamedTuple):
    """One set of rules at one level of play."""

    name: str
    arm: Arm
    metrics: Mapping[str, Estimate]
    uses: Mapping[str, Mapping[str, Estimate]]
    late: Mapping[str, Estimate]  # what each new card is worth as one of the last draws

    @staticmethod
    def of(level: Level, arm: Arm, name: str, metrics: Mapping[str, Estimate], prefix: str = "") -> "Measured":
        keys = {card: f"{prefix}drawn {card} 0" for card in new_card_names(arm.rules)}
        late = {card: hands.lead(level.moments(key, arm)) for card, key in keys.items() if key in level.sums}
        return Measured(name, arm, metrics, hands.use_shares(level.sums, prefix, bool(arm.trainings)), late)


class _Sign(NamedTuple):
    """A figure that raises a flag if it passes the threshold."""

    flag: str
    subject: str | int
    figure: Estimate
    problem: str
    evidence: str
    size: str


def _card_signs(game: Game, measured: Measured) -> Iterator[_Sign]:
    rules, titles, has_stakes = measured.arm.rules, game.card_titles(measured.arm.rules), measured.arm.aim.has_stakes
    for card in (card for card in in_deck(game, rules) if CARD + card in measured.metrics):
        effect, title = measured.metrics[CARD + card], titles[card]
        raises, size = f"being dealt it raises {terms(measured.arm).chance} by", as_points(effect.value, has_stakes)
        yield _Sign("dominant_card", card, effect.scaled(1 / measured.arm.aim.unit), f"{title} dominates", raises, size)
        if card in measured.late and not effect.value >= THRESHOLDS["dominant_card"]:
            late = measured.late[card]
            evidence = f"as one of the last {MOMENTS[1]} draws it raises the chance to win by"
            yield _Sign("late_card", card, late, f"{title} decides games late", evidence, as_points(late.value))
        if card not in measured.uses:
            continue
        uses = measured.uses[card]
        played = uses["discarded"].scaled(-1, 1) if game.shows_last_cards else uses["played"]
        if game.definition and not played.value:  # a user's game may have cards that no option ever names
            continue
        is_dead = f"{title} is a dead card"
        new_cards = game.new_cards if card in new_card_names(rules) else None
        if new_cards and new_cards.does_nothing(rules, card):
            yield _Sign("dead_card", card, Estimate(0, 0, 0), is_dead, "playing it is worth", "0 points")
        # A card that wins by being kept is not dead, and nor is one that acts by itself.
        elif not (effect.low > 0 or (new_cards and new_cards.needs_no_play(rules, card))):
            share = "the share of its copies that get played is"
            yield _Sign("dead_card", card, played, is_dead, share, as_percent(played.value))


def _signs(game: Game, measured: Measured) -> Iterator[_Sign]:
    found, arm = measured.metrics, measured.arm
    shares = {
        "unfinished": ("unfinished", "games go on for ever", "nobody has won at the limit in"),
        "tied": ("ties", "ties are common", "the top score is shared in"),
        "last_play_turns": ("last_play", "the last turn undoes the game", "the winner was behind before it in"),
    }
    for key, (flag, problem, evidence) in shares.items():
        if key in found:
            yield _Sign(flag, "", found[key], problem, evidence, f"{as_percent(found[key].value)} of games")
    if "seat_gap" in found and not (arm.fixed_seats and len({entrant.label for entrant in arm.lineup}) > 1):
        seat = max(range(arm.players), key=lambda seat: found[f"seat_{seat}_win_rate"].value)
        side = "player" if arm.sides == arm.players else "team"
        problem, gap = f"the {ordinal(seat + 1)} {side} is favoured", found["seat_gap"]
        evidence, size = "that seat tops the worst seat by", as_points(gap.value, gap.in_points)
        yield _Sign("seat_advantage", seat, gap.scaled(1 / arm.aim.unit), problem, evidence, size)
    # Only master shows what skill a user's game allows, and only the games that someone wins can reward it.
    can_show_skill = arm.lineup[0].label == "master" if game.definition else arm.lineup[0].label != "random"
    if SKILL in found and can_show_skill:
        edge, room = found[SKILL], arm.aim.unit * max(1 - found.get("no_winner", NO_CHANGE).value, 0.01)
        evidence, size = "a better player tops an even share by only", as_points(edge.value, edge.in_points)
        yield _Sign("little_skill", "", edge.scaled(1 / room), "skill counts for little", evidence, size)
    yield from _card_signs(game, measured)


def _passes(sign: _Sign) -> bool:
    """The figure must pass the threshold, and its whole interval must come at least halfway."""
    threshold, figure = THRESHOLDS[sign.flag], sign.figure
    if sign.flag in TOO_LITTLE:
        return figure.value <= threshold and figure.high <= 2 * threshold
    return figure.value >= threshold and figure.low >= threshold / 2


def _is_only_luck(sign: _Sign, base_signs: Sequence[_Sign]) -> bool:
    """True if the first variant lacks this flag, and cannot be told apart. Both then lie near the threshold."""
    is_of_a_card = sign.flag.endswith("_card")
    twins = [
        each for each in base_signs if each.flag == sign.flag and (each.subject == sign.subject or not is_of_a_card)
    ]
    return any(not _passes(twin) and apart(sign.figure, twin.figure).p > CLEARLY_WORSE for twin in twins)


def _length(measured: Measured, base: Measured) -> list[_Sign]:
    own, usual = measured.metrics["turns"], base.metrics["turns"]
    shorter, longer = sorted((own.value, usual.value))
    if longer < THRESHOLDS["length"] * shorter or apart(own, usual).p > CLEARLY_WORSE:
        return []
    problem = f"games are far {'longer' if own.value > usual.value else 'shorter'}"
    size = f"{own.value / measured.arm.players:.0f} turns in place of {usual.value / base.arm.players:.0f}"
    return [_Sign("length", "", own, problem, "each player gets", size)]


def find_flags(game: Game, variants: Sequence[Measured]) -> list[Flag]:
    """The flags of variants that were played at one level, the first included. Ignorance raises none."""
    base, flags = variants[0], []
    base_signs = [] if base.arm.unlearnt else list(_signs(game, base))
    for measured in (each for each in variants if not each.arm.unlearnt):
        signs = [sign for sign in _signs(game, measured) if _passes(sign) and not _is_only_luck(sign, base_signs)]
        signs += _length(measured, base) if base_signs and measured is not base else []
        level = measured.arm.level or measured.arm.lineup[0].label
        for flag, subject, _, problem, evidence, size in signs:
            flags.append(Flag(measured.name, flag, level, subject, problem, evidence, size + among(measured.arm.level)))
    return flags


def grouped(flags: Sequence[Flag]) -> list[list[Flag]]:
    """Each problem at all the levels that have it, gravest first."""
    groups: dict[tuple[str, str, str], list[Flag]] = {}
    for flag in sorted(flags, key=lambda flag: list(THRESHOLDS).index(flag.flag)):
        groups.setdefault((flag.variant, flag.flag, flag.problem), []).append(flag)
    return list(groups.values())


def sentence(group: Sequence[Flag]) -> str:
    first = group[0]
    return f"In {first.variant}, {first.problem}: {first.evidence} {', and '.join(flag.size for flag in group)}."


def flags_table(flags: Sequence[Flag]) -> Table:
    columns = [
        Column("variant"),
        Column("flag", "Flag"),
        Column("level"),
        Column("subject"),
        Column("sentence", "Problem"),
    ]
    variants = list(dict.fromkeys(flag.variant for flag in flags))
    groups = sorted(grouped(flags), key=lambda group: variants.index(group[0].variant))
    return tabulate("flags", "", columns, [(*flag[:4], sentence([flag])) for group in groups for flag in group])
