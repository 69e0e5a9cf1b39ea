"""`python -m kotsim.precompile` fills the cache, so that tests that run side by side do not each wait to compile."""

from kotsim.experiments.cards.branching import branch_trunk
from kotsim.experiments.combos.giving import give_hands
from kotsim.experiments.crib.choosing import try_choices
from kotsim.runner.match import compile_engine, compile_entries
from kotsim.runner.plan import run_arms
from kotsim.runner.walk import walk_batch
from kotsim.study.load import load_study
from kotsim.tools.advise.playouts import PLAYOUT_ENTRIES
from kotsim.tools.replay.turns import note_turns
from kotsim.tools.scenario.player import ENTRIES

if __name__ == "__main__":
    study = load_study(None, strategies="balanced,random,berserker,careful,expert", players="5")
    intricate = study.model_copy(update={"cards": load_study(None, sets=["deck=gallery"]).cards})
    expanded = load_study(None, strategies="balanced,random,expert", players="3", sets=["roster=all"])
    compile_engine(
        [*run_arms(study), *run_arms(intricate), *run_arms(expanded)], lambda: print("Compiling the engine.")
    )
    visitors = walk_batch, branch_trunk, give_hands, try_choices, note_turns
    compile_entries([*visitors, *ENTRIES, *PLAYOUT_ENTRIES], lambda: None)
