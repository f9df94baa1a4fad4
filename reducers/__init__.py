"""The built-in reducers, their results, and the rules that they apply."""

from .abilities.reducer import Abilities
from .activity.reducer import Activity
from .camps.reducer import Camps
from .chat.reducer import Chat
from .damage.reducer import Damage
from .draft.reducer import Draft, DraftEvent, DraftResult
from .fights.reducer import Fights
from .income.reducer import Income
from .inventory.reducer import Inventory
from .items.reducer import Items
from .kills.reducer import Kills
from .lanes.reducer import LaneRole, Lanes, LanesResult
from .lanes.rules import (
    Lane,
    OpenDotaLane,
    Role,
    area_at,
    classify_lane,
    lane_for_cell,
    opendota_lane,
)
from .laning.gap_summary import GapSummary, summarize_gaps
from .laning.reducer import Laning, LaningResult
from .laning.rows import HeroLane, LaneEvent, LaneReading
from .ledger.reducer import LaneEfficiency, Ledger, LedgerResult, lane_efficiency_pct
from .ledger.rows import LedgerRow
from .objectives.reducer import Objectives
from .opendota.reducer import OpenDota, OpenDotaResult
from .positions.reducer import Positions, PositionsResult
from .runes.reducer import Runes
from .scoreboard.reducer import Scoreboard
from .smokes.reducer import Smokes
from .verify.reducer import Verify
from .vision.reducer import Vision
from .wards.reducer import Wards

__all__ = [
    "Abilities",
    "Activity",
    "Camps",
    "Chat",
    "Damage",
    "Draft",
    "DraftEvent",
    "DraftResult",
    "Fights",
    "GapSummary",
    "HeroLane",
    "Income",
    "Inventory",
    "Items",
    "Kills",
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
    "Objectives",
    "OpenDota",
    "OpenDotaLane",
    "OpenDotaResult",
    "Positions",
    "PositionsResult",
    "Role",
    "Runes",
    "Scoreboard",
    "Smokes",
    "Verify",
    "Vision",
    "Wards",
    "area_at",
    "classify_lane",
    "lane_efficiency_pct",
    "lane_for_cell",
    "opendota_lane",
    "summarize_gaps",
]
