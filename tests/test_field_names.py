"""Holds each field name that the product reads against the game's own schemas of 2026.

The names are gathered from the source, so a new reducer's are covered as soon as it is written.
"""

import ast
import gzip
import importlib
import json
import re
from collections import defaultdict
from fnmatch import filter as fitting
from functools import cache
from pathlib import Path

import msgspec
import pytest

import gem_stream as gs
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data

pytestmark = needs_real_data
each_dump = pytest.mark.parametrize("dump", ["2026-03-23", "2026-08-05"])

ROOT = Path(__file__).parents[1]
SOURCES = [
    *(ROOT / "reducers").rglob("*.py"),
    *(ROOT / "examples").rglob("*.py"),
    # The simulator writes fields, and `wire` only corrects how some are sent.
    *(
        p
        for p in (ROOT / "gem_stream").rglob("*.py")
        if {"simulator", "wire"}.isdisjoint(p.relative_to(ROOT).parts)
    ),
]
# Each spelling of a field that the game renamed. Whoever reads one must read them all.
RENAMED = [
    {"m_hAbilities", "m_vecAbilities"},
    {"m_nameStringableIndex", "m_nameStringTableIndex"},
    {"m_iHeroDamage", "m_flHeroDamage"},
    {"m_iTowerDamage", "m_flTowerDamage"},
    {"m_iTaggedAsVisibleByTeam", "m_bNPCVisibleState"},
]
NOT_READ = {"m_iStartingGold"}  # the ledger names it only to pass over it
_NAME = r"m_[\w*]{2,}"
_PATH = re.compile(rf"\b{_NAME}(?:\.(?:\*\.|\d{{4}}\.)?{_NAME})*")


def literals(path):
    """Its strings, without docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and node not in docstrings:
            yield from strings(node.value)


def strings(value):
    """Those in a constant, however deep. This finds the names that the source computes."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings(tuple(value.items()))
    elif isinstance(value, msgspec.Struct):
        yield from strings(msgspec.structs.astuple(value))
    elif isinstance(value, tuple | list | set | frozenset):
        for each in value:
            yield from strings(each)


@cache
def paths_read():
    """Each as a tuple of names, such as the array and then its member."""
    found = []
    for path in SOURCES:
        found += (texts := list(literals(path)))
        parts = path.relative_to(ROOT).with_suffix("").parts
        if parts[0] != "examples" and any("m_" in text for text in texts):
            name = ".".join(parts).removeprefix("gem_stream.").removesuffix(".__init__")
            module = importlib.import_module(f"gem_stream.{name}")
            found += strings([value for key, value in vars(module).items() if key.isupper()])
    return {tuple(re.findall(_NAME, path)) for text in found for path in _PATH.findall(text)}


class Dump:
    def __init__(self, date):
        with gzip.open(DATA / "schema" / f"dota2-{date}.json.gz") as file:
            classes = json.load(file)["classes"]
        self.parents = {c["name"]: [p["name"] for p in c.get("parents", [])] for c in classes}
        fields = [(c["name"], field) for c in classes for field in c.get("fields", [])]
        # Only the earlier dump says which fields are sent.
        sent = [each for each in fields if "MNetworkEnable" in str(each[1].get("metadata"))]
        self.members, self.types = defaultdict(set), defaultdict(set)
        for owner, field in sent or fields:
            self.members[owner].add(field["name"])
            declared = field["type"]
            while "inner" in declared:
                declared = declared["inner"]
            self.types[field["name"]].add(declared.get("name"))

    def members_of(self, name):
        return self.members[name].union(*map(self.members_of, self.parents.get(name, [])))

    def has(self, path):
        """Whether each name is a member of the type of the one before."""
        names = set(self.types)
        for part in path:
            spellings = next((group for group in RENAMED if part in group), {part})
            found = [name for spelling in spellings for name in fitting(names, spelling)]
            names = set().union(*(self.members_of(t) for name in found for t in self.types[name]))
        return bool(found)


dump_of = cache(Dump)


def names_in(replay):
    return {part for name in gs.open(replay).schema.ids_by_name for part in name.split(".")}


@each_dump
def test_each_field_that_is_read_is_in_the_schema(dump):
    exempt = names_in(REPLAY_2015) - names_in(REPLAY_2024) | NOT_READ  # the spellings of 2015
    current = [path for path in paths_read() if exempt.isdisjoint(path)]
    found = {path for path in current if dump_of(dump).has(path)}
    # A player's figure is looked for in both of these arrays, and lies in one.
    homes = "m_vecDataTeam", "m_vecPlayerTeamData"
    found |= {(home, *path[1:]) for path in found if path[0] in homes for home in homes}
    assert sorted(set(current) - found) == []


def test_a_renamed_field_is_read_by_each_of_its_names():
    read = {name for path in paths_read() for name in path}
    assert [group for group in RENAMED if group & read and group - read] == []


def test_names_are_gathered_from_the_decoder_and_the_reducers():
    read = {name for path in paths_read() for name in path}
    assert {"m_nTotalPausedTicks", "m_iNetWorth", "m_iNeutralKillGold", "m_cellX"} <= read


@each_dump
def test_a_wrong_name_or_a_wrong_holder_is_found(dump):
    assert dump_of(dump).has(("m_vecDataTeam", "m_iNetWorth"))
    assert not dump_of(dump).has(("m_vecDataTeam", "m_iNetWealth"))
    assert not dump_of(dump).has(("m_vecPlayerData", "m_iNetWorth"))
