"""The one switch that spares the printed game the cost of all other cards.

A table *uses the extended rules* if it has an effect that is not basic, or a card that is not in its deck. Only then
does the engine keep tallies, fire the further triggers and test standing conditions at each step.

The turn and each decision of a bot are compiled twice from one source. Their *base build* plays all other tables. In
it `extended_build()` is false, so LLVM drops all that the functions here guard, and events and scripted dice too.
The *extended build* plays any table alike. Code that has no table at hand asks `extended_build()` itself.
"""

from kotsim.engine.state import Effect, Table
from kotsim.native.jit import inline_kernel
from kotsim.native.machine import extended_build


@inline_kernel
def uses_extended_rules(table: Table) -> bool:
    return extended_build() and table.uses_extended_rules


@inline_kernel
def is_extended(effect: Effect) -> bool:
    """Say whether this effect is one of those that make a table use the extended rules."""
    return extended_build() and not effect.is_basic
