"""Real posts, small invented ones, and the ways to hand them to the source."""

import gzip
import json
import socket
import time
import warnings
from contextlib import closing

import httpx

import gem_stream as gs
from gem_stream.events.header_and_end import End
from gem_stream.gsi.posts import read_post
from gem_stream.gsi.translator import Translator
from gem_stream.testing.listed import listed
from tests.live.support import PATIENCE_S
from tests.real_data import DATA

TOKEN = "invented-token"  # that of the real posts
HEROES = "axe", "lina", "pudge", "sven", "tiny", "lich", "lion", "luna", "puck", "riki"
HERO_IDS = 2, 25, 14, 18, 19, 31, 26, 48, 13, 32
MENU = {"provider": {"timestamp": 1_790_000_000}, "player": {}, "auth": {"token": TOKEN}}


def real(name):
    return json.loads((DATA / "gsi" / f"{name}.json").read_bytes())


def real_sequence(name):
    with gzip.open(DATA / "gsi" / f"{name}.jsonl.gz") as file:
        return [json.loads(line) for line in file]


def body(clock_s, match_id=7, state="GAME_IN_PROGRESS", wall_s=None, **sections):
    """An invented post of a spectator's. The horn is at a `game_time` of 200."""
    made = MENU | {
        "provider": {"timestamp": 1_790_000_000 + (clock_s if wall_s is None else wall_s)},
        "map": {
            "matchid": str(match_id),
            "game_time": 200 + clock_s,
            "clock_time": clock_s,
            "game_state": f"DOTA_GAMERULES_STATE_{state}",
            "win_team": "dire" if state == "POST_GAME" else "none",
        },
        **{"player": {}, "hero": {}, "items": {}, "abilities": {}},
        **{"buildings": {}, "minimap": {}, "events": []},
    }
    for slot in range(10):
        counts = {"kills": 0, "deaths": 0, "assists": 0, "kill_list": {}}
        hero = {"id": HERO_IDS[slot], "name": f"npc_dota_hero_{HEROES[slot]}", "alive": True}
        for name, section in (
            ("player", {"name": f"P{slot}", "net_worth": 600 + clock_s, **counts}),
            ("hero", hero | {"xpos": 100 * slot, "ypos": -50}),
        ):
            made[name].setdefault(f"team{2 + slot // 5}", {})[f"player{slot}"] = section
    return made | sections


def of(posted, section, slot):
    return posted[section][f"team{2 + slot // 5}"][f"player{slot}"]


def translated(bodies):
    """As a source, with no listener between."""
    posts = [post for post in map(read_post, bodies) if post.state]
    translator = Translator(posts[0])
    return listed([translator.header, *filter(None, map(translator.take, posts)), End()])


def analyzed(bodies, *reducers):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gs.ResultWarning)
        return gs.analyze(translated(bodies), reducers)


def rows(table, *columns):
    return [tuple(row[column] for column in columns) for row in table]


def free_port():
    with closing(socket.create_server(("127.0.0.1", 0))) as listener:
        return listener.getsockname()[1]


class Client(httpx.Client):
    def __init__(self):
        self.port = free_port()
        self.source = f"gsi:{self.port}"
        super().__init__(base_url=f"http://127.0.0.1:{self.port}/", trust_env=False, verify=False)

    def send_body(self, posted):
        """Returns the status. It tries again while the listener is not there, or is behind."""
        content = posted if isinstance(posted, bytes) else json.dumps(posted)
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            try:
                if (status := self.post("/", content=content, timeout=60).status_code) != 503:
                    return status
            except httpx.ConnectError:
                time.sleep(0.02)
        raise AssertionError("nothing listens")

    def send_all(self, bodies):
        assert {self.send_body(each) for each in bodies} == {200}
