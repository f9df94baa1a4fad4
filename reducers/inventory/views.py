"""The inventory's table is too long to print."""

from gem_stream.views import View

from .. import InventoryResult


class InventoryView(View[InventoryResult]):
    place = 23
    long_tables = ("inventory",)

    def news(self, changed: object, dropped: object) -> list[str]:
        """`Items` tells of the purchases that matter."""
        return []
