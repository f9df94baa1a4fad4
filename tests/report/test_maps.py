"""What lies under the marks of a chart's map."""

import numpy as np
import pytest
from gem_stream.reducers import area_at
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.drawing import draw_map, new_map
from tests.simulated import simulated

NOTE = "Map of patch 7.41"


def colours_at(plot, *points):
    canvas = FigureCanvasAgg(plot.figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1]
    return [to_hex(pixels[int(y), int(x)] / 255) for x, y in plot.transData.transform(points)]


def test_a_lane_is_drawn_through_the_matchs_own_tower():
    rows = simulated().truth["tables"]["landmarks"]
    tower = next(row for row in rows if row["name"] == "dota_goodguys_tower2_top")
    old = tower["x"] - 400, tower["y"]
    tower["x"] += 1200
    new, moved = (tower["x"] + 400, tower["y"] - 400), gs.Map(rows)
    assert [area_at(*old), area_at(*new)] == ["top", "jungle"]
    assert [area_at(*old, moved), area_at(*new, moved)] == ["jungle", "top"]
    lane, jungle = colours_at(new_map("")[1], old, new)
    assert lane != jungle and colours_at(new_map("", moved)[1], old, new) == [jungle, lane]


def test_the_map_goes_under_a_users_heat_and_holds_the_whole_world():
    plot = Figure().subplots()
    plot.hist2d([16000], [16000], bins=1, range=[[15500, 16500]] * 2, cmap="autumn")
    draw_map(plot)
    assert colours_at(plot, (16000, 16000)) == ["#ff0000"]
    assert plot.get_xlim() == plot.get_ylim() == (16384 - 9472, 16384 + 9472)


@pytest.mark.parametrize("has_own", [True, False])
def test_the_page_says_when_a_map_is_not_the_matchs_own(tmp_path, has_own):
    names = ["wards", "kills", "fights", "lanes"] + ["landmarks"] * has_own
    options = (word for name in names for word in ("-r", name))
    assert main(["report", str(simulated().path), "-o", str(tmp_path / "a.html"), *options]) == 0
    assert (tmp_path / "a.html").read_text("utf-8").count(NOTE) == (0 if has_own else 15)


def test_a_users_picture_lies_under_the_map_with_north_up(tmp_path, monkeypatch):
    monkeypatch.setenv("GEM_STREAM_ART", str(tmp_path))
    picture = Image.new("RGB", (64, 64), "blue")
    picture.paste("red", (0, 0, 32, 32))
    picture.save(tmp_path / "map.png")
    north_west, south_east = colours_at(new_map("")[1], (8000, 25000), (25000, 9000))
    assert north_west.startswith("#ff") and south_east.endswith("ff") and north_west != south_east
    (tmp_path / "map.png").write_text("not a picture")
    with pytest.raises(gs.UsageError, match=r"map\.png cannot be read"):
        new_map("")
