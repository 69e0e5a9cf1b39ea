import json

import pytest
from command_line import kotsim, refusal


def run(*arguments):
    return kotsim(["list", *arguments]).stdout


def rows(topic, *arguments):
    return {row["id"]: row for row in json.loads(run(topic, *arguments, "--json"))[topic]}


@pytest.mark.parametrize(
    ("topic", "some"),
    [
        ("cards", {"mimic", "tank"}),
        ("strategies", {"balanced", "random", "berserker", "careful"}),
        ("weights", {"points", "yield_health"}),
        ("rules", {"rolls", "bay_closing", "turn_limit"}),
        ("studies", {"base", "duel", "all-tables", "first-edition-entry", "flat-triples", "three-rerolls"}),
    ],
)
def test_each_topic_is_a_table_or_flat_rows(topic, some):
    listed, table = rows(topic), run(topic)
    assert some <= listed.keys()
    assert all(name in table for name in listed)
    assert not any(isinstance(value, list | dict) for row in listed.values() for value in row.values())


def test_cards_have_cost_and_copies():
    assert sum(row["cost"] * row["copies"] for row in rows("cards").values()) == 292


def test_cards_show_a_studys_edits(write):
    path = str(write('[cards.tank]\ncost = 9\nname = "[bold]Panzer"'))
    cards = rows("cards", path, "--set", "cards.wings.copies=0")
    assert (cards["tank"]["cost"], cards["wings"]["copies"]) == (9, 0)
    assert "[bold]Panzer" in run("cards", path)


def test_only_cards_take_a_study():
    assert "takes no study" in refusal("list", "rules", "duel")
