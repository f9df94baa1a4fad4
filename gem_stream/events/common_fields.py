"""The fields that come with every entity that is looked up: its name, place, life and owner."""

POSITION_FIELDS = tuple(f"CBodyComponent.m_{n}" for n in ("cellX", "cellY", "vecX", "vecY"))
NAME_FIELDS = "m_pEntity.m_nameStringTableIndex", "m_pEntity.m_nameStringableIndex"  # new, old
TEAM_FIELD, LIFE_FIELD = "m_iTeamNum", "m_lifeState"
# An entity names its player by an id, or by the handle of its owner. They are tried in this order.
OWNER_FIELDS = (
    "m_nPlayerID",
    "m_iPlayerID",
    "m_iPlayerOwnerID",
    "m_hPurchaser",
    "m_hOwnerEntity",
    "m_nPlayerOwnerID",
)
COMMON_FIELDS = *POSITION_FIELDS, *NAME_FIELDS, TEAM_FIELD, LIFE_FIELD, *OWNER_FIELDS
