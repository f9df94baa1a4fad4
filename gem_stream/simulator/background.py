"""The entities and updates outside the script, which make a replay as busy as a real one."""

from functools import cached_property
from typing import BinaryIO

from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.modifiers import Modifiers
from gem_stream.simulator.schema import Schema
from gem_stream.simulator.writer import ReplayWriter


class Background:
    """The empty background of a match without a template, which is quick to write.

    The topics call its methods, and `TemplateBackground` overrides them.
    """

    creep_stride = 15  # the steps between reports of a creep's place

    def __init__(self, out: BinaryIO, schema: Schema) -> None:
        self.writer = ReplayWriter(schema, out)

    @cached_property
    def modifiers(self) -> Modifiers:
        return Modifiers(self.writer)

    def lack(self, what: str) -> Exception:
        """The error for a class or a field that a topic sets and the schema lacks."""
        return KeyError(f"no topic declares {what}")

    def add_unit(self, entity: WrittenEntity) -> None:
        """A hero, a creep or an illusion has just been created."""

    def remove(self, entity: WrittenEntity) -> None:
        """A unit is about to be deleted."""

    def count_down(self, ability: WrittenEntity, seconds: float) -> None:
        """A spell's cooldown has begun. Here it stands still until its topic ends it."""

    def animate(self) -> None:
        """Called once for each packet of play."""
