"""`value`: what a card adds to the chance to win, when it is dealt and at each moment when it is drawn.

Ordinary games measure every card at once. A card is forced into a hand only for the details of one card.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Unpack

from tacosim import limits
from tacosim.engine.cards import MOMENTS
from tacosim.engine.loop import ASSOCIATED, KINDS_IN_A_FIGURE
from tacosim.errors import InputError, unknown
from tacosim.games import GameName
from tacosim.houserules.resolve import as_list
from tacosim.houserules.settings import fold
from tacosim.options import AtLevels, StrategySpecs
from tacosim.render.findings import (
    Cell,
    Chart,
    Column,
    Dots,
    Findings,
    Lines,
    Panel,
    Table,
    as_points,
    listed_briefly,
    shown,
    tabulate,
)
from tacosim.runs.plan import Arm, Plan
from tacosim.runs.request import Request, typed
from tacosim.runs.rows import Rows, Sums, in_deck, moments
from tacosim.stats import hands
from tacosim.stats.estimates import MISSING, NO_CHANGE, Estimate, clustered_share
from tacosim.stats.hands import ANY_CARD, Hands
from tacosim.stats.metrics import CARD, terms
from tacosim.studies import carddetails, verdicts
from tacosim.studies.carddetails import POINTS_AXIS, Detail, opening
from tacosim.studies.driver import Result, carry_out, plan_of
from tacosim.studies.study import LEVEL, Level, Study, among, at_level, players_at, uses_table
from tacosim.studies.verdicts import ByLevel, Claim, Judgement, judged
from tacosim.text import is_or_are, listed
from tacosim.training.jobs import TeachingRequest

WHOLE_GAME = ""  # as a stage
DEALT = -1  # as a moment. The others go by the fewest cards that they leave in the pile
DEFAULT_GAMES = 300_000  # where there is one arm at each level, since a late draw is in few of its games
CARDS_TOLD = 2

Worths = Mapping[tuple[str, int], ByLevel]  # by card and moment


def _pile_range(least: int) -> tuple[int, int]:
    return least, next((later - 1 for later in MOMENTS if later > least), limits.CARDS)


def _left(least: int) -> str:
    return f"over {least - 1}" if least == MOMENTS[-1] else "{}-{}".format(*_pile_range(least))


def _points(found: Judgement) -> str:
    return shown(found.change._replace(value=abs(found.change.value)), signed=True).lstrip("+") + " points"


def _unit(levels: Sequence[Level]) -> str:
    return "Points a game" if levels[0].sums.has_stakes else "Points of win chance"


def _one_card(level: Level, title: str, by_moment: Mapping[int, Judgement]) -> str:
    dealt, drawn = by_moment.get(DEALT), {least: each for least, each in by_moment.items() if least != DEALT}
    if all(each.finding == verdicts.TOO_SMALL for each in by_moment.values()):
        return f"{opening(level)}{title} makes next to no difference{' at any time' if drawn else ''}."

    def effect(found: Judgement) -> str:
        if found.matters:
            return f"{'adds' if found.change.value > 0 else 'costs'} {_points(found)}"
        return "makes next to no difference" if found.finding == verdicts.TOO_SMALL else "has no settled worth"

    mattering = [least for least, each in drawn.items() if each.matters]
    if not mattering and not (dealt and dealt.matters):
        if dealt and dealt.finding == verdicts.TOO_SMALL:
            return (
                f"{opening(level)}{title} makes next to no difference when dealt, "
                "and is not shown to matter at any draw."
            )
        why = verdicts.why_open([each for each in by_moment.values() if each.finding != verdicts.TOO_SMALL])
        return f"{opening(level)}{title} is not shown to matter, but {why} to be sure."
    parts = [f"{effect(dealt)} when dealt"] if dealt else []
    if mattering:
        peak = max(mattering, key=lambda least: abs(drawn[least].change.value))
        when = f"as one of the last {MOMENTS[1]} draws" if peak == 0 else f"when drawn with {_left(peak)} cards left"
        parts.append(f"{effect(drawn[peak])} {when}")
    return f"{opening(level)}{title} {(', and ' if not dealt or dealt.matters else ', but ').join(parts)}."


def _many_cards(level: Level, titles: Mapping[str, str], worths: Worths) -> str:
    def best(moment: int, sign: int) -> list[str]:
        found = {card: each[level.name] for (card, at), each in worths.items() if at == moment and level.name in each}
        cards = sorted(
            (card for card, each in found.items() if each.matters and sign * each.change.value > 0),
            key=lambda card: -sign * found[card].change.value,
        )
        return [f"{titles[card]} ({shown(found[card].change, signed=True)})" for card in cards[:CARDS_TOLD]]

    dealt = [each[level.name] for (_, moment), each in worths.items() if moment == DEALT]
    if good := best(DEALT, 1):
        text = f"the best {'cards' if len(good) > 1 else 'card'} to be dealt {is_or_are(good)} {listed(good)}."
    elif bad := best(DEALT, -1):
        text = f"no card is shown to be better to be dealt, and {listed(bad)} {is_or_are(bad)} worse."
    elif all(each.finding == verdicts.TOO_SMALL for each in dealt):
        text = "it hardly matters which card is dealt."
    elif max(each.change.half_width for each in dealt) < verdicts.SMALLEST_POINTS * level.plan.arms[0].aim.unit / 2:
        text = f"no card is worth more than about {_points(max(dealt, key=lambda each: each.change.value))} when dealt."
    else:
        text = f"no card is shown to matter when dealt, but {verdicts.why_open(dealt)} to be sure."
    if late := best(0, 1):
        text += f" In the last {MOMENTS[1]} draws, the best {is_or_are(late)} {listed(late)}."
    return opening(level) + text


def _headline(levels: Sequence[Level], titles: Mapping[str, str], worths: Worths, only_card: str) -> str:
    """The largest worth that matters at each level, for a plot's title."""
    parts = []
    for level in (level for level in levels if not level.plan.arms[0].unlearnt):
        own = {key: each[level.name] for key, each in worths.items() if only_card or key[1] in (DEALT, 0)}
        mattering = [key for key, each in own.items() if each.matters and (only_card or each.change.value > 0)]
        if not mattering:
            parts.append(f"{'it is not' if only_card else 'no card is'} shown to matter{among(level.name)}")
            continue
        card, moment = max(mattering, key=lambda key: abs(own[key].change.value))
        when = "when dealt" if moment == DEALT else "when drawn late" if moment < MOMENTS[2] else "when drawn"
        verb = "adds" if own[card, moment].change.value > 0 else "costs"
        size = as_points(abs(own[card, moment].change.value), level.sums.has_stakes)
        parts.append(f"{'it' if only_card else titles[card]} {verb} {size} {when}{among(level.name)}")
    text = ", and ".join(parts).replace("it ", f"{only_card} ", 1) if only_card else ", and ".join(parts)
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Value(Study):
    name = "value"
    judges_rules = True
    cards: tuple[str, ...]  # those that are never dealt have a worth only when drawn
    instead_of: str | None = None
    details: tuple[str, ...] = ()

    def baselines(self, plan: Plan) -> tuple[str, str]:
        """Those of a card's effect, and of its worth."""
        return self.instead_of or ANY_CARD, self.instead_of or hands.plain_card(plan.game, plan.arms[0].rules)

    def dealt_cards(self, plan: Plan) -> list[str]:
        return [card for card in self.cards if card in in_deck(plan.game, plan.arms[0].rules)]

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        game, ordinary = plan.game, batch[0]
        payoffs, own = ordinary.payoffs(), Hands(game, ordinary)
        sums = hands.card_sums(game, ordinary)
        for stage, winner in {WHOLE_GAME: "winner_seat", **game.stages}.items():
            sums[f"hands {stage}"] = moments(
                *(part for card in (*own.cards, ANY_CARD) for part in own.first(card, winner))
            )
        for card in self.dealt_cards(plan):
            if game.association:
                figure, bit = divmod(game.cards(ordinary.arm.rules)[card], KINDS_IN_A_FIGURE)
                has_card = ordinary.by_seat(ASSOCIATED[figure]) >> bit & 1
            else:
                has_card = ordinary.by_seat(f"dealt {card}") > 0
            sums[f"naive {card}"] = moments((has_card * payoffs).sum(axis=0), has_card.sum(axis=0))
        return sums | carddetails.detail_sums(plan, batch, self.cards[0], self.baselines(plan), "pairs" in self.details)

    def lead(self, level: Level, card: str, other: str, stage: str = WHOLE_GAME) -> Estimate:
        """How much more often the first entrant wins with one first card than with another."""
        places = [*in_deck(level.game, level.plan.arms[0].rules), ANY_CARD]
        sums = level.moments(f"hands {stage}", level.plan.arms[0])
        return NO_CHANGE if card == other else hands.lead(sums, places.index(card), places.index(other))

    def _worths(self, levels: Sequence[Level]) -> Worths:
        found = {}
        for level in levels:
            arm, baseline = level.plan.arms[0], self.baselines(level.plan)[1]
            changes = {(card, DEALT): self.lead(level, card, baseline) for card in self.dealt_cards(level.plan)}
            for card, least in ((card, least) for card in self.cards for least in reversed(MOMENTS)):
                key = f"drawn {card} {least}"
                if key in level.sums and any(each.sums[key][2] or each.sums[key][4] for each in levels):
                    changes[card, least] = NO_CHANGE if card == baseline else hands.lead(level.moments(key, arm))
            is_shown = {DEALT, 0, *(MOMENTS if len(self.cards) == 1 else ())}
            excuse = verdicts.excuse_of(arm)
            found[level.name] = judged(
                {
                    key: Claim(change, verdicts.SMALLEST_POINTS * arm.aim.unit, key[1] in is_shown, excuse)
                    for key, change in changes.items()
                },
                level.games,
            )
        return verdicts.by_claim(found)

    def _best_first(self, level: Level) -> list[str]:
        effects = {
            card: self.lead(level, card, self.baselines(level.plan)[0]).value for card in self.dealt_cards(level.plan)
        }
        return sorted(effects, key=lambda card: math.inf if math.isnan(effects[card]) else -effects[card])

    def _ranks(self, level: Level, card: str) -> tuple[int, int, int, Estimate | None]:
        """A card that no hand has held yet could stand anywhere."""
        deck = in_deck(level.game, level.plan.arms[0].rules)
        plain = hands.plain_card(level.game, level.plan.arms[0].rules)
        leads = [self.lead(level, card, other) for other in deck if other != card]
        best, worst = 1 + sum(lead.high < 0 for lead in leads), len(deck) - sum(lead.low > 0 for lead in leads)
        return 1 + sum(lead.value < 0 for lead in leads), best, worst, self.lead(level, card, plain) if plain else None

    def _tables(self, levels: Sequence[Level], titles: Mapping[str, str], worths: Worths) -> list[Table]:
        game, card_column = levels[0].game, Column("card", "Card")
        places = [(level, card, Cell(card, titles[card])) for level in levels for card in self._best_first(level)]
        beside = self.baselines(levels[0].plan)[0]
        columns = [
            LEVEL,
            card_column,
            Column("worth", "Worth", signed=True),
            Column("effect", f"Beside {titles.get(beside, 'an average card')}", "", signed=True),
        ]
        columns += [Column(f"{stage}_effect", f"On the {stage}", f"{stage}_", signed=True) for stage in game.stages]
        cards = [
            (
                level.name,
                cell,
                worths[card, DEALT][level.name].change,
                *(self.lead(level, card, beside, stage) for stage in (WHOLE_GAME, *game.stages)),
                clustered_share(level.moments(f"naive {card}", level.plan.arms[0])),
                *verdicts.verdict_cells(worths[card, DEALT], level.name),
            )
            for level, card, cell in places
        ]
        ranks = [
            LEVEL,
            card_column,
            Column("rank", "Rank"),
            Column("best_rank", "At best"),
            Column("worst_rank", "At worst"),
            Column("beside_plain", prefix="", is_optional=True),
        ]
        drawn = [
            (
                level.name,
                Cell(card, titles[card]),
                *_pile_range(least),
                found[level.name].change,
                *verdicts.verdict_cells(found, level.name),
            )
            for level in levels
            for (card, least), found in worths.items()
            if least != DEALT
        ]
        when_drawn = [
            LEVEL,
            card_column,
            Column("pile_low", "Cards left, from"),
            Column("pile_high", "to"),
            Column("worth", "Worth", "", signed=True),
            *verdicts.COLUMNS,
        ]
        shares = {level.name: hands.use_shares(level.sums, "", bool(level.plan.arms[0].trainings)) for level in levels}
        uses = [
            (level.name, cell, *shares[level.name][card].values()) for level, card, cell in places if shares[level.name]
        ]
        return [
            tabulate(
                "cards",
                "Dealt as the first card (points)",
                [*columns, Column("naive", "Naive"), *verdicts.COLUMNS],
                cards,
            ),
            *([tabulate("moments", "Drawn (points)", when_drawn, drawn)] if drawn else []),
            tabulate(
                "ranks",
                "Ranks, when dealt",
                ranks,
                [(level.name, cell, *self._ranks(level, card)) for level, card, cell in places],
            ),
            uses_table(uses),
        ]

    def _flags(self, level: Level) -> list[verdicts.Flag]:
        effects = {CARD + card: self.lead(level, card, ANY_CARD) for card in self.dealt_cards(level.plan)}
        measured = verdicts.Measured.of(level, level.plan.arms[0], level.plan.rules_name, effects)
        uses = {card: each for card, each in measured.uses.items() if card in self.cards}
        return [
            flag for flag in verdicts.find_flags(level.game, [measured._replace(uses=uses)]) if flag.flag == "late_card"
        ]

    def asked_details(self, levels: Sequence[Level], card: Cell) -> Iterator[Detail]:
        yield from carddetails.splits(levels)
        yield from carddetails.points(levels, card)
        yield from [carddetails.pairs(levels, card.value)] if "pairs" in self.details else ()

    def _one_card(
        self, levels: Sequence[Level], title: str, worths: Worths, beside: str
    ) -> tuple[list[str], Table, list[Panel]]:
        by_moment = {moment: found for (_, moment), found in worths.items()}
        sentences = [
            _one_card(level, title, {at: each[level.name] for at, each in by_moment.items()})
            for level in levels
            if not level.plan.arms[0].unlearnt
        ]
        cells = [
            ["Dealt" if at == DEALT else f"Drawn, {_left(at)} left", *(each.marked() for each in found.values())]
            for at, found in by_moment.items()
        ]
        brief = Table("", "", [f"{_unit(levels)}, beside {beside}", *(level.heading for level in levels)], cells)
        series = {players_at(level.name): [each[level.name].change for each in by_moment.values()] for level in levels}
        names = ["dealt" if at == DEALT else _left(at) for at in by_moment]
        axis = _unit(levels) if levels[0].sums.has_stakes else POINTS_AXIS
        panel: Panel = Lines(
            f"Beside {beside}", "Cards left in the pile after it is drawn", axis, names, series, reference=0
        )
        return (
            sentences,
            brief,
            [panel if len(names) > 1 else Dots(f"Beside {beside}", axis, names, series, reference=0)],
        )

    def _many_cards(
        self, levels: Sequence[Level], titles: Mapping[str, str], worths: Worths, beside: str
    ) -> tuple[list[str], Table, list[Panel]]:
        baseline = self.baselines(levels[0].plan)[1]
        cards = [
            card
            for card in dict.fromkeys([*self._best_first(levels[-1]), *self.cards])
            if card != baseline or len(self.cards) < 3
        ]
        stages = {DEALT: "Dealt", **({0: "Drawn late"} if any(moment == 0 for _, moment in worths) else {})}
        headers = [
            f"{stage}\n{level.heading.lower()}" if level.name else stage
            for stage in stages.values()
            for level in levels
        ]
        cells = [
            [
                titles[card],
                *(
                    worths[card, at][level.name].marked() if (card, at) in worths else ""
                    for at in stages
                    for level in levels
                ),
            ]
            for card in cards
            if any((card, at) in worths for at in stages)
        ]
        panels: list[Panel] = [
            Dots(
                f"{'Dealt' if at == DEALT else f'In the last {MOMENTS[1]} draws'}",
                f"Beside {beside} ({terms(levels[0].plan.arms[0]).change_unit})",
                [titles[card] for card in cards],
                {
                    players_at(level.name): [
                        worths[card, at][level.name].change if (card, at) in worths else MISSING for card in cards
                    ]
                    for level in levels
                },
                reference=0,
            )
            for at in stages
        ]
        sentences = [_many_cards(level, titles, worths) for level in levels if not level.plan.arms[0].unlearnt]
        return sentences, Table("", f"{_unit(levels)}, beside {beside}", ["", *headers], cells), panels

    def findings(self, levels: Sequence[Level]) -> Findings:
        game, ordinary = levels[0].game, levels[0].plan.arms[0]
        titles = game.card_titles(ordinary.rules)
        worths = self._worths(levels)
        baseline = self.baselines(levels[0].plan)[1]
        beside = f"a {titles[baseline]}" if baseline else "an average card"
        first = titles[self.cards[0]]
        is_single = len(self.cards) == 1
        sentences, brief, panels = (
            self._one_card(levels, first, worths, beside)
            if is_single
            else self._many_cards(levels, titles, worths, beside)
        )
        headline = _headline(levels, titles, worths, first if is_single else "")
        details = list(carddetails.fates(levels, first))
        if levels[0].arms(carddetails.HOLD):
            timing, rows = carddetails.timing(levels)
            details.append(timing)
            brief = Table(
                "",
                "",
                brief.headers,
                [*brief.cells, ["If dealt, beside serving it at once", *[""] * len(levels)], *rows],
            )
        asked = list(self.asked_details(levels, Cell(self.cards[0], first)))
        raised = [flag for level in levels for flag in self._flags(level)]
        problems = [verdicts.sentence(group) for group in verdicts.grouped(raised)]
        claims = {
            f"{titles[card]}, beside {titles.get(baseline, beside)}": (found, True)
            for (card, at), found in worths.items()
            if at == DEALT and card != baseline
        }
        main, *others = self._tables(levels, titles, worths)
        panels += [panel for each in (*(details if self.details else ()), *asked) for panel in each.panels]
        never_dealt = [titles[card] for card in self.cards if card not in self.dealt_cards(levels[0].plan)]
        notes = [
            f"Naive is the {terms(ordinary).title.lower()} of a seat that {game.association or 'is dealt the card'}: "
            "a correlation, not the card's worth."
        ]
        return Findings(
            f"what {first if is_single else 'each card'} is worth",
            [
                *problems[:CARDS_TOLD],
                *sentences,
                *(sentence for each in (*details, *asked) for sentence in each.sentences),
            ]
            or ["These games give no verdict."],
            [
                main,
                *verdicts.levels_table(claims),
                *others,
                *(table for each in (*details, *asked) for table in each.tables),
                verdicts.flags_table(raised),
            ],
            Chart(
                headline or "These games give no verdict",
                panels,
                1 if len(panels) == 1 else 2,
                shares_labels=not is_single and len(panels) > 1,
            ),
            [brief, *(table for each in asked for table in each.tables)],
            verdicts.LEGEND,
            problems[CARDS_TOLD:],
            [*notes, *([f"{listed_briefly(never_dealt)} is never dealt."] if never_dealt else [])],
            headline=[each.change for (_, at), found in worths.items() if at == DEALT for each in found.values()],
        )


