"""The records in which a learner keeps a game's decisions, and the gradient that it makes of them."""

from tacosim import limits
from tacosim.compiler.intrinsics import pointer_to
from tacosim.compiler.vectors import WIDTH
from tacosim.engine.records import INPUT_WORDS, MAX_MOVES, STREAM, record
from tacosim.learning.network import MOST_STAGES, weights_record

ROOM = 4096  # decisions in one game; nothing is learnt from a longer one
# Playing and learning do not fit a processor's cache together, so this many decisions are learnt from in one go.
MOST_WAITING = 2048
GRADIENT_SCALE = 2.0**16  # gradients are summed as integers, so that no sharing of games among threads can show

OPTION = record(chance="f4", action="i2", outlook="i1", oddness="i1")
DECISION = record(
    seat="i8",
    stage="i8",
    episode="i8",
    lead="i8",
    choice="i8",
    move_count="i8",
    value="f8",
    game_value="f8",
    # These three are known once the game is over.
    won="f4",
    advantage="f4",
    weight="f4",
    inputs=("i8", INPUT_WORDS),
    layers=("i2", (2, WIDTH)),
    options=(OPTION, MAX_MOVES),
)
OPTION_BYTES, BYTES_BEFORE_OPTIONS = OPTION.itemsize, DECISION.fields["options"][1]  # type: ignore[index]

# What all threads share during a round of games.
LESSON = record(
    network="i8",  # the address of the learner's weights
    think="i8",  # and that of the code that plays by them
    learn="i8",  # and that of the code that learns from the waiting decisions
    temperature="f8",
    endings="i8",
    second_transposed=("i2", (MOST_STAGES, WIDTH, WIDTH)),
)

# What each thread has to itself.
EXPERIENCE = record(
    lesson="i8",
    ending="i8",  # the address of a copy of the state, from when the game's ending began
    has_ending="?",
    endings_played="i8",
    count="i8",
    waiting_count="i8",
    learnt_count="i8",
    sampling=STREAM,
    following=("i8", limits.SEATS),  # each seat's next decision, while a game is gone through backwards
    advantages=("f8", limits.SEATS),  # and that decision's advantage
    errors=("f4", (2, WIDTH)),
    activations=("f4", WIDTH),
    gradient=weights_record("i4"),
    decisions=(DECISION, ROOM),
    waiting=(DECISION, MOST_WAITING),
)
lesson_at, experience_at = pointer_to(LESSON), pointer_to(EXPERIENCE)
