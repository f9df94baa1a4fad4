"""The built-in reducers, their results, and the rules that they apply."""

from .abilities.reducer import Abilities, AbilitiesResult
from .damage.reducer import Damage, DamageResult
from .draft.reducer import Draft, DraftEvent, DraftResult
from .income.reducer import Income, IncomeResult
from .inventory.reducer import Inventory, InventoryResult
from .items.reducer import Items, ItemsResult
from .kills.reducer import Kills, KillsResult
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
from .positions.reducer import Positions, PositionsResult
from .scoreboard.reducer import Scoreboard, ScoreboardResult

__all__ = [
    "Abilities",
    "AbilitiesResult",
    "Damage",
    "DamageResult",
    "Draft",
    "DraftEvent",
    "DraftResult",
    "GapSummary",
    "HeroLane",
    "Income",
    "IncomeResult",
    "Inventory",
    "InventoryResult",
    "Items",
    "ItemsResult",
    "Kills",
    "KillsResult",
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
    "Scoreboard",
    "ScoreboardResult",
    "area_at",
    "classify_lane",
    "lane_efficiency_pct",
    "lane_for_cell",
    "opendota_lane",
    "summarize_gaps",
]
