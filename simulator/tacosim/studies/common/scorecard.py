"""The few metrics that matter to a designer, each with its direction and the words for a change in it."""

from typing import NamedTuple

from tacosim.engine.game import Game

LOWER, NEITHER, HIGHER = -1, 0, 1
DIRECTIONS = {LOWER: "lower is better", NEITHER: "a matter of taste", HIGHER: "higher is better"}


class Entry(NamedTuple):
    name: str
    direction: int = NEITHER
    meaning: str = ""
    rises: str = ""  # what rules do that raise it
    falls: str = ""
    states: str = ""  # its value in words, with {} for the figure
    is_points: bool = False  # it is a difference of two rates
    flag: str = ""  # that says the same, more strongly


SCORECARD = {
    "seat_gap": Entry(
        "Seat advantage",
        LOWER,
        "how much more often the best seat wins than the worst",
        "makes the seats less fair",
        "makes the seats fairer",
        "the best seat's win rate tops the worst's by {}",
        True,
        "seat_advantage",
    ),
    "skill": Entry(
        "Edge from skill",
        HIGHER,
        "how far above an even share one better player wins among weaker ones",
        "rewards skill more",
        "rewards skill less",
        "a better player tops an even share of the wins by {}",
        True,
        "little_skill",
    ),
    "expert_vs_greedy": Entry(
        "Skill",
        HIGHER,
        "how often one expert bot wins at a table of greedy ones",
        "rewards skill more",
        "rewards skill less",
        "an expert among greedy players wins {} of games",
        flag="little_skill",
    ),
    "strongest_card": Entry(
        "Best card's edge",
        LOWER,
        "what being dealt the strongest card adds to the chance to win",
        "makes the deal matter more",
        "makes the deal matter less",
        "the strongest card raises the chance to win by {}",
        True,
        "dominant_card",
    ),
    "last_play_turns": Entry(
        "Last-play upsets",
        LOWER,
        "how often the game's last turn changes who leads",
        "makes the ending wilder",
        "calms the ending",
        "the last turn changes the leader in {} of games",
        flag="last_play",
    ),
    "unfinished": Entry(
        "Unfinished games",
        LOWER,
        "games that were stopped with no winner",
        "leaves more games unfinished",
        "leaves fewer games unfinished",
        "nobody wins {} of games",
        flag="unfinished",
    ),
    "comeback": Entry(
        "Comebacks",
        NEITHER,
        "how often the winner was behind at half-time",
        "allows more comebacks",
        "allows fewer comebacks",
        "the winner was behind at half-time in {} of games",
    ),
    "margin": Entry(
        "Winning margin",
        NEITHER,
        "the winner's lead over the next player",
        "widens the winning margin",
        "narrows the winning margin",
        "the winner leads by {}",
    ),
    "turns": Entry("Turns", NEITHER, "the length of a game"),
    "turns_each": Entry(
        "Turns a player",
        NEITHER,
        "the turns that each player gets in a game",
        "makes games longer",
        "makes games shorter",
        "each player gets {} turns",
        flag="length",
    ),
}
DECIDING_ROUND = Entry(
    "Deciding rounds",
    NEITHER,
    "how often the game comes down to its last round",
    "brings more deciding rounds",
    "brings fewer deciding rounds",
    "{} of games come down to the last round",
)
# These have words, but no column of their own.
OTHERS = {
    "tied": Entry(
        "Ties",
        LOWER,
        "",
        "brings more ties",
        "brings fewer ties",
        "the top score is shared in {} of games",
        flag="ties",
    ),
    "win_rate": Entry(
        "First entrant's win rate",
        NEITHER,
        "",
        "helps the first entrant",
        "hurts the first entrant",
        "it wins {} of games",
    ),
}


def scorecard(game: Game) -> dict[str, Entry]:
    return SCORECARD | {"last_play_turns": DECIDING_ROUND} if game.has_deciding_round else SCORECARD
