"""Confidence bounds. They read units and never rows.

`units` is what every design yields, `gaffke` and `search` are the one bound on them, and `evidence` asks for
many at once. `averages` and `areas` are that bound for other functions of the counts. `exact` and `betting`
are the two exceptions to it.
"""
