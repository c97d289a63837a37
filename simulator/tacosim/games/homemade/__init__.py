"""A user's own game: one engine that plays any file written with `tacosim.kit`.

A turn is an ordinary function. To go on after a decision, the engine puts the table back as it was when the turn began,
and runs the function again with the answers so far. An `ask` that has no answer yet interrupts it.
"""
