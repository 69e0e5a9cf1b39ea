"""What a card is worth, judged from its effects alone, in plain Python. The heuristic bot and `expert` share this.

    odds   how often triggers happen and conditions hold
    worth  what effects bring
    units  the two numbers that compiled code needs too

These are estimates for the printed rules, and no rule depends on them. To change one is to change how the bots buy,
which raises their versions.
"""
