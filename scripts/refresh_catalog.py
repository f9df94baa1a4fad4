"""Renews gem_stream/game_names.tsv and heroes.tsv from OpenDota's dotaconstants.

npm pack dotaconstants && tar xzf dotaconstants-*.tgz && python scripts/refresh_catalog.py package
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

CATALOG = Path(__file__).parents[1] / "gem_stream" / "game_names.tsv"
HEROES = CATALOG.with_name("heroes.tsv")
CREDIT = "# Name, id, price, title and parts. From dotaconstants by The OpenDota Project (MIT)."

# The source leaves some talents' amounts as placeholders: "-{s:bonus}s Blink Cooldown".
_LEADING_AMOUNT = re.compile(r"^([+-]?)\{[^}]*\}[%sx]* +")
_AMOUNT = re.compile(r"\{[^}]*\}")


def rows(build: Path, kind: str, details_file: str, prefix: str) -> Iterator[str]:
    ids = json.loads((build / f"{kind}_ids.json").read_bytes())
    details = json.loads((build / details_file).read_bytes())
    id_of = {name: numbers.split(",")[0] for numbers, name in ids.items()}
    for name in sorted(id_of.keys() | details.keys()):
        if not name.startswith("item_") and id_of.get(name) != "0":
            known = details.get(name, {})
            title = _AMOUNT.sub("X", _LEADING_AMOUNT.sub(r"\1", known.get("dname") or ""))
            cells = prefix + name, id_of.get(name), known.get("cost"), " ".join(title.split())
            parts = (prefix + each for each in known.get("components") or () if each)
            yield "\t".join("" if cell is None else str(cell) for cell in (*cells, *parts))


def hero_rows(build: Path) -> Iterator[str]:
    for hero in json.loads((build / "heroes.json").read_bytes()).values():
        name = hero["name"].removeprefix("npc_dota_hero_")
        yield f"{hero['id']}\t{name}\t{hero['localized_name']}"


def renew(path: Path, lines: list[str]) -> None:
    """Lines that the source has dropped stay, at the end, as older matches still have them."""
    keys = {line.split("\t")[0] for line in lines}
    old = path.read_text("utf-8").splitlines()
    kept = [line for line in old if line.split("\t")[0] not in keys and line[0] != "#"]
    path.write_text("\n".join([*lines, *kept, ""]), "utf-8", newline="\n")


if __name__ == "__main__":
    build = Path(sys.argv[1]) / "build"
    items = rows(build, "item", "items.json", prefix="item_")
    abilities = rows(build, "ability", "abilities.json", prefix="")
    renew(CATALOG, [CREDIT, *items, *abilities])
    renew(HEROES, [*hero_rows(build)])
