"""Gathers the shapes and moments of all views into one scene, in raw time."""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.run import Run
from gem_stream.game_map import LANE_WIDTH, Map
from gem_stream.output.moments import Moment
from gem_stream.output.scene import Curve, Line, Mark, Overlay, Span, Values
from gem_stream.output.view_set import BoundView, ViewCache, ViewSet
from gem_stream.web.viewer.clock import NO_CLOCK, Clock, Floats

Json = dict[str, Any]

SIZES = {
    "turns": (1500, 280),
    "curve": (720, 280),
    "ranking": (400, 520),
    "groups": (720, 490),
    "odds": (720, 280),
    "afford": (840, 310),
}


class Track(NamedTuple):
    raw_s: Floats
    columns: Mapping[str, Any]
    slot: int | None


class Plot(NamedTuple):
    key: str
    title: str
    raw_s: Floats
    values: Floats


class Item(NamedTuple):
    """An entry of one of the state's lists, which has it from `start_s` until `end_s`."""

    key: str
    start_s: float
    end_s: float
    json: Json


@dataclass
class Scene:
    tracks: list[Track] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)  # by their start
    overlays: list[Json] = field(default_factory=list)
    map: Json = field(default_factory=lambda: _ground(Map.of()))


Part = Track | Plot | Item | Map | Json


class SceneBuilder:
    """Builds scenes. It asks a view again only if its tables or the match's facts have changed."""

    def __init__(self) -> None:
        self._views = ViewCache[list[Part]]()

    def build(self, run: Run, analysis: Analysis, clock: Clock) -> Scene:
        if analysis.match.facts.horn_s is None:  # there is no game time yet
            analysis = run.analysis(has_raw_times=True)
        with closing(ViewSet(analysis)) as views:
            parts, _ = views.show("a scene", lambda each: self._parts(each, clock))
        scene = Scene()
        for part in parts:
            match part:
                case Track():
                    scene.tracks.append(part)
                case Plot():
                    scene.plots.append(part)
                case Item():
                    scene.items.append(part)
                case Map():
                    scene.map = _ground(part)
                case _:
                    scene.overlays.append(part)
        scene.items.sort(key=lambda item: item.start_s)
        return scene

    def _parts(self, bound: BoundView, clock: Clock) -> list[Part]:
        def make() -> list[Part]:
            moments = (each for each in bound.moments() if each.weight != "minor")
            shapes = *(bound.view.scene() or ()), *moments
            return list(_parts(shapes, bound.view.match.zero_s, clock))

        return self._views.get(bound, make)


def _parts(shapes: Any, zero_s: Any, clock: Clock) -> Iterator[Part]:
    def raw(time_s: float | None, unknown: float = NO_CLOCK) -> float:
        return unknown if time_s is None else float(time_s + zero_s)

    def elapsed(time_s: float | None) -> float:
        return round(float(clock.last_at(raw(time_s))), 3) if time_s is not None else 0.0

    def entry(key: str, time_s: float | None, json: Json) -> Item:
        when = {"time_s": clock.game_time(raw(time_s)), "elapsed_s": elapsed(time_s)}
        return Item(key, raw(time_s), math.inf, json | when)

    for shape in shapes:
        match shape:
            case Values(times_s, columns, slot):
                yield Track(np.asarray(times_s, float) + zero_s, columns, slot)
            case Curve(key, title, times_s, values):
                yield Plot(key, title, np.asarray(times_s, float) + zero_s, np.array(values, float))
            case Mark(_, _, _, x, y, start_s, end_s, slot):
                if x is not None and y is not None:
                    json = _label(shape) | {"x": float(x), "y": float(y), "slot": slot}
                    yield Item("marks", raw(start_s), raw(end_s, math.inf), json)
            case Line(_, _, _, time_s, key, icon):
                yield entry(key, time_s, _label(shape) | ({"icon": icon} if icon else {}))
            case Moment(kind=kind, group=group, known_s=float() | int() as time_s):
                names = {"kind": group or kind, "event": kind, "id": shape.id}
                yield entry("feed", time_s, _label(shape) | names)
            case Moment():
                pass  # with no time, it would show from the start, before it happened
            case Span(_, _, _, start_s, end_s):
                json = _label(shape) | {"from_s": elapsed(start_s), "to_s": elapsed(end_s)}
                yield Item("spans", raw(end_s), math.inf, json)
            case Map():
                yield shape
            case Overlay(layout=layout) if layout in SIZES:
                yield shape._asdict() | dict(zip(("width", "height"), SIZES[layout], strict=True))
            case _:
                raise TypeError(f"scene() gives the shapes of gem_stream.views, not {shape!r:.80}")


def _ground(game_map: Map) -> Json:
    """The map for the page, without clutter, and without buildings: those fall, so are marks."""
    spots = [
        {"kind": kind, "x": round(x), "y": round(y), "box": box and [*map(round, box)]}
        for kind, _, _, x, y, box in game_map.landmarks
        if kind not in ("tower", "barracks", "ancient", "shop", "watcher")
    ]
    lines = {"paths": [*game_map.lanes.values()], "path_width": LANE_WIDTH}
    return lines | {"bases": game_map.bases, "spots": spots, "note": game_map.note}


def _label(shape: Mark | Line | Span | Moment) -> Json:
    return {"kind": shape.kind, "text": str(shape.text), "side": shape.side}
