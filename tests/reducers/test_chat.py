import csv

from gem_stream.reducers import Chat

import gem_stream as gs
from gem_stream.output.files import write_table
from gem_stream.output.text.analysis import analysis_lines
from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import cells, six_heroes


@needs_real_data
def test_chat_is_opendotas():
    kinds = {"chat": "chat", "wheel": "chatwheel"}
    ours = [
        (reenacted.second(row["before_s"]), kinds[row["kind"]], row["slot"], row["text"])
        for row in reenacted.rows("chat")
    ]
    assert ours == [
        (e["time"], e["type"], e["slot"], e["key"]) for e in reenacted.opendota()["chat"]
    ]


def test_old_chat_spectators_and_broken_messages():
    script = (
        six_heroes().message("SayText2", entityindex=2, param2="hi").message("ChatMessage", b"\xff")
    )
    script.message("ChatMessage", source_player_id=12, channel_type=13, message_text="wow")
    found = cells(script, Chat(), "chat", "slot", "channel", "text")
    assert found == [(1, None, "hi"), (None, "spectators", "wow")]


def test_chat_stays_text_in_every_output(tmp_path):
    said = b"=1+1 \x1b[2J\r\n<script>[bold]\xff\x00"
    script = six_heroes().message("ChatMessage", source_player_id=0, message_text=said)
    analysis = gs.analyze(script.stream(), [Chat()])
    assert analysis.to_json()["tables"]["chat"][0]["text"] == said.decode(errors="replace")
    text = "".join(analysis_lines(analysis))
    assert r"\x1b[2J" in text and text.isprintable()
    write_table(analysis.tables()["chat"], tmp_path / "chat.csv", "csv")
    with (tmp_path / "chat.csv").open(encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert row["text"].startswith("'=1+1") and row["text"].isprintable()
