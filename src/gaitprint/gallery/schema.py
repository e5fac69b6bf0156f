"""The tables of a gallery, as docs/formats.md describes them."""

APPLICATION_ID = int.from_bytes(b"GAIT")
_FORMAT_1 = (
    """CREATE TABLE people (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE)""",
    """CREATE TABLE recordings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
        file_name TEXT NOT NULL,
        sha256 TEXT NOT NULL,
        start_s REAL,
        end_s REAL,
        track INTEGER,
        consent TEXT NOT NULL)""",
    """CREATE TABLE passes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
        kind TEXT NOT NULL CHECK (kind IN ('silhouettes', 'hulls')),
        frames INTEGER NOT NULL,
        walk BLOB NOT NULL)""",
    """CREATE TABLE signatures (
        pass_id INTEGER NOT NULL REFERENCES passes ON DELETE CASCADE,
        release TEXT NOT NULL,
        key TEXT NOT NULL,
        arrays BLOB NOT NULL,
        UNIQUE (pass_id, key))""",
    "CREATE INDEX recordings_by_person ON recordings (person_id)",
    "CREATE INDEX recordings_by_hash ON recordings (sha256)",
    "CREATE INDEX passes_by_recording ON passes (recording_id, kind, frames)",
)
_FORMAT_2 = (
    """CREATE TABLE segmentations (
        recording_id INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
        segmenter TEXT NOT NULL)""",
    """CREATE TABLE camera_footage (
        recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
        sha256 TEXT NOT NULL)""",
    """CREATE TABLE thumbnails (
        pass_id INTEGER PRIMARY KEY REFERENCES passes ON DELETE CASCADE,
        cells BLOB NOT NULL)""",
    """CREATE TABLE cases (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        title TEXT NOT NULL,
        notes TEXT NOT NULL,
        choices TEXT NOT NULL)""",
    """CREATE TABLE case_clips (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
        file_name TEXT NOT NULL,
        sha256 TEXT NOT NULL,
        reading TEXT NOT NULL)""",
    """CREATE TABLE case_passes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        clip_id INTEGER NOT NULL REFERENCES case_clips ON DELETE CASCADE,
        walk BLOB NOT NULL)""",
    """CREATE TABLE case_events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
        person_id INTEGER REFERENCES people,
        time_utc TEXT NOT NULL,
        action TEXT NOT NULL,
        details TEXT NOT NULL)""",
    """CREATE TABLE case_candidates (
        event_id INTEGER NOT NULL REFERENCES case_events ON DELETE CASCADE,
        person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
        place INTEGER NOT NULL,
        score REAL NOT NULL)""",
    """CREATE TABLE stations (
        token TEXT PRIMARY KEY,
        absolute BLOB NOT NULL,
        relative BLOB NOT NULL)""",
    """CREATE TABLE captures (
        recording_id INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
        token TEXT NOT NULL REFERENCES stations,
        capture TEXT NOT NULL)""",
    "CREATE INDEX case_clips_by_case ON case_clips (case_id)",
    "CREATE INDEX case_passes_by_clip ON case_passes (clip_id)",
    "CREATE INDEX case_events_by_case ON case_events (case_id)",
    "CREATE INDEX case_candidates_by_event ON case_candidates (event_id)",
)
_FORMAT_3 = (
    """CREATE TABLE fitted_blocks (
        method TEXT NOT NULL,
        digest TEXT NOT NULL,
        first_pass_id INTEGER,
        last_pass_id INTEGER,
        arrays BLOB NOT NULL)""",
    """CREATE TABLE fitted_on (
        method TEXT NOT NULL,
        pass_id INTEGER NOT NULL REFERENCES passes ON DELETE CASCADE)""",
)
ADDITIONS = (_FORMAT_1, _FORMAT_2, _FORMAT_3)
"""What each format adds to the one before. None changes a table, so a file that can't be written can still be read."""
FORMAT = len(ADDITIONS)


def statements_since(version: int) -> list[str]:
    """What turns a file of that format, or with 0 an empty one, into one of `FORMAT`."""
    return [statement for addition in ADDITIONS[version:] for statement in addition]
