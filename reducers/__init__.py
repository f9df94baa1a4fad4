"""The built-in reducers, their results, and the rules that they apply."""

from ._books import LedgerRow
from .draft import Draft, DraftEvent, DraftResult
from .gap_summary import GapSummary, summarize_gaps
from .lane_rules import Lane, OpenDotaLane, Role, classify_lane, lane_for_cell, opendota_lane
from .lanes import LaneRole, Lanes, LanesResult
from .laning import Laning, LaningResult
from .laning_rows import HeroLane, LaneEvent, LaneReading
from .ledger import LaneEfficiency, Ledger, LedgerResult, lane_efficiency_pct
from .positions import Positions, PositionsResult

__all__ = [
    "Draft",
    "DraftEvent",
    "DraftResult",
    "GapSummary",
    "HeroLane",
    "Lane",
    "LaneEfficiency",
    "LaneEvent",
    "LaneReading",
    "LaneRole",
    "Lanes",
    "LanesResult",
    "Laning",
    "LaningResult",
    "Ledger",
    "LedgerResult",
    "LedgerRow",
    "OpenDotaLane",
    "Positions",
    "PositionsResult",
    "Role",
    "classify_lane",
    "lane_efficiency_pct",
    "lane_for_cell",
    "opendota_lane",
    "summarize_gaps",
]
