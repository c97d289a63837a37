"""New cards written at random, from every part of the language."""

import tacosim

FORMULA_TRAITS = ("worth", "bonus", "worth_in_hand")
OTHERS = {"effects": "victim", "when_served": "owner", "reaction": "attacker"}
GROUPS = ["each opponent", "each partner", "everyone"]
KINDS = ["cards", "cards", "food", "ache", "this", "meal card", "action card", "no_bueno or hot_sauce_boss"]


class Writer:
    """Under hidden meals, it writes only what gives no face-down card away."""

    def __init__(self, chance, is_open):
        self.chance, self.pick, self.is_open = chance, chance.choice, is_open

    def one_player(self, trait):
        players = ["me", "them", "next player", "previous player"]
        if trait not in FORMULA_TRAITS:
            players += ["random opponent", *[OTHERS.get(trait, "me")] * 3]
            players += ["leader", "last", "overall leader", "overall last"] if self.is_open else []
        return self.pick(players)

    def place(self, who, zone):
        return f"the {zone}" if zone in ("pile", "trash") else f"{who}'s {zone}"

    def measure(self, trait):
        zone = self.pick(["meal", "meal", "hand", "trash"])
        name = self.pick(["count", "points", "kinds", *(["most", "fewest"] if zone != "trash" else [])])
        who = self.pick(GROUPS) if name in ("most", "fewest") or self.chance.random() < 0.2 else self.one_player(trait)
        if zone == "meal" and not self.is_open and trait not in FORMULA_TRAITS:
            return f"count(cards in {self.place(who, zone)})"
        return f"{name}({self.pick(KINDS)} in {self.place(who, zone)})"

    def formula(self, trait, depth=2):
        if depth == 0 or self.chance.random() < 0.3:
            rolls = [] if trait in FORMULA_TRAITS else ["roll(3)"]
            plain = [str(self.chance.randint(-3, 6)), "players", "count(cards in the pile)", *rolls]
            return self.pick([self.measure(trait), self.measure(trait), self.pick(plain)])
        shapes = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "min({}, {})", "({} > {})", "({} or not {})"]
        shape = self.pick([*shapes, "[1, 3, -2][{}]", "({} if {} else 2)"])
        return shape.format(self.formula(trait, depth - 1), self.formula(trait, depth - 1))

    def move(self, trait, may_go_round):
        zone, to_zone = (self.pick(["hand", "hand", "meal", "meal", "trash", "pile"]) for _ in range(2))
        who, to_whom = self.one_player(trait), self.one_player(trait)
        if may_go_round and self.chance.random() < 0.2:
            who = self.pick(GROUPS)
        source, target = self.place(who, zone), self.place(to_whom, to_zone)
        is_hidden = zone == "meal" and not self.is_open
        pick = self.pick(["random", "chosen", *([] if is_hidden else ["best", "worst"])])
        amount = self.pick(["1", "1", "2", "all", f"({self.formula(trait, 0)})"])
        among = " of 3" if zone == "pile" and pick != "random" and self.chance.random() < 0.7 else ""
        cards = f"{amount} {pick} {'cards' if is_hidden else self.pick(KINDS)}{among}"
        return "nothing" if source == target else f"move {cards} from {source} to {target}"

    def action(self, trait, has_subject):
        who, zone = self.one_player(trait), self.pick(["hand", "meal"])
        others = [
            f"look at {who}'s {zone}",
            f"swap {zone}s with {who}",
            f"pass {zone}s to {self.pick(['next', 'previous'])}",
        ]
        others += ["miss 1 turn", "again", "reverse", "draw 2"]
        others += (
            ["skip", "steal 2", "drop 1", "burden 1", "peek", "spoil"] if trait in OTHERS and not has_subject else []
        )
        return self.move(trait, not has_subject) if self.chance.random() < 0.55 else self.pick(others)

    def step(self, trait):
        subject = self.pick(["", "", f"{self.pick(GROUPS)}: ", f"{self.one_player(trait)}: "])
        first, second = self.action(trait, subject), self.action(trait, subject)
        shapes = [first, first, f"{first}; {second}", f"choose: {first} | {second}"]
        return subject + self.pick([*shapes, f"if {self.formula(trait, 1)}: {first} else: {second}"])

    def steps(self, trait):
        return [self.step(trait) for _ in range(self.pick([1, 1, 2]))]

    def reaction(self):
        moment, attacks = self.pick(["before", "after"]), ["crafty_crow", "order_envy or health_inspector"]
        steps = [self.step("reaction")]
        steps += ["cancel"] if moment == "before" and self.chance.random() < 0.6 else []
        steps += ["move that card from the trash to my hand"] if moment == "after" else []
        kinds = self.pick([*attacks, "ache", "card"] if self.is_open else attacks)
        return {moment: kinds, "reaction": steps, "optional": self.pick([True, False])}

    def card(self):
        threats = self.chance.sample(["crafty_crow", "order_envy", "health_inspector"], self.pick([1, 2]))
        meal_parts = [
            {"points": self.pick([-100, -2, 0, 3, 100])},
            {"protects": threats},
            *({trait: self.formula(trait)} for trait in ("worth", "bonus")),
            *({trait: self.steps(trait)[:1]} for trait in ("when_served", "each_turn")),
        ]
        hand_parts = [
            {"worth_in_hand": self.formula("worth_in_hand", 1)},
            *({trait: self.steps(trait)[:1]} for trait in ("when_drawn", "when_discarded")),
            self.reaction(),
        ]
        parts = self.pick([self.chance.sample(meal_parts, 2), [{"effects": self.steps("effects")}], []])
        parts += self.chance.sample(hand_parts, self.pick([0, 1]) if parts else 1)
        return {"copies": self.chance.randint(0, 8)} | {key: value for part in parts for key, value in part.items()}

    def sound_card(self):
        """Chance also writes steps that could never act, which are refused."""
        while True:
            card = self.card()
            try:
                tacosim.rules("burrito", rules={"cards": {"new": card}})
                return card
            except tacosim.InputError as error:
                if "never" not in str(error):
                    raise


def new_cards(chance, is_open):
    writer = Writer(chance, is_open)
    return {f"new{number}": writer.sound_card() for number in range(chance.choice([0, 3, 6, 10]))}
