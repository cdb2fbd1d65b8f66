"""Each call once, in its conversation, from logs of messages that repeat what came before."""

import json
import sys
from collections.abc import Iterator
from hashlib import blake2b
from typing import Final, NamedTuple

from toolcat.model import Json
from toolcat.usage.log_fields import Call
from toolcat.usage.messages import Exchange, ToolUse, uses_in
from toolcat.usage.records import decoded, is_built_in, text_of, unwrapped

# Providers' ids are random and longer than this. Shorter ones, such as `call_0`, recur in other conversations.
_SHORTEST_UNIQUE_ID: Final = 16


class _Request(NamedTuple):
    """Where a request left off, for the response that follows it."""

    trail: bytes
    """A digest of its first message and of its calls, which tells apart the calls that have no unique id."""
    last_call: bytes | None


class _Links:
    """Sets of keys that are known to belong to one conversation."""

    def __init__(self) -> None:
        self._parents: dict[bytes, bytes] = {}

    def __contains__(self, key: bytes) -> bool:
        return key in self._parents

    def join(self, first: bytes, second: bytes) -> None:
        self._parents[self.root(second)] = self.root(first)

    def root(self, key: bytes) -> bytes:
        while (parent := self._parents.setdefault(key, key)) != key:
            self._parents[key] = self._parents[parent]
            key = parent
        return key


