"""After any history of enrolments, erasures and kills, no byte of an erased person is in the file."""

import hashlib
import random
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from gaitprint.gallery import erasure, store
from gaitprint.gallery.schema import ADDITIONS, APPLICATION_ID
from gaitprint.gallery.store import open_gallery

PAGE, RESERVED = 4096, 80


def mark(person):
    return f"<{person:05}>"


def blob(chance, person):
    """Of any size from a scrap to several pages. Every piece of it says whose it is."""
    return mark(person).encode() * int(10 ** chance.uniform(1, 3.2))


def enrol(rows, chance, person):
    text = mark(person)
    rows("INSERT OR IGNORE INTO people VALUES (?, ?)", [person, text + "x" * chance.randrange(60)])
    rows("INSERT INTO recordings VALUES (NULL, ?1, ?2, ?2, NULL, NULL, NULL, ?2)", [person, text])
    rows("INSERT INTO passes VALUES (NULL, last_insert_rowid(), 'hulls', 1, ?)", [blob(chance, person)])
    rows("INSERT INTO thumbnails VALUES (last_insert_rowid(), ?)", [text.encode() * 27])
    rows("INSERT INTO signatures VALUES (last_insert_rowid(), 'old', '', ?)", [blob(chance, person)])


def enrol_some(database, chance, people):
    with database.transaction():
        for person in people:
            enrol(database.rows, chance, person)
            block = "INSERT INTO fitted_blocks SELECT '', '', max(id), max(id), ? FROM passes"
            database.rows(block, [blob(chance, person)])


def forget(gallery, person):
    gallery.forget(gallery.database.rows("SELECT name FROM people WHERE id = ?", [person])[0][0])


def plain_bytes(path, passphrase):
    """Every page, free or not. SQLCipher 4 ends each with its CBC vector and a MAC."""
    content = path.read_bytes()
    if not passphrase:
        return content
    key = hashlib.pbkdf2_hmac("sha512", passphrase.encode(), content[:16], 256_000, 32)
    pages = (content[start : start + PAGE] for start in range(0, len(content), PAGE))
    chain = b"".join(page[-RESERVED:][:16] + page[:-RESERVED] for page in pages)
    command = ["openssl", "enc", "-d", "-aes-256-cbc", "-nopad", "-K", key.hex(), "-iv", "0" * 32]
    return subprocess.run(command, input=chain, capture_output=True, check=True).stdout


def people_in(path, passphrase=None):
    assert list(path.parent.glob(f"{path.name}*")) == [path]
    return {int(number) for number in set(re.findall(rb"<(\d{5})>", plain_bytes(path, passphrase)))}


def large_rows(gallery):
    return [gallery.database.rows(f"SELECT * FROM {table}") for table in ("passes", "signatures", "fitted_blocks")]


def traces_after_churn(path, seed, passphrase=None):
    """Who was erased but is still in the file. Those who stay must be whole."""
    chance, present = random.Random(seed), set()
    with open_gallery(path, create=True, passphrase=passphrase) as gallery:
        gallery.database.rows("PRAGMA synchronous = OFF")
        for first in range(1, 120, 40):
            enrol_some(gallery.database, chance, people := chance.choices(range(first, first + 40), k=120))
            present, before = present | set(people), large_rows(gallery)
            for person in chance.sample(sorted(present), len(present) // 2):
                forget(gallery, person)
                present.remove(person)
            assert large_rows(gallery) == [[row for row in rows if int(row[-1][1:6]) in present] for rows in before]
        gallery.database.check()
    found = people_in(path, passphrase)
    assert present <= found
    return found - present


@pytest.mark.parametrize("seed", range(3))
def test_no_byte_of_anyone_erased_stays(tmp_path, seed):
    assert not traces_after_churn(tmp_path / "g", seed)


@pytest.mark.skipif(not shutil.which("openssl"), reason="decrypts the pages with openssl")
def test_nor_under_encryption(tmp_path):
    assert not traces_after_churn(tmp_path / "g", 0, "secret")


def test_secure_delete_alone_would_leave_some(tmp_path, monkeypatch):
    monkeypatch.setattr(erasure, "_neighbours", lambda *_: [])
    assert any(traces_after_churn(tmp_path / str(seed), seed) for seed in range(3))


@pytest.mark.parametrize("zeroing", [True, False])
def test_what_a_killed_write_left_in_free_pages_goes_too(tmp_path, monkeypatch, zeroing):
    chance, path, killed = random.Random(0), tmp_path / "g", tmp_path / "killed"
    with open_gallery(path, create=True) as gallery:
        enrol_some(gallery.database, chance, [1, 2, *[3] * 100])
        forget(gallery, 3)
        gallery.database.rows("PRAGMA cache_size = 5")
        with gallery.database.transaction():
            for _ in range(60):
                enrol(gallery.database.rows, chance, 2)
            # The two files are now as a kill would leave them.
            shutil.copy(path, killed)
            shutil.copy(f"{path}-journal", f"{killed}-journal")
    if not zeroing:
        monkeypatch.setattr(store, "zero_free_pages", lambda _: None)
    with open_gallery(killed) as gallery:
        forget(gallery, 2)
    assert people_in(killed) == ({1} if zeroing else {1, 2})


def test_the_copies_that_format_2_left_of_signatures_go_too(tmp_path):
    chance, path = random.Random(0), tmp_path / "g"
    with closing(sqlite3.connect(path)) as old:
        old.executescript(
            f"PRAGMA secure_delete = ON; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 2"
        )
        for statement in ADDITIONS[0] + ADDITIONS[1]:
            old.execute(statement)
        for person in range(1, 301):
            enrol(old.execute, chance, person)
        # As each upgrade replaced them, one by one.
        for person in chance.choices(range(1, 301), k=900):
            old.execute("INSERT OR REPLACE INTO signatures VALUES (?, 'newer', '', ?)", [person, blob(chance, person)])
        old.commit()
    with open_gallery(path) as gallery:
        gallery.database.rows("PRAGMA synchronous = OFF")
        for person in range(1, 301, 2):
            forget(gallery, person)
    assert people_in(path) == set(range(2, 301, 2))
