"""Reading `--vary` and `[variants.NAME]`."""

import re

import made_up
import pytest

from kotsim.errors import BadInput
from kotsim.experiments.compare.plan import COMPARE
from kotsim.experiments.run.plan import RUN


def test_each_value_is_a_variant_and_lists_go_in_brackets():
    vary = ["rules.start_energy=1, [0,2]", "rules.faces=[1,smash]", "strategies=careful,[random,careful]"]
    study = made_up.comparison(None, sets=["rules.rolls=5"], vary=[*vary, "cards.energize.amount=4,4"])
    assert COMPARE.model.model_validate_json(study.model_dump_json()) == study
    everyone, second, die, one, two, _ = map(study.varied, study.variants)
    assert (everyone.rules.start_energy, second.rules.start_energy) == ((1,) * 6, (0, 2, 0, 0, 0, 0))
    assert [face.name for face in die.rules.faces] == ["ONE", "SMASH"]
    assert [[each.name for each in varied.strategies] for varied in (one, two)] == [["careful"], ["random", "careful"]]
    assert die.rules.rolls == two.rules.rolls == 5
    assert study.variants[1].name == "rules.start_energy=[0,2]"
    assert [each.setting for each in study.variants] == [1, None, None, None, None, 4]


def test_variants_count_in_a_comparisons_identity_only_and_their_prose_never(tmp_path):
    def identity(text, command):
        (tmp_path / "s.toml").write_text(text)
        if command == "compare":
            return COMPARE.identity(made_up.comparison(str(tmp_path / "s.toml")))
        return RUN.identity(made_up.study_for(RUN, str(tmp_path / "s.toml")))

    text = "[variants.a]\ncards.tank.cost = 2\n"
    assert identity(text, "run") == identity("", "run")
    assert identity(text, "compare") == identity(text + 'description = "x"\ncards.tank.name = "T"', "compare")
    assert identity(text, "compare") != identity(text.replace("2", "3"), "compare")


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ([], "nothing to compare"),
        (["rules.rolls"], "must be KEY=V1,V2"),
        (["rules.rolls=3,"], "must be KEY=V1,V2"),
        (["rules.rolls=3,99"], "--vary rules.rolls: must be a whole number"),
        (["rolls=4"], 'Did you mean "rules.rolls"'),
        (["rule.rolls=4"], 'Did you mean "rules"'),
        (["games=1,2"], "Set it with --games"),
        (["seed=1,2"], "Set it with --seed"),
        (["players=2,4"], "cannot be paired"),
        (["branchings=2"], "changes no game"),
        (["rules.faces=1,2,heart"], "goes in brackets"),
        (["cards.extra_hed.cost=1"], 'Did you mean "extra_head"'),
        (["deck=none"], 'With the variant "deck=none": --set cards.tank'),
        (["strategies=[random,random,random,random,random]"], "seats at most 4"),
        (["rules.turn_limit=" + ",".join(map(str, range(1, 102)))], "at most 100 variants"),
    ],
)
def test_a_bad_variant_is_refused(vary, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        COMPARE.arms(made_up.comparison(None, sets=["cards.tank.cost=3"], vary=vary))


@pytest.mark.parametrize(("in_file", "blamed"), [(101, "many.toml: variants"), (100, "--vary")])
def test_too_many_variants_are_blamed_on_what_passed_the_limit(tmp_path, in_file, blamed):
    (tmp_path / "many.toml").write_text("".join(f"variants.v{n}.cards.tank.cost = {n}\n" for n in range(in_file)))
    with pytest.raises(BadInput, match=f"{blamed}: a comparison can have at most 100 variants, and this has 101"):
        made_up.comparison(str(tmp_path / "many.toml"), vary=["rules.rolls=4"])
