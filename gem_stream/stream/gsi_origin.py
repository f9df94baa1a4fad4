"""The posts of the game's own client as a stream.

The client never posts the past, so whatever happens while nothing listens is a gap. If the client
goes to the menu, the match is waited for. The stream ends when the match is over, when the client
shows another or starts this one over, or after the idle timeout without a post of this match.
"""

import math
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing

from gem_stream.errors import SourceError
from gem_stream.events.batch import Batch, Record, can_follow, join
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import End
from gem_stream.gsi.inbox import Inbox
from gem_stream.gsi.posts import Post
from gem_stream.gsi.settings import LAUNCH_OPTION, port_of
from gem_stream.gsi.translator import Translator
from gem_stream.limits import IDLE_TIMEOUT_S
from gem_stream.sources.idle_timeout import IdleTimeout, IdleTimer

_CHECK_S = 0.1
_QUIET_S = 3.0  # longer than the client's heartbeat
_STOPPED_S = 10.0
_MOST_JOINED = 64
_NO_MATCH = "the game's client is connected, and shows no match: spectate one"
_OVER = "the match is over. The next one that the game's client shows will follow"
_NO_PLAYERS = "the game's client names no player yet. If that lasts, run `gem-stream gsi-setup`"
_LEFT = "the game's client has left the match"
_BEHIND = "the game's client has gone back in the match. This goes on once it has caught up"
_STOPPED = "the game's client has stopped posting. Check that Dota is still running"


class GsiOrigin:
    """Each reading gives one match. With an `inbox`, no post is lost between two readings."""

    kind, is_rereadable = "gsi", False

    def __init__(
        self, source: str, timer: IdleTimer | None = None, inbox: Inbox | None = None
    ) -> None:
        self.name, self._timer, self._inbox = f"gsi:{port_of(source)}", timer, inbox

    def progress(self) -> None:
        return None

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        with ExitStack() as stack:
            inbox = self._inbox or stack.enter_context(closing(Inbox(self.name)))
            posts = _Posts(inbox, self._timer or IdleTimer(IDLE_TIMEOUT_S))
            try:
                inbox.put_back = first = posts.first_of_a_match()
            except IdleTimeout as error:
                raise SourceError(f"{self.name}: {error}") from None
            translator = Translator(first, demand.reached)
            yield translator.header
            try:
                yield from posts.records(translator)
            except IdleTimeout as error:
                yield End(str(error))


class _Posts:
    """Takes posts from the inbox, and tells the timer what to check while none is of use."""

    def __init__(self, inbox: Inbox, timer: IdleTimer) -> None:
        self._inbox, self._timer = inbox, timer
        self._heard_at = self._stepped_at = -math.inf
        self._why_no_step = ""  # of the latest post
        self._has_left = False  # for the menu, since the last step

    def first_of_a_match(self) -> Post:
        while True:
            post, ended = self._wait(), self._inbox.ended
            self._timer.reset()  # the client is there, and its match may be long in coming
            is_still_shown = ended and post.is_over and post.match_id == ended.match_id
            if post.state and post.seats and not is_still_shown:
                return post
            self._why_no_step = (
                _OVER if is_still_shown else _NO_PLAYERS if post.state else _NO_MATCH
            )

    def records(self, translator: Translator) -> Iterator[Batch | End]:
        """Posts that have queued up come as one batch, so that a slow reader catches up."""
        held: list[Batch] = []
        end: End | None = None
        while not end:
            post = self._inbox.take() if held else self._wait()
            batch = None
            if post and post.state and translator.is_of_another_match(post, self._has_left):
                self._inbox.put_back, end = post, End("the game's client went on to another match")
            elif post and (batch := self._step(translator, post)) and post.is_over:
                self._inbox.ended, end = post, End()
            if held and not (batch and can_follow(held[-1], batch) and len(held) < _MOST_JOINED):
                yield join(held)
                held = []
            held += [batch] if batch else []
        yield from [join(held)] if held else []
        yield end

    def _step(self, translator: Translator, post: Post) -> Batch | None:
        if not post.state:
            self._has_left |= not post.map.game_state
            self._why_no_step = _LEFT
            return None
        batch = translator.take(post)
        self._why_no_step = "" if batch else _BEHIND
        if batch:
            self._stepped_at, self._has_left = time.monotonic(), False
        self._timer.reset()
        return batch

    def _wait(self) -> Post:
        post = self._inbox.take()
        while not post:
            self._timer.wait(0, self._trouble())
            post = self._inbox.take(_CHECK_S)
        self._heard_at = time.monotonic()
        return post

    def _trouble(self) -> str:
        """Empty while the match comes, whatever a second client posts meanwhile."""
        now = time.monotonic()
        if now < self._stepped_at + _QUIET_S:
            return ""
        if now < self._heard_at + _STOPPED_S:
            return self._why_no_step or self._inbox.refusal or ""
        if self._inbox.refusal or math.isfinite(self._heard_at):
            return self._inbox.refusal or _STOPPED
        if self._inbox.ended:
            return _OVER
        return (
            f"nothing has come to {self._inbox.url}. Check that Dota was started after `gem-stream "
            f"gsi-setup`, with the launch option {LAUNCH_OPTION}, and that both have this port"
        )
