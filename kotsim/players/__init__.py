"""Those who play: the heuristic bot, `expert`, `perfect`, the yardsticks and plug-ins, and seating them."""
