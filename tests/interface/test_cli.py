"""The commands: their output, their messages and their exit status."""

import csv
import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import tacosim
from tacosim.cli.main import cli as commands
from tacosim.runs.plan import game_count

MAIN_TABLES = {
    "run burrito greedy random": "strategy seats games wins win_rate low high",
    "value burrito greedy --players 3": "card effect low high",
    "value tacocat greedy": "card effect low high round_effect",
    "compare burrito classic secret": "variant metric value low high delta delta_low delta_high significant",
    "sweep tacocat tiles=true,false": "tiles metric value low high",
    "tournament tacocat --set board=[5,6,5]": "strategy rating low high",
    "tournament burrito greedy bully --against random --players 3": "strategy win_rate delta",
    "explain tacocat random --tips 1": "tip gain low high win_rate",
    "tune greedy --game tacocat --generations 1": "strategy win_rate delta",
}
MISTAKES = {
    "run burito": "Did you mean 'burrito'",
    "run burrito gredy": "Did you mean 'greedy'",
    "run burrito greedy:spit=1": "Did you mean 'spite'",
    "run burrito greedy:patience=1.5": "whole number",
    "run burrito greedy:spite=99": "from 0 to 3",
    "run burrito missing.py": "Cannot read",
    "run tacocat hoarder": "hoarder is a strategy for burrito",
    "run burrito --variant secrit": "Did you mean 'secret'",
    "run burrito --variant secret+super-secret": "set meals differently",
    "run burrito --set deck.hot_sauce_bos=1": "Did you mean 'deck.hot_sauce_boss'",
    "run burrito --set meals": "key=value",
    "run burrito --set deck.food1=190": "limit is 200",
    "run burrito --set hand_size=14 --players 4": "must leave a draw pile",
    "run burrito --set no_bueno_blocks=non-food --variant secret": "needs meals",
    "run burrito --players 9": "2 to 8 players",
    "run burrito random random random --players 2": "do not fit",
    "run tacocat --players 3": "takes 2 players",
    "run tacocat --set board=[4,4]": "odd number",
    "run tacocat --set board=[12]": "Add cards",
    "run burrito --games 0": "whole number",
    "run burrito --games 1.000": "whole number",
    "run burrito --games 2e12": "the limit is 10",
    "run burrito --workers 1025": "1 to 1024",
    "run burrito --seed -1": "seed cannot be",
    "run burrito --precision 5": "half-width",
    "run burrito --plot x.gif": ".png",
    "value burrito --card boss": "hot_sauce_boss",
    "value burrito --set deck.hot_sauce_boss=0": "no hot_sauce_boss to deal",
    "compare burrito classic": "two or more",
    "sweep burrito deck.food1=1..40 deck.food2=1..40": "limit is 1,000",
    "sweep burrito hand_size=1..999999999999": "limit is 1,000",
    "tournament burrito greedy greedy": "different entrants",
    "tune random --game burrito": "nothing to tune",
    "replay burrito --seat 7": "seat cannot be",
    "load nowhere": "no stored result",
}


@pytest.mark.parametrize(("command", "columns"), MAIN_TABLES.items())
@pytest.mark.slow
def test_csv_and_json_are_alone_on_standard_output_and_the_printed_command_repeats_them(cli, command, columns):
    words = [*command.split(), "--games", 200, "--seed", 1, "--out", "kept"]
    status, as_json, messages = cli(*words, "--format", "json", "--plot", "plot.svg")
    rows = json.loads(as_json)
    assert status == 0 and set(columns.split()) <= rows[0].keys() and "seed 1" in messages
    assert Path("plot.svg").read_text().startswith("<?xml")
    as_csv = list(csv.DictReader(io.StringIO(cli("load", "kept", "--format", "csv")[1])))
    assert [float(row["low"]) for row in as_csv] == [row["low"] for row in rows]
    result = tacosim.load("kept")
    shown = " ".join(cli("load", "kept", "--verbose")[1].split())
    assert all(" ".join(sentence.split()) in shown for sentence in result.findings)
    assert cli(*shlex.split(result.command)[1:], "--format", "json")[1] == as_json


@pytest.mark.parametrize(("command", "message"), MISTAKES.items())
def test_a_mistake_gets_one_message_and_status_2(cli, command, message):
    status, output, messages = cli(*command.split())
    assert (status, output, messages.count("Error:")) == (2, "", 1) and message in messages


@pytest.mark.parametrize("typed", ["1m", "1M", "1000k", "1e6", "1_000_000", "1,000,000", "0.001b", 1e6, 10**6])
def test_game_counts(typed):
    assert game_count(typed) == 10**6


def test_a_drawn_seed_is_printed_and_repeats_the_run(cli):
    command = ("run", "burrito", "random", "greedy", "--games", 500, "--format", "csv")
    _, table, messages = cli(*command)
    assert cli(*command, "--seed", re.search(r"seed (\d+)", messages)[1])[1] == table


def test_a_lone_strategy_fills_the_largest_printed_table_and_the_last_fills_any():
    assert list(tacosim.run("burrito", "random", games=4).table.seats) == [4]
    assert list(tacosim.run("burrito", "greedy", strategy="random", players=8, games=4).table.seats) == [1, 7]


def test_a_failure_has_status_1_and_still_shows_the_result(cli):
    status, output, message = cli("run", "burrito", "random", "--games", 9, "--plot", "x" * 300 + ".png")
    assert status == 1 and "Win rate" in output and "Cannot write the plot" in message


def test_help_lists_every_command_and_cuts_no_summary_short(cli):
    listing = cli("--help")[1].partition("Options:")[2]
    assert "..." not in listing and all(f"\n  {name} " in listing for name in commands.commands)


@pytest.mark.parametrize("name", commands.commands)
def test_help_gives_an_example(cli, name):
    assert f"  tacosim {name} " in cli(name, "--help")[1].partition("Example")[2]


def test_list_and_version(cli):
    assert {"burrito", "tacocat", "no-show", "must-defend", "search", "hoarder"} <= set(cli("list")[1].split())
    assert tacosim.__version__ in cli("--version")[1]


@pytest.mark.parametrize(
    ("command", "unused"), [("--help", "numba numpy"), ("run burrito random --games 9", "pandas matplotlib pyarrow")]
)
@pytest.mark.slow
def test_slow_imports_wait_until_they_are_needed(command, unused):
    code = f"import sys; from tacosim.cli.main import run_command; run_command({command.split()}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "click" in loaded and not set(unused.split()) & set(loaded)
