"""A streaming, event-sourced Dota 2 replay processor.

    import gem_stream as gs
    kills, ledger = gs.fold("match.dem", "kills", "ledger")

Each of these names has its own help:

Tables of a match: fold, analyze, Result and Table. The built-in reducers are in
    gem_stream.reducers.
Raw events: open, Stream, Selection and Batch. record stores them in a log.
Live matches: tail, atail and Update.
Many matches: batch and sql.
Reducers of your own: Reducer, Rows, Sums, Game, Sampler, Window, Composition and Run.
    gem_stream.views shows their results, and gem_stream.testing tests them.

A selection's `looks_up` takes these constants, which say what a `Game` can be asked:

PLAYERS: each player's hero, and who did what in a combat entry.
HEROES: the same, and where the heroes are. Most of a match's writes are moves, so this is several
    times slower.
OWNERS: the same as HEROES, and `entity.owner` and `orders_of`.
ITEMS: the same as HEROES, and `game.items()`.
DEATHS: the same as HEROES, and `game.deaths()`. The hook `on_death` adds it by itself.
MODIFIERS: `entity.modifiers`. For only some of them, look up `Selection(modifiers=...)`.

The other constants are:

SLOTS: 10, the number of players. Slots 0 to 4 are Radiant's and 5 to 9 are Dire's, whichever of the
    game's rows a coach took.
RADIANT, DIRE: 2 and 3, the game's numbers for the two teams.

A game time is in seconds from the horn, which sounds at 0:00, and an argument may also be text such
as "6:00" or "-1:30". A raw time, `raw_s`, is on the game's own clock, which also runs before the
horn is known. Both stand still in a pause.

An error that gem-stream raises on purpose is a GemStreamError: a SourceError, a UsageError or a
ReducerError. A source that breaks off raises nothing. It gives all that came before, and a
ResultWarning.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, as Numba is slow to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
