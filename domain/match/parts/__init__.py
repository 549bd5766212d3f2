"""The parts of a game's `Rules`, one for each job. The others build on `play`, and never on each other.

A member that is added after a release needs a default, since games written against that release do not have it.
"""
