import pytest

from gem_stream.errors import UsageError
from gem_stream.game_time import format_time, parse_time


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("6:00", 360),
        ("360", 360),
        ("-1:30", -90),
        ("-0:30", -30),
        ("1:02:03", 3723),
        (7, 7),
        ("75:00", 4500),
        ("0:01.5", 1.5),
        ("-0.5", -0.5),
    ],
)
def test_times_are_read(written, seconds):
    assert parse_time(written) == seconds


@pytest.mark.parametrize(
    "written", ["", "6:0", "6:60", "6m", "nan", "1e9", ":30", float("nan"), []]
)
def test_anything_else_is_refused(written):
    with pytest.raises(UsageError, match="6:00, 360 or -1:30"):
        parse_time(written)


@pytest.mark.parametrize(
    ("seconds", "written"),
    [(360, "6:00"), (359.9999, "6:00"), (359.6, "5:59"), (-90, "-1:30"), (-0.2, "0:00")],
)
def test_times_are_written_as_the_clock_shows_them(seconds, written):
    assert format_time(seconds) == written
