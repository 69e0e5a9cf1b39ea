"""`expert`: a learned value of positions, and a look-ahead that makes every decision by it. See docs/expert.md.

state       its records
cards       from a card's effects to the network's inputs
network     from a position to each monster's chance
prediction  what a turn, or a choice in it, would make of a position
outcomes    the final hands, sorted by what they bring
hands       the chance after each final hand
sweeps      from those to the chance of every keep, for several games at once
rolling     a turn's plan, and the choices about dice
shopping    buying, sweeping and selling, and what a card is usually worth
decisions   the other choices, and the entries that the engine calls
power_up    the choices about evolutions
luck        how much each throw helped
setup       plain Python that fills the records
"""
