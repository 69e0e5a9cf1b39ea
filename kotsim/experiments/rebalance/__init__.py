"""`rebalance`: a search for a better edition, and then a comparison of that with the study, by their cards too.

plan     its options, and what it stores
search   the steps: surveys of prices, then the seats
pricing  from a card's gains at many prices to one price
seats    from the seats' win rates to what each starts with
edition  the new edition as the user's study with new numbers, and a deck
"""
