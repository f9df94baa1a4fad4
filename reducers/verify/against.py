"""Holds our OpenDota document against one of OpenDota's own, key by key."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..opendota.keys.items import is_in_purchase_log
from .evidence import AGREES, DIFFERS, UNCHECKED, Check, Evidence, Row, count, first_few
from .known_differences import is_older, reason_for

_NAME = "opendota"
_PRIVATE = {"account_id", "party_id", "all_word_counts", "my_word_counts"}
_PRIVATE |= {"radiant_name", "dire_name"}  # a team may be named after its player
# We write these fields in only some rows of a log. Any other that we lack is a newer parser's.
_OCCASIONAL = {
    *("slot", "player_slot", "charges", "attackername", "smoke", "tracked_death", "time_dead"),
    *("xp_start", "xp_end", "item_neutral", "item_neutral_enhancement"),
}
_SLACK = {"time_dead": 1}  # OpenDota counts samples
_DOUBLE = 1e-15  # JavaScript rounds a number to this share of it, a team's logo too
_MOST_LISTED, _LONGEST_VALUE = 60, 60

Path = tuple[str | int, ...]


class Difference(NamedTuple):
    path: Path  # from the key down
    ours: Any  # None where it is absent
    theirs: Any


def checks(ours: Row, theirs: Row, evidence: Evidence) -> Iterator[Check]:
    """A check for the keys that agree, one for each that does not, and one for those we lack."""
    if theirs.get("match_id") and ours.get("match_id") not in (None, theirs["match_id"]):
        yield Check(_NAME, DIFFERS, "OpenDota's document is of another match")
        return
    if not evidence.match.facts.over:
        yield Check(_NAME, UNCHECKED, "the source ends before the match does")
        return
    found: dict[str, list[str]] = {}
    absent = set()
    ours, theirs = _without_newer(ours, theirs), _as_served(theirs)
    for name, whose, key, our, their in _values(ours, theirs):
        if our is None:
            absent.add(key)
        else:
            texts = [_words(whose, each) for each in _differences(our, their, (key,))]
            found.setdefault(name, []).extend(texts)
    if agreeing := sum(not texts for texts in found.values()):
        yield Check(_NAME, AGREES, f"{count(agreeing, 'key')} as in OpenDota's document")
    for name, texts in found.items():
        if texts and (reason := reason_for(name.rpartition(".")[2], theirs, evidence)):
            yield Check(name, UNCHECKED, f"{reason}: {texts[0]}")
        elif texts:
            yield Check(name, DIFFERS, first_few(list(dict.fromkeys(texts))))
    if absent:
        listed = first_few(sorted(absent), ", ", _MOST_LISTED)
        yield Check(f"{_NAME}.absent", UNCHECKED, f"the source does not give {listed}")
    if theirs.get("version") is None:
        why = (
            "OpenDota had not parsed this match, so its document has only Valve's figures: ask for "
            "a parse at https://www.opendota.com/request, delete the file and fetch it again"
        )
        yield Check(f"{_NAME}.unparsed", UNCHECKED, why)


def _without_newer(ours: Row, theirs: Row) -> Row:
    """An older parser does not mark the kills that come from smoke."""
    for player in ours["players"] if is_older(theirs) else ():
        for kill in player.get("kills_log", ()):
            kill.pop("smoke", None)
    return ours


def _as_served(theirs: Row) -> Row:
    """Their document with the service's changes, in case it comes straight from the parser."""
    players = [dict(player) for player in theirs["players"]]
    for player in players:
        if isinstance(player.get("pings"), dict):
            player["pings"] = player["pings"].get("0")
        if log := _rows(player.get("purchase_log")):
            player["purchase_log"] = [row for row in log if is_in_purchase_log(str(row.get("key")))]
    served = theirs | {"players": players, "match_id": theirs.get("match_id") or None}
    if lines := _rows(theirs.get("chat")):  # we leave out those of spectators
        served["chat"] = [line for line in lines if line.get("player_slot") is not None]
    return served


def _rows(value: Any) -> list[Row]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


def _values(ours: Row, theirs: Row) -> Iterator[tuple[str, str, str, Any, Any]]:
    """For each value that they have: the check's name, whose it is, the key, ours and theirs."""
    for key, value in theirs.items():
        if key != "players" and value is not None:
            yield f"{_NAME}.{key}", "", key, ours.get(key), value
    for player in theirs["players"]:
        same = (p for p in ours["players"] if p["player_slot"] == player.get("player_slot"))
        our: Row = next(same, {})
        whose = f"player_slot {our.get('player_slot')}: "
        for key, value in player.items():
            if value is not None:
                yield f"{_NAME}.players.{key}", whose, key, our.get(key), value


def _differences(ours: Any, theirs: Any, path: Path) -> Iterator[Difference]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        is_row = isinstance(path[-1], int)
        for key in ours | theirs:
            if key in ours or not is_row or key in _OCCASIONAL:
                yield from _differences(ours.get(key), theirs.get(key), (*path, key))
    elif isinstance(ours, list) and isinstance(theirs, list):
        if len(ours) != len(theirs):
            yield Difference((*path, "length"), len(ours), len(theirs))
        for place, pair in enumerate(zip(ours, theirs, strict=False)):
            if found := list(_differences(*pair, (*path, place))):
                yield from found
                if len(ours) != len(theirs):  # the rest is only shifted
                    return
    elif not _is_same(ours, theirs, path[-1]):
        yield Difference(path, ours, theirs)


def _is_same(ours: Any, theirs: Any, field: str | int) -> bool:
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        slack = _SLACK.get(str(field), abs(ours) * _DOUBLE)
        return ours - slack <= theirs <= ours + slack
    return bool(ours == theirs or (field == "key" and ours == str(theirs)))  # once a number


def _words(whose: str, difference: Difference) -> str:
    key, *rest = difference.path
    if key in _PRIVATE:
        return f"{whose}{key} differs (not shown)"
    place = f"{key}" + "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in rest)
    if key == "chat" and rest[-1:] not in (["time"], ["length"], ["slot"], ["player_slot"]):
        return f"{place} differs (not shown)"
    ours, theirs = _shown(difference.ours), _shown(difference.theirs)
    return f"{whose}{place} is {ours}, but {theirs} at OpenDota"


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    return "absent" if value is None else str(value)[:_LONGEST_VALUE]
