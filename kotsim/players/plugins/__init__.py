"""Checking, compiling and seating plug-ins. Their authors import `kotsim.plugin`, and nothing from here."""
