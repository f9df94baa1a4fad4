"""The inventory's table is too long to print. The viewer shows what is held at one moment."""

from collections import defaultdict
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import Values, View


class InventoryView(View):
    place = 23
    is_quiet = True
    needs = long_tables = ("inventory",)

    def scene(self) -> Iterator[Values]:
        """Each hero's six places, in the order in which they were filled.

        The table ends every row where a gap starts. The viewer keeps them until the gap ends.
        """
        zero_s, ends_s = self.match.zero_s or 0, self.gaps_s()
        gap_ends_s = {
            round(gap.from_raw_s - zero_s, 3): round(ends_s[gap.tick], 3)
            for gap in self.match.gaps
            if gap.from_raw_s is not None and gap.tick in ends_s
        }
        changes: dict[int, list[tuple[float, int, str]]] = defaultdict(list)
        for row in self.tables()["inventory"]:
            if row["place"] == "inventory":
                times_s = (each for each in (row["start_s"], row["end_s"]) if each is not None)
                changes[row["slot"]] += [(each, row["number"], row["item"]) for each in times_s]
        names = {
            item: gs.display_name(item) for item in {c[2] for own in changes.values() for c in own}
        }
        for slot, own in changes.items():
            held: dict[int, str] = {}
            lists = {}
            for time_s, number, item in sorted(own):
                if held.pop(number, None) is None:
                    held[number] = item
                lists[gap_ends_s.get(time_s, time_s)] = list(held.values())
            shown = [[names[item] for item in each] for each in lists.values()]
            yield Values(list(lists), {"items": list(lists.values()), "item_names": shown}, slot)
