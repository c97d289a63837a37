"""What is drawn on each card, under the rules in force."""

from tacosim.engine.narrator import ACTION, BAD, BOOST, DEFENCE, GOOD, Face
from tacosim.games.burrito.kinds import card_titles, has_trait, is_meal_key, points_of
from tacosim.games.burrito.language.english import describe
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules

BLOCKED = {"any": "any play", "non-food": "any play but food", "actions": "an action card"}
CROWS = {
    "steal": "Take a card from an opponent's meal into yours.",
    "swap": "Move a card from any meal to another. You may send one back.",
}
ENVIES = {"meal-and-hand": "Swap your meal and your hand with an opponent.", "meal": "Swap meals with an opponent."}
INSPECTORS = {"self": "Whoever draws it loses their meal.", "targeted": "Whoever draws it trashes any one meal."}


def _printed(rules: Rules) -> dict[str, tuple[str, str, str]]:
    one, *more = rules["hot_sauce_multipliers"]
    boss = f"Multiplies its meal by {one}." + (f" Two of them multiply it by {more[0]}." if more else "")
    next_turn = ", and plays next" if rules["fight_winner_plays_next"] else ""
    return {
        "hot_sauce_boss": (boss, f"×{one}", BOOST),
        "trash_panda": ("Take a card from the trash.", "↺", ACTION),
        "crafty_crow": (CROWS[rules["crow"]], "↶", ACTION),
        "order_envy": (ENVIES[rules["order_envy"]], "⇄", ACTION),
        "food_fight": (f"All flip a card. The best food takes one{next_turn}.", "✸", ACTION),
        "no_bueno": (f"Block {BLOCKED[rules['no_bueno_blocks']]}, on any turn.", "⊘", DEFENCE),
        "health_inspector": (INSPECTORS[rules["inspector"]], "!", BAD),
    }


def _parts(rules: Rules, key: str) -> tuple[str, str, str]:
    points = points_of(rules, key)
    mark, family = f"{points:+}".replace("-", "−"), GOOD if points > 0 else BAD
    if key in new_card_names(rules):
        pointless = BOOST if is_meal_key(rules, key) else DEFENCE if has_trait(rules, key, "reaction") else ACTION
        return (describe(rules, key), mark, family) if points else (describe(rules, key), "★", pointless)
    return _printed(rules).get(key, (f"Serve it to any meal. It scores {points:+} there.", mark, family))


def faces_of(rules: Rules) -> dict[int, Face]:
    return {card: Face(title, *_parts(rules, key)) for card, (key, title) in enumerate(card_titles(rules).items())}
