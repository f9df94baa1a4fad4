"""The landmarks show under other topics' marks, and have no section of their own."""

from collections import Counter
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import Section, View, listing


class LandmarksView(View):
    place = 95
    is_quiet = True

    def text(self) -> Iterator[Section]:
        """Beside other topics, a count of towers is not worth its lines."""
        if not self.others:
            kinds = Counter(row["kind"] for row in self.rows("landmarks"))
            yield Section("Landmarks", listing([f"{kind} {n}" for kind, n in kinds.items()], ""))

    def report(self) -> Iterator[Section]:
        from gem_stream.drawing import new_map

        if not self.others:
            yield Section("The map", new_map("Lanes, buildings and camps", self)[0])

    def scene(self) -> Iterator[gs.Map]:
        yield gs.Map.of(self)
