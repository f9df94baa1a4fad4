"""What a source is, for programs and for people."""

from typing import Any

from gem_stream.events.match import Match
from gem_stream.output.headline import team_name
from gem_stream.output.text.grid import NULL, listing, paragraph
from gem_stream.output.text.words import clock, game_mode, side
from gem_stream.stream.opening import Origin
from gem_stream.wire.messages import name_of

_KINDS = {"log": "event log"}
_LABEL_WIDTH = 18


def describe(origin: Origin, match: Match) -> dict[str, Any]:
    header, first_s, last_s = match.header, match.first_raw_s, match.raw_s
    return {
        "kind": origin.kind,
        **match.summary(),
        "game_build": header.game_build,
        "map": header.map or None,
        "tick": match.tick,
        "length_s": None if first_s is None or last_s is None else last_s - first_s,
        "players": len(match.players),
        "has_combat_log": match.facts.has_combat_log,
        "classes": len(header.schema.classes),
        "recorded_classes": header.recorded_classes,
        "unknown_types": header.unknown_types,
        "unknown_encoders": header.unknown_encoders,
        "set_aside": [each.class_name for each in match.facts.set_aside],
        "warnings": match.warnings,
        "has_messages": header.has_messages,
        "omitted_messages": [name_of(each) for each in header.omitted_messages],
        "has_modifiers": header.has_modifiers,
    }


def info_lines(origin: Origin, match: Match) -> list[str]:
    facts = describe(origin, match)
    builds = [f"{facts['build']}"] if facts["build"] is not None else []
    builds += [f"dota_v{facts['game_build']}"] if facts["game_build"] is not None else []
    teams = team_name(match, "radiant"), team_name(match, "dire")
    named = facts["radiant_team"], facts["dire_team"]
    score = facts["radiant_score"], facts["dire_score"]
    entries = {
        "Source": origin.name,
        "Kind": _KINDS.get(origin.kind, origin.kind) + (", simulated" * facts["simulated"]),
        "Whole": "yes" if match.complete else f"no, partial: {'; '.join(match.losses)}",
        "Match": facts["match_id"],
        "Mode": facts["game_mode"] and game_mode(facts["game_mode"]),
        "Build": ", ".join(builds) or None,
        "Length": f"{clock(facts['length_s'])} without pauses, to tick {match.tick or 0}",
        "Game time": _game_time(match),
        "Teams": " against ".join(teams) if any(named) else None,
        "Score": None if None in score else f"Radiant {score[0]}, Dire {score[1]}",
        "Winner": facts["winner"] and side(facts["winner"]),
        "Duration": clock(facts["duration_s"] and round(facts["duration_s"])),
        "Players": facts["players"],
        "Combat log": "yes" if facts["has_combat_log"] else "no",
        "Classes": facts["classes"],
    }
    unrecorded = [kind for kind in ("messages", "modifiers") if not facts[f"has_{kind}"]]
    lists = {
        "Not recorded": [*unrecorded, *facts["omitted_messages"]],
        "Recorded classes": facts["recorded_classes"],
        "Unknown types": facts["unknown_types"] or ["none"],
        "Unknown encoders": facts["unknown_encoders"] or ["none"],
        "Set aside": facts["set_aside"],
    }
    lines = []
    for label, value in entries.items():
        lines += paragraph(NULL if value is None else str(value), label.ljust(_LABEL_WIDTH))
    for label, names in lists.items():
        lines += listing(names, label.ljust(_LABEL_WIDTH)) if names else []
    return lines


def _game_time(match: Match) -> str:
    if match.time_s is None:
        return "ends before the horn"
    first_s, horn_s = match.first_raw_s, match.facts.horn_s
    start_s = None if first_s is None or horn_s is None else first_s - horn_s
    return f"{clock(start_s)} to {clock(match.time_s)}"
