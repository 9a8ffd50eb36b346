import os

import torch

from trainer_plugins.data.file_store import FileStore

ENTRY = {"vectors": torch.zeros(230)}  # Just under 1,000 bytes, stored.
NAMES = [f"{number:032x}" for number in range(20)]


def test_it_stops_at_its_limit_and_keeps_what_it_has(tmp_path, logged):
    store = FileStore(tmp_path / NAMES[0], 5000)
    for name in NAMES:
        store.write(name, ENTRY)
    assert [name for name in NAMES if store.read(name)] == NAMES[:5]
    assert ["at its limit" in record.message for record in set(logged.records)] == [True]


def test_it_makes_room_from_the_longest_unused_and_deletes_nothing_else(tmp_path):
    earlier = FileStore(tmp_path / NAMES[0], 5000)
    for name in NAMES[:5]:
        earlier.write(name, ENTRY)
    mine = [tmp_path / "notes.txt", earlier.folder / "notes.txt"]
    for path in mine:
        path.write_bytes(bytes(9000))
    for age, path in enumerate([*mine, *(earlier.folder / name for name in NAMES[:5])]):
        os.utime(path, (age, age))

    assert FileStore(earlier.folder, 5000).read(NAMES[0])
    later = FileStore(tmp_path / NAMES[1], 5000)
    for name in NAMES[:2]:
        later.write(name, ENTRY)
    assert [name for name in NAMES if earlier.read(name)] == [NAMES[0], *NAMES[3:5]]
    assert all(later.read(name) for name in NAMES[:2])
    assert all(path.exists() for path in mine)
