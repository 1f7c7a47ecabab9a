"""The syntax that Newick and NEXUS share: semicolons, nested comments in brackets, and quoted names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evogauge.core.errors import InputError

QUOTED = r"'[^']*(?:''[^']*)*'"
# A quote opens only at the start of a word, so that the apostrophe in O'Brien is a letter.
_SPECIAL = re.compile(r"""'(?<![^\s(),=:;\]/-]')[^']*(?:''[^']*)*'|"(?<![^\s=]")[^"\n]*"|\[[^\[\]]*\]|\[|;""")
_BRACKET = re.compile(r"[\[\]]")
NEXUS_NEEDS_QUOTES = re.compile(r"""[\s()\[\]{}/\\,;:=*'"`+<>-]""")


class Statement(NamedTuple):
    """The text up to a semicolon, without comments, and the line where it starts.

    `closed` is false for what follows the last semicolon. `had_annotations` marks comments within a tree.
    """

    text: str
    line: int
    closed: bool
    had_annotations: bool

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


def split_statements(text: str, first_line: int = 1) -> Iterator[Statement]:
    line = first_line
    pieces: list[str] = []
    copied = at = 0
    while True:
        special = _SPECIAL.search(text, at)
        start, at = special.span() if special else (len(text), len(text))
        if special and text[start] == "[":
            if at - start == 1:
                at = _end_of_comment(text, start, first_line)
            pieces += text[copied:start], "\n" * text.count("\n", start, at)
            copied = at
        elif not special or text[start] == ";":
            whole = "".join([*pieces, text[copied:start]])
            if body := whole.lstrip():
                body_line = line + whole.count("\n", 0, len(whole) - len(body))
                yield Statement(body, body_line, bool(special), any("(" in piece for piece in pieces))
            if not special:
                return
            line += whole.count("\n")
            pieces, copied = [], at


def _end_of_comment(text: str, start: int, first_line: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket.group() == "[" else -1
        if not depth:
            return bracket.end()
    raise InputError(
        "A comment opens with '[' and never closes. Add the ']', or check whether the file was cut short.",
        first_line + text.count("\n", 0, start),
    )


def unquote(word: str) -> str:
    if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"":
        return word[1:-1].replace(word[0] * 2, word[0])
    return word


def quote(name: str, needs_quotes: re.Pattern[str] = NEXUS_NEEDS_QUOTES) -> str:
    return "'" + name.replace("'", "''") + "'" if needs_quotes.search(name) else name
