"""Follows a live source.

`feed` reads it on a thread, for the tail and the viewer alike. `follow` is the tail, `storage`
keeps its log and its checkpoint, and `update` and `once` work out what is new.

An update costs what has changed. A declared table is built and compared only from its first changed
row, and a view is asked again only when its tables change. A reducer's own `result` is called at
each update, unless it has a `result_basis`.
"""
