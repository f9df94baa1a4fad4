"""Game State Integration: the state that the game's own client posts, as a stream and back.

`inbox` receives the posts, `posts` reads each, and `translator` makes a batch of it, with `clock`,
`entities` and `happenings`. `bodies` and `rehearsal` go the other way, for `serve --gsi`.

No real spectator's sequence of posts has been tried. Kills, wards, events and the match's end are
read as single posts of spectators and sequences from players' own clients suggest.
"""
