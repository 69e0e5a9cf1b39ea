"""The commands that store a run. `analysis/registry.py` and `report/registry.py` have a row for each."""

from kotsim.experiments.cards import CARDS
from kotsim.experiments.compare import COMPARE
from kotsim.experiments.full import RUN
from kotsim.experiments.ladder import LADDER
from kotsim.experiments.tournament import TOURNAMENT

EXPERIMENTS = {each.command: each for each in (RUN, CARDS, COMPARE, TOURNAMENT, LADDER)}
