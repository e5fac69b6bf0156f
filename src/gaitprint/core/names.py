"""People's names. Two that look the same on a page are one person's."""

import re
import unicodedata

from gaitprint.core.errors import UsageError

LONGEST_NAME = 200
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Blank, although Unicode counts them as letters, marks or symbols: Hangul and Khmer fillers, and the like.
_FILLERS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"
# Alef, dal, ra, waw and their kin join no following letter, so a non-joiner after one changes nothing.
_UNJOINED_ARABIC = "\u0621\u0622\u0623\u0624\u0625\u0627\u0629\u062f\u0630\u0631\u0632\u0648\u0698"
_VIRAMA = 9
_LATIN = re.compile("LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]{1,2})(?: WITH .*)?")


def canonical_name(name: str) -> str:
    """The one spelling under which a name is stored; see `visible_name`.

    Raises
    ------
    UsageError
        It is not text, shows nothing, is too long or holds a control character.
    """
    if not isinstance(name, str):
        raise UsageError(f"a name is text, not {type(name).__name__}; write it in quotes")
    shown = visible_name(name)
    if not 0 < len(shown) <= LONGEST_NAME or any(unicodedata.category(one) in ("Cc", "Cs") for one in name.strip()):
        rule = f"a name needs 1 to {LONGEST_NAME} visible characters and no control characters"
        raise UsageError(f"{rule}, not {name[:40]!r}")
    return shown


def visible_name(name: str) -> str:
    """With composed accents, one plain space between words, and nothing that doesn't show; empty if nothing does.

    A joiner or variation selector stays where it changes the shapes, as in Persian, Indic scripts, kanji and emoji.
    """
    if name.isascii():
        return " ".join(name.split())
    letters = [one for one in name if one in _JOINERS or not (one in _FILLERS or unicodedata.category(one) == "Cf")]
    kept = " "
    for place, one in enumerate(letters):
        if one in _JOINERS:
            # Of several in a row, the last counts.
            kept += one * _shapes(kept[-1], one, "".join(letters[place + 1 : place + 2]) or " ")
        elif not _VARIATION_SELECTOR.match(one) or unicodedata.category(kept[-1]) == "So" or _is_ideograph(kept[-1]):
            kept += one
    shown = " ".join(unicodedata.normalize("NFC", kept).split())
    return shown if any(unicodedata.category(one)[0] not in "MZ" and one not in _JOINERS for one in shown) else ""


def folded_name(name: str) -> str:
    """Without case or accents, for sorting and searching: "emile" of "Émile", and "lukasz" of "Łukasz"."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return letters if letters.isascii() else "".join(map(_base_letters, letters))


def name_order(name: str) -> tuple[list[str | int], str]:
    """A key that sorts names as a reader expects: "émile" among the e's, and "p2" before "p10"."""
    parts = re.split("([0-9]+)", folded_name(name))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _base_letters(letter: str) -> str:
    """Letters with a stroke, and ligatures, don't decompose, but their Unicode names say what they are made of."""
    if made_of := _LATIN.fullmatch(unicodedata.name(letter, "")):
        return made_of[1].lower()
    return "" if unicodedata.combining(letter) else letter


def _shapes(before: str, joiner: str, after: str) -> bool:
    if after in _JOINERS or before.isspace():
        return False
    if _VIRAMA in (unicodedata.combining(before), unicodedata.combining(after)):
        return True
    if joiner == _JOINERS[1]:
        return unicodedata.category(after) == "So" and not before.isalnum()
    return {*map(unicodedata.bidirectional, before + after)} == {"AL"} and before not in _UNJOINED_ARABIC


def _is_ideograph(letter: str) -> bool:
    return unicodedata.name(letter, "").startswith("CJK")
