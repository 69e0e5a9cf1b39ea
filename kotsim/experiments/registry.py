"""The commands that store a run. `analysis/registry.py` and `report/registry.py` have a row for each."""

from kotsim.experiments.cards.plan import CARDS
from kotsim.experiments.compare.plan import COMPARE
from kotsim.experiments.ladder.plan import LADDER
from kotsim.experiments.run.plan import RUN
from kotsim.experiments.tournament.plan import TOURNAMENT

EXPERIMENTS = {each.command: each for each in (RUN, CARDS, COMPARE, TOURNAMENT, LADDER)}
