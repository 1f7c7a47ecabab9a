"""Pieces of messages."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(quoted(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def quoted(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")


def nearest_hint(name: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest of `known`, or nothing when none is near."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(name.lower(), by_lower_case, n=1)
    return f" The nearest match is {quoted(by_lower_case[matches[0]])}." if matches else ""
