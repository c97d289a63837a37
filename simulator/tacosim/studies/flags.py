"""Flags: what is wrong with some rules, each with its threshold and one plain sentence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tacosim.engine.counting import MOMENTS
from tacosim.engine.game import Game
from tacosim.houserules.newcards import new_card_names
from tacosim.render.findings import Column, Table, as_percent, as_points, ordinal, tabulate
from tacosim.runs.plans.plan import Arm
from tacosim.stats import hands
from tacosim.stats.estimates import Estimate, apart
from tacosim.stats.metrics import CARD, SKILL
from tacosim.studies.study import Level, among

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
    rules, titles = measured.arm.rules, game.card_titles(measured.arm.rules)
    for card, uses in measured.uses.items():
        effect, played, title = measured.metrics[CARD + card], uses["played"], titles[card]
        if game.shows_last_cards:
            played = uses["discarded"].scaled(-1, 1)
        raises = "being dealt it raises the chance to win by"
        yield _Sign("dominant_card", card, effect, f"{title} dominates", raises, as_points(effect.value))
        if card in measured.late and not effect.value >= THRESHOLDS["dominant_card"]:
            late, evidence = (
                measured.late[card],
                f"as one of the last {MOMENTS[1]} draws it raises the chance to win by",
            )
            yield _Sign("late_card", card, late, f"{title} decides games late", evidence, as_points(late.value))
        new_cards = game.new_cards if card in new_card_names(rules) else None
        if new_cards and new_cards.does_nothing(rules, card):
            yield _Sign(
                "dead_card", card, Estimate(0, 0, 0), f"{title} is a dead card", "playing it is worth", "0 points"
            )
        # A card that wins by being kept is not dead, and nor is one that acts by itself.
        elif not (effect.low > 0 or (new_cards and new_cards.needs_no_play(rules, card))):
            share = "the share of its copies that get played is"
            yield _Sign("dead_card", card, played, f"{title} is a dead card", share, as_percent(played.value))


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
        yield _Sign(
            "seat_advantage", seat, gap, problem, "that seat's win rate tops the worst seat's by", as_points(gap.value)
        )
    if SKILL in found and arm.sides > 1 and arm.lineup[0].label != "random":
        evidence = "a better player tops an even share of the wins by only"
        yield _Sign(
            "little_skill", "", found[SKILL], "skill counts for little", evidence, as_points(found[SKILL].value)
        )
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
        flags += [
            Flag(
                measured.name,
                each.flag,
                level,
                each.subject,
                each.problem,
                each.evidence,
                each.size + among(measured.arm.level),
            )
            for each in signs
        ]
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
