"""The skill ladder: how much a better player gains. Only `kotsim run` plays one."""
