"""Random streams, keyed by the game and the purpose."""

from tacosim.engine.records import Record
from tacosim.jit.build import routine
from tacosim.jit.intrinsics import scramble

# What a game's key is split into. Seat s has the stream SEAT_STREAMS + s.
SHUFFLING, LUCK, FORCING, LIBRARY_RANDOM, SEAT_STREAMS = range(5)


@routine
def start(stream: Record, key: int, purpose: int) -> None:
    stream.key = scramble(key, purpose)
    stream.position = 1
    stream.upcoming = scramble(stream.key, 1)


@routine
def bits(stream: Record) -> int:
    """63 random bits. They were worked out a call ago, so that the caller need not wait for them."""
    ready = stream.upcoming
    stream.position += 1
    stream.upcoming = scramble(stream.key, stream.position)
    return ready


@routine
def below(stream: Record, bound: int) -> int:
    """A number from 0 to bound - 1, for a bound under 2**31."""
    return (bits(stream) >> 31) * bound >> 32


@routine
def fraction(stream: Record) -> float:
    """A number from 0 up to 1."""
    return (bits(stream) >> 10) / 2**53
