"""Small files that would cost much memory or time are refused, and never written."""

import msgspec
import pytest

import gem_stream as gs
from gem_stream.engine.checkpoint import file
from gem_stream.engine.checkpoint.value_count import count_values
from tests.engine.test_checkpoints import go_on, save


class Keeps(gs.Reducer):
    content = ()

    def start(self):
        return list(self.content)

    def result(self, state, match):
        return None


def forged(path, state):
    save(path, Keeps())
    body = msgspec.msgpack.decode(file.unseal(path.read_bytes()))
    body["reducers"][0]["state"] = state
    path.write_bytes(file.seal(msgspec.msgpack.encode(body)))
    return path


@pytest.mark.parametrize(
    ("leaf", "doublings"), [(0, 60), ("x" * 100_000, 20)], ids=["deep", "long"]
)
def test_shared_references_cannot_expand_without_end(tmp_path, leaf, doublings):
    tuples = [["tuple", [leaf]], *(["tuple", [["same", n]] * 2] for n in range(doublings))]
    path = forged(tmp_path / "bomb", ["list", [*tuples, ["set", [["same", doublings]]]]])
    assert path.stat().st_size < 1000
    with pytest.raises(gs.UsageError, match="shared objects repeat over"):
        go_on(path, Keeps())


@pytest.mark.parametrize("items", [b"\x90" * 5_000_000, b""], ids=["held", "only claimed"])
def test_a_small_file_cannot_hold_millions_of_objects(tmp_path, items):
    path = forged(tmp_path / "bomb", msgspec.Raw(b"\xdd" + (5_000_000).to_bytes(4) + items))
    with pytest.raises(gs.UsageError, match="separate values, the limit"):
        gs.Run.resume(path, [Keeps()])


def test_what_would_be_refused_is_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(file, "FREE_CHECKPOINT_VALUES", 100)
    monkeypatch.setattr(Keeps, "content", [0] * 100_000)
    with pytest.raises(gs.UsageError, match="many values in arrays"):
        gs.Run([Keeps()]).save(tmp_path / "many")
    monkeypatch.setattr(Keeps, "content", [("x" * 1_000_000,)] * 200)
    with pytest.raises(gs.ReducerError, match="shared objects repeat over"):
        gs.Run([Keeps()]).save(tmp_path / "shared")
    assert not list(tmp_path.iterdir())


def test_values_of_every_format_are_counted_once():
    sizes = 0, 1, 2, 4, 8, 15, 16, 31, 32, 300, 70_000
    scalars = [
        None,
        True,
        0.5,
        *(sign * 0xDD << bits for sign in (1, -1) for bits in (0, 8, 24, 55)),
    ]
    for size in sizes:
        filler = b"\xdd" * size  # read as a value, this would start a long array
        scalars += [filler, "\u0750" * (size // 2), msgspec.msgpack.Ext(1, filler)]
    nested = [*([0] * size for size in sizes), *(dict.fromkeys(range(size)) for size in sizes)]
    data = msgspec.msgpack.encode(scalars + nested)
    assert count_values(data, 10**9) == len(scalars + nested) + 3 * sum(sizes)
