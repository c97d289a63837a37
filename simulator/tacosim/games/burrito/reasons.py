"""What can happen in a playout, and explain the coach's advice."""

from tacosim.compiler.routines import routine
from tacosim.engine.narrator import Reason
from tacosim.engine.records import State
from tacosim.games.burrito.cards import BOSS_INSPECTED, BOSS_STOLEN, CRAFTY_CROW, HOT_SAUCE_BOSS, NO_BUENO, ORDER_ENVY
from tacosim.limits import SEATS

GOOD_SCORE = 10
GENERAL = (
    Reason("you play the last card"),
    Reason("you play an Order Envy"),
    Reason("an opponent plays an Order Envy"),
    Reason("your meal ends with a Boss", lesson="Keep the Boss for later.", kept=HOT_SAUCE_BOSS),
    Reason(f"you end on {GOOD_SCORE} points or more", is_vague=True),
    Reason(f"an opponent ends on {GOOD_SCORE} points or more", is_vague=True),
    Reason("your Order Envy goes through", lesson="Keep the Order Envy for later.", kept=ORDER_ENVY),
    Reason("a Crow takes your Boss", lesson="Keep the Boss: in a meal, it can be stolen.", kept=HOT_SAUCE_BOSS),
    Reason("an Inspector trashes your Boss", lesson="Keep the Boss: an Inspector may come.", kept=HOT_SAUCE_BOSS),
)
AGAINST_ENVY = "Keep the No Bueno: {seat} may have an Order Envy for later."
AGAINST_CROW = "Keep the No Bueno: {seat} may have a Crafty Crow for later."
ABOUT_A_SEAT = (
    Reason("{seat}'s Order Envy is blocked", lesson=AGAINST_ENVY, kept=NO_BUENO),
    Reason("{seat}'s Order Envy goes through", lesson=AGAINST_ENVY, kept=NO_BUENO),
    Reason("{seat}'s Crafty Crow is blocked", lesson=AGAINST_CROW, kept=NO_BUENO),
    Reason("{seat}'s meal ends with a Boss"),
    Reason("{seat} plays the last card"),
)
REASONS = (*GENERAL, *(each._replace(seat=seat) for seat in range(1, SEATS) for each in ABOUT_A_SEAT))
GENERAL_BITS, SEAT_BITS = len(GENERAL), len(ABOUT_A_SEAT)


@routine
def met_by_seat(state: State, seat: int) -> int:
    met = state.plays_blocked[seat] >> ORDER_ENVY & 1
    met |= (state.swappers >> seat & 1) << 1
    met |= (state.plays_blocked[seat] >> CRAFTY_CROW & 1) << 2
    met |= int(state.seats[seat].meal[HOT_SAUCE_BOSS] > 0) << 3
    return met | (state.played_out >> seat & 1) << 4


@routine
def reasons_met(state: State) -> int:
    met, others_played, others_best = 0, 0, int(state.scores[1])
    for seat in range(1, state.players):
        others_played |= state.actions_played[seat]
        others_best = max(others_best, state.scores[seat])
        met |= met_by_seat(state, seat) << GENERAL_BITS + SEAT_BITS * (seat - 1)
    met |= state.played_out & 1
    met |= (state.actions_played[0] >> ORDER_ENVY & 1) << 1
    met |= (others_played >> ORDER_ENVY & 1) << 2
    met |= int(state.seats[0].meal[HOT_SAUCE_BOSS] > 0) << 3
    met |= int(state.scores[0] >= GOOD_SCORE) << 4
    met |= int(others_best >= GOOD_SCORE) << 5
    met |= (state.swappers & 1) << 6
    met |= int(state.boss_fates[0, BOSS_STOLEN] > 0) << 7
    return met | int(state.boss_fates[0, BOSS_INSPECTED] > 0) << 8
