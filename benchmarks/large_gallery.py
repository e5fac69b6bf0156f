"""A made-up gallery of any size. Measuring so many walks would take an hour, so its rows are written directly."""

import hashlib

import numpy as np

from gaitprint.formats.packing import pack_walk
from gaitprint.gallery.signatures import keep_signatures
from gaitprint.gallery.store import open_gallery
from gaitprint.gallery.thumbnails import thumbnail
from gaitprint.matching.fusion import Fusion
from gaitprint.recognition.signatures import SignatureExtractor

WALKS_EACH = 4


def write_large_gallery(path, size, walks, passphrase=None):
    """Each pass holds one of `walks`, whole. A person's signatures are nearly the same blend of three of theirs."""
    extractor, random, signatures = SignatureExtractor(Fusion()), np.random.default_rng(0), {}
    few = [extractor.signature(walk) for walk in walks]
    stored = [(len(walk), pack_walk(walk), thumbnail(walk).tobytes()) for walk in walks]
    blended = {name: np.array([one[name] for one in few], np.float32) for name in ("step", "network")}
    with open_gallery(path, create=True, passphrase=passphrase) as gallery:
        rows = gallery.database.rows
        rows("PRAGMA synchronous = OFF")
        with gallery.database.transaction():
            for number in range(1, size + 1):
                person = (number - 1) // WALKS_EACH + 1
                if (number - 1) % WALKS_EACH == 0:
                    rows("INSERT INTO people VALUES (?, ?)", [person, f"p{person}"])
                    chosen, usual = random.choice(len(few), 3), random.uniform(0.1, 1, 3)
                (frames, walk, cells), sha256 = stored[chosen[0]], hashlib.sha256(b"%d" % number).hexdigest()
                recording = [number, person, f"{number}.mp4", sha256]
                rows("INSERT INTO recordings VALUES (?, ?, ?, ?, NULL, NULL, NULL, '')", recording)
                rows("INSERT INTO segmentations VALUES (?, 'masks')", [number])
                rows("INSERT INTO passes VALUES (?1, ?1, 'silhouettes', ?2, ?3)", [number, frames, walk])
                rows("INSERT INTO thumbnails VALUES (?, ?)", [number, cells])
                shares = usual * random.uniform(0.9, 1.1, 3)
                blend = {name: (many[chosen].T @ (shares / shares.sum())).T for name, many in blended.items()}
                signatures[number] = few[chosen[0]] | {name: one.round().astype(np.int8) for name, one in blend.items()}
        keep_signatures(gallery, extractor.key, signatures)
    return path
