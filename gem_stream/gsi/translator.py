"""Turns the posts of one match into a stream's records. It reads and writes nothing itself.

Times are whole seconds, and a change shows in the first post after it. If the match moves over 10 s
between two posts, as after a reconnect or a seek forwards, that stretch is a gap. After a seek back
in a replay, posts are passed over until the replay has caught up.
"""

from gem_stream.events.batch import Batch
from gem_stream.events.demand import Reached
from gem_stream.events.facts import Facts, Player, Untold
from gem_stream.events.header_and_end import Header
from gem_stream.events.named_values import StepEvents, batch_of_step, steps_of
from gem_stream.gsi import fields
from gem_stream.gsi.clock import Clock
from gem_stream.gsi.entities import Entities
from gem_stream.gsi.happenings import COMBAT_TYPES, MESSAGE_TYPES, Happenings
from gem_stream.gsi.posts import SIDES, Post
from gem_stream.wire.ids import TICKS_PER_SECOND

_LONGEST_STEP_S = 10  # of the match, between two posts; more is a gap
_ONE_PLAYER = (
    "this is a player's own client, which tells of that one player only: spectate the match to "
    "get all ten, with the kills, the buildings and the draft"
)
_UNTOLD = (
    "the game's client tells times to a second or two, and not what dealt a killing blow, whose a "
    "ward is or how it ended, the chat wheel, or the bans of All Pick. A ward ends when it leaves "
    "the minimap, which may be 6 s after its death"
)
_SUBJECTS = {  # by section: what only it tells
    "hero": (fields.HERO, *COMBAT_TYPES),
    "items": (fields.ITEM,),
    "abilities": (fields.ABILITY,),
    "buildings": tuple(fields.BUILDINGS.values()),
    "minimap": tuple(fields.WARDS.values()),
    "events": MESSAGE_TYPES,
}


class Translator:
    """Each post that is not behind an earlier one is a step. The first must have a player."""

    def __init__(self, first: Post, reached: Reached | None = None) -> None:
        self._is_spectators = is_spectators = first.is_spectators
        self.header = Header(
            fields.schema_of(is_spectators),
            map=first.map.name,
            simulated=first.provider.simulated,
            warnings=(_UNTOLD if is_spectators else _ONE_PLAYER,),
            combat_types=COMBAT_TYPES * is_spectators,
            message_types=MESSAGE_TYPES * is_spectators,
        )
        self.facts = Facts(match_id=first.match_id)
        self._clock = Clock(first, reached)
        self._entities, self._happenings = Entities(is_spectators), Happenings()
        self._players: dict[int, Player] = {}  # by slot
        self._sections: set[str] = set()
        self._combat_names: list[str] = []
        self._raw_s: float | None = None  # of the last step

    def is_of_another_match(self, post: Post, follows_menu: bool) -> bool:
        """A local game has no id, so a match that starts over after the menu is another too."""
        is_other_view = bool(post.seats) and post.is_spectators != self._is_spectators
        if post.match_id != self.facts.match_id or is_other_view:
            return True
        back_s = (self._raw_s or 0) - self._clock.read(post).raw_s
        return follows_menu and back_s > _LONGEST_STEP_S

    def take(self, post: Post) -> Batch | None:
        """The post as a batch of one step, or None if it is behind an earlier post."""
        raw_s, zero_s, has_horn = reading = self._clock.read(post)
        if self._clock.is_behind(reading):
            return None
        before, before_s = self.facts, self._raw_s
        self._clock.last, self._raw_s = reading, raw_s
        is_gap = before_s is not None and raw_s - before_s > _LONGEST_STEP_S
        is_keyframe = is_gap or before_s is None
        events = StepEvents(self._entities.take(post, raw_s, is_keyframe))
        for seat in post.seats:
            self._players[seat.slot] = self._entities.player(seat, self._players.get(seat.slot))
        roster = tuple(self._players[slot] for slot in sorted(self._players))
        if self._is_spectators:
            happened = self._happenings.take(post, roster, self._entities.fallen, is_keyframe)
            events.entries, events.messages = happened
        self.facts = Facts(
            horn_s=zero_s if has_horn else None,
            expected_horn_s=zero_s,
            game_state=int(post.state or 0),
            over=post.is_over,
            match_id=before.match_id,
            winner=SIDES.get(post.map.win_team) if post.is_over else None,
            players=roster,
            has_combat_log=self._is_spectators,
            untold=self._untold(post),
        )
        tick = max(round(raw_s * TICKS_PER_SECOND), 0)
        return batch_of_step(
            self.header.schema,
            steps_of(tick, self._clock.net_tick(post), raw_s, post.map.paused),
            events,
            self.facts,
            self._combat_names,
            tuple(self._entities.names),
            before=(before, before_s),
            is_keyframe=is_keyframe,
            gap_cause="the game's client posted nothing of it" if is_gap else None,
        )

    def _untold(self, post: Post) -> tuple[Untold, ...]:
        """What the client's settings leave out. That shows only once the heroes are on the map."""
        self._sections |= post.sections
        is_due = post.state and post.state.is_on_the_map
        return tuple(
            Untold(subject, f"the game's client has posted no `{section}`")
            for section, subjects in _SUBJECTS.items()
            if is_due and section not in self._sections
            for subject in subjects
        )
