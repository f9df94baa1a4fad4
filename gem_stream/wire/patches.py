"""Corrections for the builds of 2015 and 2016, whose send tables misdescribe some fields."""

import re

from gem_stream.wire.encodings import Declared

LAST_BUILD_WITHOUT_ENCODERS = 990
_LAST_BUILD_WITHOUT_MANA_RANGE = 954
_BUILDS_WITH_UNDECLARED_FIXED64 = range(1016, 1028)
_HUGE = 1e38

# Before encoders were sent, one serializer's rotation differs from that of the others.
PITCH_YAW_SERIALIZER = ("CBodyComponentBaseAnimatingOverlay", 3)
PITCH_YAW_FIELD = "m_angRotation"

_COORDS = {
    "dirPrimary", "localSound", "origin", "vecLocalOrigin", "vecExtraLocalOrigin",
    "m_attachmentPointBoneSpace", "m_attachmentPointRagdollSpace", "m_flElasticity", "m_location",
    "m_poolOrigin", "m_ragPos", "m_vecEndPos", "m_vecEyeExitEndpoint", "m_vecGunCrosshair",
    "m_vecLadderDir", "m_vecPlayerMountPositionBottom", "m_vecPlayerMountPositionTop",
    "m_viewtarget", "m_WorldMaxs", "m_WorldMins",
}  # fmt: skip
_FIXED64 = {
    "m_bItemWhiteList", "m_bWorldTreeState", "m_iPlayerIDsInControl", "m_iPlayerSteamID",
    "m_ulTeamLogo", "m_ulTeamBaseLogo", "m_ulTeamBannerLogo",
}  # fmt: skip


def game_build(game_dir: str) -> int | None:
    """The N of `dota_vN`. A local game has none, and gets no patch."""
    found = re.search(r"dota_v(\d{1,9})", game_dir)
    return int(found[1]) if found else None


def patch(field: Declared, build: int | None) -> Declared:
    if build is None:
        return field
    is_mana = field.name in ("m_flMana", "m_flMaxMana")
    if build <= _LAST_BUILD_WITHOUT_MANA_RANGE and is_mana and field.high > _HUGE:
        return field._replace(low=0.0, high=8192.0)
    if build <= LAST_BUILD_WITHOUT_ENCODERS and field.name in _COORDS:
        return field._replace(encoder="coord")
    if build <= LAST_BUILD_WITHOUT_ENCODERS and field.name == "m_vecLadderNormal":
        return field._replace(encoder="normal")
    if build in _BUILDS_WITH_UNDECLARED_FIXED64 and field.name in _FIXED64:
        return field._replace(encoder="fixed64")
    return field
