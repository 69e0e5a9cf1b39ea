"""A survey: the gains of many cards at many prices, each listed for everybody in a share of the games."""
