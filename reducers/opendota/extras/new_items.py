"""Neutral items, their tokens and cosmetics, as their entities appear."""

from fnmatch import fnmatchcase

import gem_stream as gs

from ...constants import OWNERS

_PREFIX, _WEARABLE = "CDOTA_Item_", "CDOTAWearableItem"
_TEAM, _ACTIVE, _PASSIVE = "m_nNeutralDropTeam", "m_bIsNeutralActiveDrop", "m_bIsNeutralPassiveDrop"
_ACCOUNT, _DEFINITION = "m_iAccountID", "m_iItemDefinitionIndex"


class NewItems(gs.Reducer):
    """Each neutral item, enhancement or token that a player got, and each cosmetic that is worn."""

    selection = gs.Selection(
        (f"{_PREFIX}*", _WEARABLE),
        (_TEAM, _ACTIVE, _PASSIVE, f"*{_ACCOUNT}", f"*{_DEFINITION}"),
        must_match=False,
        positions=False,
        looks_up=(gs.PLAYERS, OWNERS),
    )
    tables = {
        "neutrals": gs.Rows(
            {"before_s": gs.GameTime, "slot": gs.Slot, "kind": str, "name": str},
            needs=gs.Selection(f"{_PREFIX}*", must_match=False),
        ),
        "worn": gs.Rows(
            {"definition": int, "account_id": int},
            "definition",
            needs=gs.Selection(_WEARABLE, must_match=False),
        ),
    }

    def on_create(self, state: gs.State, item: gs.Entity, game: gs.Game) -> None:
        if item.class_name == _WEARABLE:
            if (account_id := item.get(_ACCOUNT)) and (definition := item.get(_DEFINITION)):
                state.worn.add(definition=definition, account_id=account_id)
        elif item.is_spawn and (kind := _kind(item)) and (owner := item.owner):
            name = item.class_name.removeprefix(_PREFIX)
            state.neutrals.add(before_s=game.before, slot=owner, kind=kind, name=name)


def _kind(item: gs.Entity) -> str | None:
    if fnmatchcase(item.class_name, f"{_PREFIX}Tier*Token"):
        return "token"
    if not item.get(_TEAM):  # an illusion's copy has no team either
        return None
    return "item" if item.get(_ACTIVE) else "enhancement" if item.get(_PASSIVE) else None
