"""The standing buildings, on the viewer's map."""

from collections.abc import Iterator

from gem_stream.views import Mark, View, side


class BuildingsView(View):
    needs = ("buildings",)

    def scene(self) -> Iterator[Mark]:
        for row in self.rows("buildings"):
            text = f"{side(row['side'])} {row['kind']}"
            yield Mark(row["kind"], text, row["side"], row["x"], row["y"], end_s=row["end_s"])
