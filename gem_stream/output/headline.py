"""What the text and the report say of a match before anything else."""

from gem_stream.events.match import Match
from gem_stream.output.text.words import clock, game_mode, side

_SIDES = "radiant", "dire"


def score_line(match: Match) -> str | None:
    """Such as `Radiant 35 - 50 Dire`. None where neither the teams nor the score are known."""
    summary = match.summary()
    radiant, dire = (team_name(match, each) for each in _SIDES)
    scores = [summary[f"{each}_score"] for each in _SIDES]
    if None not in scores and (match.time_s is not None or any(scores)):
        return f"{radiant} {scores[0]} - {scores[1]} {dire}"
    return f"{radiant} against {dire}" if any(summary[f"{s}_team"] for s in _SIDES) else None


def outcome(match: Match) -> str:
    """Who won and when, or how far the match was read."""
    summary = match.summary()
    reach = "stops before the horn" if match.time_s is None else f"read to {clock(match.time_s)}"
    if not summary["winner"]:
        return reach
    winner = side(summary["winner"])
    won = f"{summary[f'{winner.lower()}_team'] or winner} won"
    duration_s = summary["duration_s"]
    return f"{won}, {reach}" if duration_s is None else f"{won} in {clock(round(duration_s))}"


def particulars(match: Match) -> list[str]:
    """The match's id, mode and build, and a late start, as sums then lack what came before."""
    summary = match.summary()
    return [
        f"Match {summary['match_id']}" if summary["match_id"] else "Match with no id",
        *([game_mode(summary["game_mode"])] if summary["game_mode"] else []),
        *([f"build {summary['build']}"] if summary["build"] else []),
        *([f"recorded from {clock(match.first_s)}"] if match.first_s else []),
    ]


def team_name(match: Match, key: str) -> str:
    """Such as `Team Spirit (Radiant)`, or the side alone."""
    name = match.summary()[f"{key}_team"]
    return f"{name} ({side(key)})" if name else side(key)