def _words(given: str | Sequence[str] | None) -> list[str]:
    return [word.strip() for each in as_list(given) for word in str(each).split(",")]


def find_card(request: Request, name: str) -> str:
    """The key of a card that can be dealt."""
    game, copies = request.game, request.game.dealt_copies(request.rules)
    key = game.find_card(request.rules, name.strip().removeprefix("deck."))
    if key not in copies:
        raise InputError(f"The {game.card_titles(request.rules)[key]} is never dealt, so it cannot be a first card.")
    if copies[key] == 0:
        raise InputError(f"The deck has no {key} to deal. Add one, or choose another --card.")
    return key


def _cards(request: Request, given: list[str]) -> list[str]:
    game, rules = request.game, request.rules
    if not in_deck(game, rules):
        lack = "deals no opening hands from a face-down pile in its set-up" if game.cards(rules) else "has no cards"
        raise InputError(f"value measures what being dealt a card is worth, and {game.title} {lack}.")
    never_dealt = [key for key in game.cards(rules) if key not in game.dealt_copies(rules) and game.counts_draws]
    names = given or [game.star.key if game.star else "all"]
    if "all" in map(fold, names):
        return [*in_deck(game, rules), *never_dealt]
    keys = [game.find_card(rules, name.strip().removeprefix("deck.")) for name in names]
    return list(dict.fromkeys(key if key in never_dealt else find_card(request, key) for key in keys))


