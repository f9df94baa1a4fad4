"""Plays a replay as a live broadcast.

A fragment goes out for each 3 s of play, and all stay on offer in a temporary file. A client can
join at the start and at each of the replay's full packets, which come once a minute.
"""
