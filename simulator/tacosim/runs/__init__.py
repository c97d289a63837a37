"""From a user's request to played and stored games. Each folder imports only those before it here:

plans, seats, checks, backends.
"""
