"""Rules as people really type and save them."""

import tomllib
from pathlib import Path

import pytest

import tacosim
from support import VARIANTS
from tacosim.files import read_text

CLEAN = """variant = "secret"
hand_size = 6
show_hand_sizes = false
hot_sauce_multipliers = [2, 3]
order_envy = "meal"

[deck]
hot_sauce_boss = 3
ache1 = 4
"""
RETYPED = [
    ("hand_size", "Hand Size"),
    ("hand_size", "HAND-SIZE"),
    ("= 6", '= "6"'),
    ("= 6", "= 06"),
    ("= 6", "= 6.0  # six"),
    ("= 6", "=\u00a06"),
    ("false", "no"),
    ("false", "False"),
    ("false", '"No"'),
    ("[2, 3]", '["2",\n "3",]'),
    ('"meal"', "'MEAL'"),
    ("[deck]", "[ Deck ]"),
    ("hot_sauce_boss =", "Hot Sauce Boss ="),
    ("ache1", '"Tummy Ache -1"'),
    ('variant = "secret"', 'meals = "Secret"\ngame = "Taco vs. Burrito"'),
    (CLEAN, f"```toml\n{CLEAN}```\n"),
    ("\n", "\r\n"),
    ("\n", "\r"),
]
MISTYPED = [
    ("hand_size = 6", "hand_size: 6", "ours.toml, line 2.*hand_size = 6"),
    ('"meal"', "“meal”", 'ours.toml, line 5: curly.*order_envy = "meal"'),
    ('"meal"', "meal", 'ours.toml, line 5: a word needs quotes.*"meal"'),
    ("= 6", "= 6\nhand_size = 7", "ours.toml, line 3: hand_size is set twice"),
    ("= 6", "= 6\nHand-Size = 7", "hand_size is set twice in ours.toml"),
    ("hand_size", "handsizes", "in ours.toml, line 2. Did you mean 'hand_size'"),
    ("= 6", "= 6.5", "hand_size cannot be 6.5 in ours.toml, line 2. Write a whole number"),
    ("= 6", "= true", "hand_size cannot be true"),
    ("= 6", "= 1,000", "line 2.*ambiguous"),
    ("= 6", '= "1.000"', "hand_size cannot be"),
    ("= 6", "= 1.000", "line 2.*ambiguous"),
    ("[2, 3]", "[2, 1001]", "from 1 to 1000"),
    ("ache1 = 4", "crow = 'swap'", "Move crow above"),
    ("= 6", "= " + "[" * 21 + "]" * 21, "nests deeper"),
    ("= 6", "= 6 #" + "x" * 10**6, "limit of 1 MB"),
    ('variant = "secret"', 'game = "tacocat"', "are for 'tacocat'"),
]


def rules_of(content):
    Path("ours.toml").write_bytes(content)
    return tomllib.loads(tacosim.rules("burrito", rules="ours.toml"))


def test_a_clean_file_gives_its_values():
    rules = rules_of(CLEAN.encode())
    assert [rules[key] for key in ("meals", "hand_size", "show_hand_sizes", "order_envy")] == [
        "secret",
        6,
        False,
        "meal",
    ]
    assert (rules["deck"]["hot_sauce_boss"], rules["deck"]["ache1"], rules["deck"]["ache2"]) == (3, 4, 3)


@pytest.mark.parametrize(("clean", "typed"), RETYPED)
def test_a_retyped_file_gives_the_same_rules(clean, typed):
    assert rules_of(CLEAN.replace(clean, typed).encode()) == rules_of(CLEAN.encode())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_usual_encoding_gives_the_same_rules(encoding):
    assert rules_of(f"# règles\n{CLEAN}".encode(encoding)) == rules_of(CLEAN.encode())


@pytest.mark.parametrize(("clean", "typed", "message"), MISTYPED, ids=range(len(MISTYPED)))
def test_a_mistake_names_the_place_and_the_fix(clean, typed, message):
    with pytest.raises(tacosim.InputError, match=message):
        rules_of(CLEAN.replace(clean, typed).encode())


def test_an_empty_file_gets_a_warning():
    with pytest.warns(tacosim.TacosimWarning, match="ours.toml holds no settings"):
        assert rules_of(b"")["hand_size"] == 5


@pytest.mark.parametrize(("game", "variant"), VARIANTS)
def test_printed_rules_read_back(cli, write, game, variant):
    _, printed, _ = cli("rules", game, "--variant", variant)
    assert cli("rules", game, "--rules", write("ours.toml", printed)) == (0, printed, "")


def test_variant_then_file_then_set(cli, write):
    write("ours.toml", 'meals = "open"\nhand_size = 4\n')
    _, printed, _ = cli("rules", "burrito", "--set", "hand_size=3", "--rules", "ours.toml", "--variant", "no-show")
    assert [tomllib.loads(printed)[key] for key in ("meals", "hand_size", "show_hand_sizes")] == ["open", 3, False]


def test_each_arm_of_a_comparison_applies_on_top_of_the_base(write):
    arms = [
        "classic",
        "secret+craftiest-crow",
        "classic:deck.hot_sauce_boss=1,head_start=[1,2]",
        write("o.toml", CLEAN),
    ]
    result = tacosim.compare("burrito", arms, rules={"hand_size": 4}, strategy="random", skill=False, games=5)
    rules = [arm.rules for arm in result._origin.plan.arms]
    assert list(result.table.variant.unique()) == arms
    assert [each["hand_size"] for each in rules] == [4, 4, 4, 6]
    assert (rules[1]["crow"], rules[2]["head_start"]) == ("swap", [1, 2])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_few_odd_accents_among_much_english_are_read_as_saved(encoding):
    text = tacosim.advise("burrito").replace('name = "Ana"', 'name = "Naë Fötö-Siçmögé"')
    Path("table.toml").write_bytes(text.encode(encoding))
    assert read_text(Path("table.toml")) == text


@pytest.mark.parametrize(("encoding", "title"), [("cp1252", "Café"), ("cp1251", "Соус"), ("shift_jis", "タコス")])
def test_other_encodings_are_ambiguous_so_the_line_is_named(encoding, title):
    with pytest.raises(tacosim.InputError, match=r"line 4: .* Save it as UTF-8"):
        rules_of(f'[cards.new]\ncopies = 2\npoints = 1\ntitle = "{title}"\n'.encode(encoding))
