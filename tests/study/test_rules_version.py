"""A study's rules version rises only if its games can copy or take a card that has requirements."""

import made_up
import pytest

from kotsim.study.load import load_study
from kotsim.study.rules_version import rules_version


def den(kind, copies=1):
    return f'cards.den={{cost=1,kind="{kind}",copies={copies},effects=[{{do="requires",when="not in_tokyo"}}]}}'


THIEF = 'rules.everybody=[{on="turn_end",do="steal_card",target="others"}]'


@pytest.mark.parametrize(
    ("study", "sets", "version"),
    [
        ("base", [], 1),
        ("power-up", [], 1),
        ("base", ["deck=base,gallery"], 2),
        ("base", ["deck=base,gallery", "cards.hibernation.copies=0"], 1),
        ("base", [den("keep")], 2),
        ("base", [den("keep"), "cards.mimic.copies=0"], 1),
        ("base", [den("keep"), "cards.mimic.copies=0", THIEF], 2),
        ("base", [den("keep", copies=0), "rules.draft=den"], 2),
        ("base", [den("discard")], 1),
        ("power-up", [den("discard")], 2),
    ],
)
def test_the_version_follows_from_the_words_in_the_game(study, sets, version):
    assert rules_version(load_study(study, sets=sets)) == version


def test_a_variant_counts():
    study = made_up.comparison("house-rules")
    changed = study.variants[0].model_copy(update={"cards": load_study(None, sets=[den("keep")]).cards})
    assert (rules_version(study), rules_version(study.model_copy(update={"variants": (changed,)}))) == (1, 2)
