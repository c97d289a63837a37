"""Which variant is better: the few metrics that matter, each with its direction."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tacosim.render.findings import Claim, listed, listed_briefly, shown
from tacosim.studies.common.levels import HOLDS, REVERSES, verdict

LOWER, NEITHER, HIGHER = -1, 0, 1
DIRECTIONS = {LOWER: "lower is better", NEITHER: "a matter of taste", HIGHER: "higher is better"}
SMALLEST_THAT_MATTERS = 0.01  # every metric with a direction is a share
# By whether a variant has gains, and whether it has losses.
JUDGEMENTS = {
    (True, False): "better than {}",
    (True, True): "better than {} in some ways and worse in others",
    (False, True): "worse than {}",
}
UNDECIDED = "neither clearly better nor clearly worse than {}"


class Entry(NamedTuple):
    name: str
    direction: int
    meaning: str


SCORECARD = {
    "seat_gap": Entry("Seat advantage", LOWER, "how much more often the best seat wins than the worst."),
    "skill": Entry("Edge from skill", HIGHER, "how far above an even share one better player wins among weaker ones."),
    "expert_vs_greedy": Entry("Skill", HIGHER, "how often one expert bot wins at a table of greedy ones."),
    "strongest_card": Entry(
        "Best card's edge", LOWER, "what being dealt the strongest card adds to the chance to win."
    ),
    "last_play_turns": Entry("Last-play upsets", LOWER, "how often the game's last turn or round changes who leads."),
    "unfinished": Entry("Unfinished games", LOWER, "games that were stopped with no winner."),
    "comeback": Entry("Comebacks", NEITHER, "how often the winner was behind at half-time."),
    "margin": Entry("Winning margin", NEITHER, "the winner's lead over the next player."),
    "turns": Entry("Turns", NEITHER, "the length of a game."),
}


def _direction(claims: Sequence[Claim]) -> int:
    """That of their metric, if they are large enough to matter."""
    entry = SCORECARD.get(claims[0].row["metric"])
    matters = max(abs(claim.change.value) for claim in claims) >= SMALLEST_THAT_MATTERS
    return entry.direction if entry and matters else NEITHER


def judged(claims: Sequence[Claim]) -> int:
    """1 if a change is clearly for the better at every level given, -1 if for the worse, and otherwise 0."""
    if verdict(claims) != HOLDS:
        return 0
    return _direction(claims) if claims[0].change.value > 0 else -_direction(claims)


def _changes(groups: Sequence[Sequence[Claim]]) -> str:
    """Such as "seat advantage (-2.0 pp) and skill (+1.5 pp)"."""
    sizes = [" and ".join(shown(claim.change, signed=True)[0] for claim in claims) for claims in groups]
    return listed(
        [f"{SCORECARD[claims[0].row['metric']].name.lower()} ({size})" for claims, size in zip(groups, sizes)]
    )


def _overall(base: str, scores: Mapping[str, tuple[int, int]]) -> str:
    groups: dict[str, list[str]] = {
        words: [name for name, (gains, losses) in scores.items() if (gains > 0, losses > 0) == kind]
        for kind, words in JUDGEMENTS.items()
    }
    judged_at_all = {words: names for words, names in groups.items() if names} or {UNDECIDED: list(scores)}
    parts = [
        f"{listed_briefly(names, 4)} {'is' if len(names) == 1 else 'are'} {words.format(base)}"
        for words, names in judged_at_all.items()
    ]
    return f"Verdict: {'; '.join(parts)}."


def verdict_on(base: str, matched: Sequence[Sequence[Claim]]) -> list[str]:
    """The verdict, and its grounds for each variant that has any. Each claim comes at one level or at several."""
    scores, grounds = {}, []
    for variant in dict.fromkeys(claims[0].row["variant"] for claims in matched):
        own = [claims for claims in matched if claims[0].row["variant"] == variant]
        gains, losses = ([claims for claims in own if judged(claims) == sign] for sign in (1, -1))
        split = [claims for claims in own if verdict(claims) == REVERSES and _direction(claims)]
        scores[variant] = len(gains) + len(split), len(losses) + len(split)
        kinds = (("better", gains), ("worse", losses), ("better at one level of play and worse at the other", split))
        parts = [f"{word} on {_changes(groups)}" for word, groups in kinds if groups]
        grounds += [f"{variant} is {', but '.join(parts)}."] * bool(parts)
    return [_overall(base, scores), *grounds]
