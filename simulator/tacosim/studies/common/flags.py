"""Flags: what is wrong with some rules, each with its threshold and one plain sentence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tacosim.engine.game import Game
from tacosim.houserules.newcards import new_card_names
from tacosim.render.findings import Flag, Table, ordinal
from tacosim.runs.plans.plan import Arm
from tacosim.stats.estimates import Estimate, apart
from tacosim.stats.metrics import CARD, EXPERT_VS_RANDOM, SKILL
from tacosim.studies.common.levels import among

# The gravest comes first.
THRESHOLDS = {
    "unfinished": 0.01,
    "dominant_card": 0.15,
    "seat_advantage": 0.10,
    "length": 1.5,  # times as long as the first variant, or as short
    "ties": 0.20,
    "little_skill": 0.10,
    "last_play": 0.35,
    "dead_card": 0.10,
}
TOO_LITTLE = ("little_skill", "dead_card")  # these are raised below their thresholds
CLEARLY_WORSE = 0.01  # the p-value at which a variant gets a flag that the first variant lacks
COLUMNS = ("variant", "flag", "level", "subject", "sentence")


class Measured(NamedTuple):
    """One set of rules at one level of play."""

    name: str
    arm: Arm
    metrics: Mapping[str, Estimate]
    uses: Mapping[str, Mapping[str, Estimate]]


class _Sign(NamedTuple):
    """A figure that raises a flag if it passes the threshold."""

    flag: str
    subject: str | int
    figure: Estimate
    problem: str
    evidence: str
    size: str


def percent(share: float) -> str:
    return f"{share:z.1%}" if 0 < abs(share) < 0.095 else f"{share:z.0%}"


def points(share: float) -> str:
    return f"{percent(share)[:-1]} points"


def _card_signs(game: Game, measured: Measured) -> Iterator[_Sign]:
    rules, titles = measured.arm.rules, game.card_titles(measured.arm.rules)
    for card, uses in measured.uses.items():
        effect, played, title = measured.metrics[CARD + card], uses["played"], titles[card]
        if game.shows_last_cards:
            played = uses["discarded"].scaled(-1, 1)
        raises = "being dealt it raises the chance to win by"
        yield _Sign("dominant_card", card, effect, f"{title} dominates", raises, points(effect.value))
        new_cards = game.new_cards if card in new_card_names(rules) else None
        if new_cards and new_cards.does_nothing(rules, card):
            yield _Sign(
                "dead_card", card, Estimate(0, 0, 0), f"{title} is a dead card", "playing it is worth", "0 points"
            )
        # A card that wins by being kept is not dead, and nor is one that acts by itself.
        elif not (effect.low > 0 or (new_cards and new_cards.needs_no_play(rules, card))):
            share = "the share of its copies that get played is"
            yield _Sign("dead_card", card, played, f"{title} is a dead card", share, percent(played.value))


def _signs(game: Game, measured: Measured) -> Iterator[_Sign]:
    found, arm = measured.metrics, measured.arm
    shares = {
        "unfinished": ("unfinished", "games go on for ever", "nobody has won at the limit in"),
        "tied": ("ties", "ties are common", "the top score is shared in"),
    }
    if not game.has_deciding_round:
        shares["last_play_turns"] = ("last_play", "the ending undoes the game", "the last turn changes the leader in")
    for key, (flag, problem, evidence) in shares.items():
        if key in found:
            yield _Sign(flag, "", found[key], problem, evidence, f"{percent(found[key].value)} of games")
    if not (arm.fixed_seats and len({entrant.label for entrant in arm.lineup}) > 1):
        seat = max(range(arm.players), key=lambda seat: found[f"seat_{seat}_win_rate"].value)
        side = "player" if arm.sides == arm.players else "team"
        problem, gap = f"the {ordinal(seat + 1)} {side} is favoured", found["seat_gap"]
        yield _Sign(
            "seat_advantage", seat, gap, problem, "that seat's win rate tops the worst seat's by", points(gap.value)
        )
    edge = found[EXPERT_VS_RANDOM].scaled(1, -1 / arm.sides) if EXPERT_VS_RANDOM in found else found.get(SKILL)
    if edge and arm.sides > 1:
        evidence = "a better player tops an even share of the wins by only"
        yield _Sign("little_skill", "", edge, "skill counts for little", evidence, points(edge.value))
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
        signs += _length(measured, base) if base_signs else []
        level = measured.arm.level or measured.arm.lineup[0].label
        flags += [
            Flag(measured.name, each.flag, level, each.subject, each.problem, each.evidence, each.size)
            for each in signs
        ]
    return flags


def grouped(flags: Sequence[Flag]) -> list[list[Flag]]:
    """Each problem at all the levels that have it, gravest first."""
    groups: dict[tuple[str, str, str], list[Flag]] = {}
    for flag in sorted(flags, key=lambda flag: list(THRESHOLDS).index(flag.flag)):
        groups.setdefault((flag.variant, flag.flag, flag.problem), []).append(flag)
    return list(groups.values())


def sentence(group: Sequence[Flag], name: str, has_levels: bool) -> str:
    sizes = ", and ".join(flag.size + (among(flag.level) if has_levels else "") for flag in group)
    return f"In {name}, {group[0].problem}: {group[0].evidence} {sizes}."


def flags_table(flags: Sequence[Flag], has_levels: bool) -> Table:
    table = Table("flags", "Flags", ("Rules", "Flag", "Level", "Problem", "Size"), text_columns=5, columns=COLUMNS)
    variants = list(dict.fromkeys(flag.variant for flag in flags))
    for group in sorted(grouped(flags), key=lambda group: variants.index(group[0].variant)):
        for flag in group:
            row = (flag.variant, flag.flag, flag.level, flag.subject, sentence([flag], flag.variant, has_levels))
            table.add(dict(zip(COLUMNS, row)), flag.variant, flag.flag, flag.level, flag.problem, flag.size)
    return table
