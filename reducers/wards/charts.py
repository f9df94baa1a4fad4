"""Where a side put its wards."""

from gem_stream.drawing import SIDES, Chart, HasTables, rows_of, styled

from ..chart_helpers import chart_of_wards
from ..view_helpers import side_index


@styled
def ward_map(*results: HasTables, side: str = "radiant") -> Chart:
    """A side's observers and sentries, hollow where they were killed. Needs `Wards`."""
    team = SIDES[side_index(side)]
    wards = rows_of(results, "Wards", "wards", side=side)
    return chart_of_wards(f"{team.label}'s wards", wards, team, *results)
