"""Skill builds as text and in the report."""

from collections import defaultdict
from collections.abc import Iterator
from string import ascii_uppercase

import gem_stream as gs
from gem_stream.views import Grid, Pictured, Section, View, hero, listing

_TITLE = "Skill builds"
_NOTE = "A letter for each point, in order. A star is a talent."
_GROUP = 5  # letters between spaces, to count by


class AbilitiesView(View):
    place = 24
    needs = ("ability_build",)
    is_quiet = True
    long_tables = ("casts",)

    def text(self) -> Iterator[Section]:
        builds = list(self._builds())
        width = max((len(name) for name, *_ in builds), default=0) + 2
        lines = [_NOTE] if builds else []
        for name, order, letters in builds:
            lines += [name.ljust(width) + order, *listing(letters, " " * width)]
        yield Section(_TITLE, lines)

    def report(self) -> Iterator[Section]:
        from gem_stream.drawing import SIDES

        from .charts import skill_chart

        panels = [
            Section("", skill_chart(self, each), self._talents(each.key))
            for each in SIDES
            if self.rows("ability_build", side=each.key)
        ]
        if panels:
            yield Section(_TITLE, panels, is_folded=True)

    def _talents(self, key: str) -> Grid:
        talents = defaultdict(list)
        for row in self.rows("ability_build", side=key, is_talent=True):
            talents[row["slot"]].append(gs.display_name(row["ability"] or "unknown"))
        players = (player for player in self.match.players if player.slot in talents)
        return Grid(
            ["Hero", "Talents, as the newest known patch names them"],
            [(Pictured(p.hero), ", ".join(talents[p.slot])) for p in players],
        )

    def _builds(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each hero's name, its order of letters, and what they stand for."""
        for player in self.match.players:
            letters: dict[str, str] = {}
            order = ""
            for row in self.rows("ability_build", slot=player.slot):
                name = gs.display_name(row["ability"] or "unknown")
                if not row["is_talent"] and name not in letters:
                    letters[name] = _letter(name, set(letters.values()))
                order += "*" if row["is_talent"] else letters[name]
            if order:
                groups = (order[at : at + _GROUP] for at in range(0, len(order), _GROUP))
                meanings = [f"{letter}: {name}" for name, letter in letters.items()]
                yield hero(player.hero), " ".join(groups), meanings


def _letter(name: str, taken: set[str]) -> str:
    """A free letter for an ability, if possible one of its initials."""
    choices = "".join(word[0] for word in name.split()) + name + ascii_uppercase
    return next((c for c in choices.upper() if c.isalpha() and c not in taken), "?")