class Histories:
    """Holds the distinct calls of a log's messages. No message's text is kept."""

    def __init__(self) -> None:
        self._calls: dict[bytes, Call] = {}
        self._links = _Links()
        self._resumed_sessions = _Links()
        self._unrepeated: dict[bytes, _Request] = {}
        """Each call of a lone response that no request has repeated yet, with the request just before it."""
        self._requests: dict[str, _Request] = {}
        """The latest request of each conversation. The empty name has the latest of all."""
        self._replies: dict[bytes, list[bytes]] = {}
        """The calls of each response, for a later one that continues it."""
        self._guesses: dict[bytes, dict[bytes, None]] = {}
        """The keys that were guessed for calls with no unique id, by a digest of the call."""
        self._file_has_calls = False

    def start_file(self) -> None:
        self._requests.clear()
        self._file_has_calls = False

    def add_call(self, call: Call, call_id: str) -> None:
        """Add a call, unless one with the same id was added."""
        self._calls.setdefault(_digest(call.conversation, call_id or len(self._calls)), call)

    def add(self, exchange: Exchange) -> None:
        if exchange.is_transcript:
            self._add_transcript_line(exchange)
        elif exchange.history is None and exchange.reply is None:
            self._add_single_messages(exchange)
        else:
            self._add_request_and_response(exchange)

    def calls(self) -> Iterator[Call]:
        """Yield each call in the order in which it first appeared."""
        for key, request in self._unrepeated.items():
            if key not in self._links:
                self._links.join(request.last_call or key, key)
        names = {
            self._links.root(key): call.conversation
            for key, call in self._calls.items()
            if call.conversation and key in self._links
        }
        for key, call in self._calls.items():
            conversation = call.conversation
            if (session := _digest(conversation)) in self._resumed_sessions:
                conversation = self._resumed_sessions.root(session).hex()
            elif not conversation and key in self._links:
                root = self._links.root(key)
                conversation = names.get(root) or root.hex()
            yield call._replace(conversation=conversation)

    def _add_transcript_line(self, exchange: Exchange) -> None:
        session = exchange.place.conversation
        for message in exchange.messages:
            for use in uses_in(message):
                key = _unique_key(use) or _digest(message.get("id") or session, use.id or len(self._calls), use.name)
                first_session = self._keep(key, use, exchange).conversation
                if first_session != session:
                    self._resumed_sessions.join(_digest(first_session), _digest(session))

    def _add_single_messages(self, exchange: Exchange) -> None:
        """Add messages that were logged one by one. Those that name no conversation are one for each file."""
        for message in exchange.messages:
            uses = list(uses_in(message))
            self._file_has_calls = self._file_has_calls or bool(uses)
            is_result = message.get("role") in ("tool", "function")
            if is_result and not self._file_has_calls and (name := text_of(message.get("name"))):
                # In a log of results alone, each stands for its call.
                uses = [ToolUse(name, text_of(message.get("tool_call_id")), "", None)]
            for use in uses:
                key = _unique_key(use) or _digest(len(self._calls))
                self._keep(key, use, exchange)
                if not exchange.place.conversation:
                    self._links.join(_digest("file", exchange.place.path), key)

    def _add_request_and_response(self, exchange: Exchange) -> None:
        named = exchange.place.conversation
        keys: list[bytes] = []
        request = None
        if exchange.history is not None:
            trail = _digest(named, exchange.previous_response_id, _opening(exchange.history))
            trail = self._add_messages(exchange.history, trail, exchange, keys)
            request = _Request(trail, keys[-1] if keys else None)
            self._requests[named] = self._requests[""] = request
            for key in keys:
                self._unrepeated.pop(key, None)
        if exchange.reply is not None or exchange.messages:
            request = request or self._requests.get(named)
            # A second response to the same request must not pass for the first.
            self._requests.pop(named, None)
            trail = request.trail if request else _digest(exchange.response_id or len(self._calls))
            self._add_messages(exchange.reply or exchange.messages, trail, exchange, keys)
            if request and exchange.history is None:
                self._attach(keys, request)
        self._link(keys, exchange)

    def _attach(self, keys: list[bytes], request: _Request) -> None:
        """Note the request that a lone response follows. In a busy log it may be another's, so it is a last resort."""
        for key in keys:
            self._unrepeated[key] = request._replace(last_call=request.last_call or keys[0])

    def _link(self, keys: list[bytes], exchange: Exchange) -> None:
        """Join the calls of one exchange, and join those to the response that it continues."""
        response = _digest("response", exchange.response_id)
        previous = _digest("response", exchange.previous_response_id)
        if exchange.previous_response_id:
            for key in (*keys, *self._replies.get(previous, ())):
                self._links.join(previous, key)
            if exchange.response_id:
                self._links.join(previous, response)
        if exchange.response_id and keys:
            self._replies[response] = keys[-1:] if exchange.history is not None else keys
            if response in self._links:
                for key in keys:
                    self._links.join(response, key)
        if exchange.history is not None and not exchange.place.conversation:
            for key in keys:
                self._links.join(keys[0], key)

    def _add_messages(self, messages: list[Json], trail: bytes, exchange: Exchange, keys: list[bytes]) -> bytes:
        """Keep the calls of some messages, add their keys to `keys`, and return the trail that leads past them."""
        for message in messages:
            for use in uses_in(message):
                if unique := _unique_key(use):
                    trail = unique
                else:
                    likeness = _digest(use.id, use.name, json.dumps(decoded(use.arguments) or None, sort_keys=True))
                    trail = _digest(trail, likeness)
                    self._match_guess(trail, likeness, is_guess=exchange.history is None)
                self._keep(trail, use, exchange)
                keys.append(trail)
        return trail

    def _match_guess(self, key: bytes, likeness: bytes, *, is_guess: bool) -> None:
        """Note a lone response's call, whose key is a guess, or correct that key from the request that repeats it."""
        if is_guess:
            if key not in self._calls:
                self._guesses.setdefault(likeness, {})[key] = None
        elif guesses := self._guesses.get(likeness):
            if key in self._calls:
                guesses.pop(key, None)
            else:
                wrong_key, _ = guesses.popitem()
                self._calls[key] = self._calls.pop(wrong_key)
                self._unrepeated.pop(wrong_key, None)
            if not guesses:
                del self._guesses[likeness]

    def _keep(self, key: bytes, use: ToolUse, exchange: Exchange) -> Call:
        """Return the call that is kept under a key. A repeat only adds the conversation or time that it lacked."""
        place = exchange.place
        if (call := self._calls.get(key)) is None:
            is_own = exchange.is_transcript and is_built_in(use.name)
            call = place._replace(tool=sys.intern(use.name), server=use.server, is_built_in=is_own)
            call = unwrapped(call, use.arguments)
        elif (call.conversation or not place.conversation) and (call.time or not place.time):
            return call
        conversation = sys.intern(call.conversation or place.conversation)
        self._calls[key] = call._replace(conversation=conversation, time=call.time or place.time)
        return self._calls[key]


def _unique_key(use: ToolUse) -> bytes | None:
    is_unique = len(use.id) >= _SHORTEST_UNIQUE_ID and use.name not in use.id
    return _digest("call", use.id) if is_unique else None


def _opening(history: list[Json]) -> list[str]:
    """Return the texts of the first message that is no instruction, without the marks that move between requests."""
    first: Json = next((each for each in history if each.get("role") not in ("system", "developer")), {})
    content = first.get("content") or first.get("parts")
    blocks = content if isinstance(content, list) else [content]
    return [text_of(block.get("text") if isinstance(block, dict) else block) for block in blocks]


def _digest(*parts: object) -> bytes:
    return blake2b(ascii(parts).encode(), digest_size=12).digest()