def _details(request: Request, card: str, given: list[str]) -> list[str]:
    game = request.game
    if given:
        find_card(request, card)
    known = ["size", "strategy", "variant"] if len(game.printed_seats or game.seats) > 1 else ["strategy", "variant"]
    if game.star:
        known += ["points", "timing", "stacking"] if card == game.star.key else ["points"]
    known.append("pairs")
    for name in given:
        if name not in (*known, "all"):
            raise unknown("detail", name, [*known, "all"], f" for {card}")
    return [name for name in known if name in given or "all" in given]


def value(
    game: GameName,
    strategies: StrategySpecs = None,
    *more: StrategySpecs,
    card: str | Sequence[str] | None = None,
    detail: str | Sequence[str] | None = None,
    instead_of: str | None = None,
    **options: Unpack[AtLevels],
) -> Result:
    """What a card adds to the first entrant's chance to win, beside a plain card or `instead_of`."""
    request = TeachingRequest(game, options, AtLevels)
    cards, lineups = _cards(request, _words(card)), request.lineups(strategies, *more)
    if detail and len(cards) > 1:
        raise InputError("--detail studies one card in depth. Name it with --card.")
    parts = _details(request, cards[0], _words(detail))
    instead = find_card(request, str(instead_of)) if instead_of else None
    draws_beside = (instead or hands.plain_card(request.game, request.rules)) if request.game.counts_draws else None
    arms: list[Arm] = []
    for level, lineup in lineups.items():
        ordinary = request.arm(
            "ordinary", lineup, request.table_size(lineup), tracking=True, counts_cards=True, draws_beside=draws_beside
        )
        own = [part for part in parts if part != "strategy" or not arms]  # which has line-ups of its own
        arms += at_level(
            level,
            [ordinary, *(carddetails.detail_arms(request, lineup, cards[0], instead, own) if len(cards) == 1 else ())],
        )
    if len(arms) == len(lineups):
        request.plays_by_default(DEFAULT_GAMES)
    study, words = Value(tuple(cards), instead, tuple(parts)), typed(lineups.get("", []))
    return carry_out(
        request, plan_of(request, study, arms, *words, card=_words(card), detail=_words(detail), instead_of=instead)
    )
