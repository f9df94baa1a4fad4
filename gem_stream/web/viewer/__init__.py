"""Serves a match to a browser: the viewer, the overlays, and the states that they show.

The server knows no reducer: it runs the set "watch", and shows their views' moments and scenes.
`reader` folds the source on a thread, in the tail's loop, and publishes a recording that never
changes. `scene` gathers the views' shapes, and `state` alone computes a state.

The page asks for each moment, and keeps no history. It holds no stream open, as a browser has only
six connections to a server: it asks /next.json, which answers at a change or within 0.1 s.

The scripts in static/ are ES modules with JSDoc types and no build step. In this folder,
`tsc -p jsconfig.json` checks their types, and `biome check` lints them.
"""
