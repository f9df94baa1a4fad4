"""Skill builds as text and in the report."""

from collections.abc import Iterator
from string import ascii_uppercase

import gem_stream as gs
from gem_stream.views import Grid, Section, View, hero, listing

from .. import AbilitiesResult

_TITLE = "Skill builds"
_NOTE = "A letter for each point, in order. A star is a talent."
_GROUP = 5  # letters between spaces, to count by


class AbilitiesView(View[AbilitiesResult]):
    place = 24
    long_tables = ("casts",)

    def text(self) -> Iterator[Section]:
        builds = list(self._builds())
        width = max((len(name) for name, *_ in builds), default=0) + 2
        lines = [_NOTE] if builds else []
        for name, order, letters, _ in builds:
            lines += [name.ljust(width) + order, *listing(letters, " " * width)]
        yield Section(_TITLE, lines)

    def report(self) -> Iterator[Section]:
        rows = [
            (name, order, ", ".join(letters) + (f". Talents: {', '.join(talents)}" * bool(talents)))
            for name, order, letters, talents in self._builds()
        ]
        if rows:
            yield Section(_TITLE, _NOTE, Grid(["Hero", "Order", "Skills"], rows))

    def news(self, changed: object, dropped: object) -> list[str]:
        """Skill points and casts are too many to tell."""
        return []

    def _builds(self) -> Iterator[tuple[str, str, list[str], list[str]]]:
        """Each hero's name, its order of letters, what they stand for, and its talents."""
        for player in self.match.players:
            letters: dict[str, str] = {}
            order, talents = "", []
            for row in self.rows("ability_build", slot=player.slot):
                name = gs.display_name(row["ability"] or "unknown")
                if row["is_talent"]:
                    talents.append(name)
                elif name not in letters:
                    letters[name] = _letter(name, set(letters.values()))
                order += "*" if row["is_talent"] else letters[name]
            if order:
                groups = (order[at : at + _GROUP] for at in range(0, len(order), _GROUP))
                meanings = [f"{letter}: {name}" for name, letter in letters.items()]
                yield hero(player.hero), " ".join(groups), meanings, talents


def _letter(name: str, taken: set[str]) -> str:
    """One of its initials, if one is free."""
    choices = "".join(word[0] for word in name.split()) + name + ascii_uppercase
    return next((c for c in choices.upper() if c.isalpha() and c not in taken), "?")
