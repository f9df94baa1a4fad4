"""Neutral items, their tokens and cosmetics, as their entities appear."""

from fnmatch import fnmatchcase

import msgspec

import gem_stream as gs

_PREFIX, _WEARABLE = "CDOTA_Item_", "CDOTAWearableItem"
_TEAM, _ACTIVE, _PASSIVE = "m_nNeutralDropTeam", "m_bIsNeutralActiveDrop", "m_bIsNeutralPassiveDrop"
_ACCOUNT, _DEFINITION = "m_iAccountID", "m_iItemDefinitionIndex"
_NEUTRALS = {"before_s": gs.GameTime, "slot": int, "kind": str, "name": str}


class NewItemsState(msgspec.Struct):
    neutrals: gs.Rows
    cosmetics: gs.Rows


class NewItems(gs.Reducer[NewItemsState, gs.TableResult]):
    selection = gs.Selection(
        (f"{_PREFIX}*", _WEARABLE),
        (_TEAM, _ACTIVE, _PASSIVE, f"*{_ACCOUNT}", f"*{_DEFINITION}"),
        must_match=False,
        looks_up=gs.OWNERS,
        is_optional=True,
    )

    def start(self) -> NewItemsState:
        cosmetics = gs.Rows({"definition": int, "account_id": int}, "definition")
        return NewItemsState(gs.Rows(_NEUTRALS), cosmetics)

    def on_create(self, state: NewItemsState, item: gs.Entity, game: gs.Game) -> None:
        if item.class_name == _WEARABLE:
            if (account_id := item.get(_ACCOUNT)) and (definition := item.get(_DEFINITION)):
                state.cosmetics.add(definition=definition, account_id=account_id)
        elif item.is_spawn and (kind := _kind(item)) and (owner := item.owner):
            name = item.class_name.removeprefix(_PREFIX)
            state.neutrals.add(before_s=game.before, slot=owner.slot, kind=kind, name=name)

    def result(self, state: NewItemsState, match: gs.Match) -> gs.TableResult:
        neutrals = gs.TableResult.of(match, gs.Selection(f"{_PREFIX}*"), neutrals=state.neutrals)
        return neutrals | gs.TableResult.of(match, gs.Selection(_WEARABLE), worn=state.cosmetics)


def _kind(item: gs.Entity) -> str | None:
    if fnmatchcase(item.class_name, f"{_PREFIX}Tier*Token"):
        return "token"
    if not item.get(_TEAM):  # an illusion's copy has no team either
        return None
    return "item" if item.get(_ACTIVE) else "enhancement" if item.get(_PASSIVE) else None
