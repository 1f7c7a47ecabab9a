"""Getting the bytes of a file, compressed or not, or of standard input."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from evogauge.core.errors import InputError, LimitError, UnknownFormatError, in_file
from evogauge.core.limits import MAX_TEXT_BYTES, require_memory

FilePath: TypeAlias = str | os.PathLike[str]

STANDARD_STREAM = "-"
COMPRESSIONS: dict[str, tuple[bytes, Any]] = {
    ".gz": (b"\x1f\x8b", gzip),
    ".bz2": (b"BZh", bz2),
    ".xz": (b"\xfd7zXZ\x00", lzma),
}

_SUFFIX = re.compile(r"(\.\w+)(?:\.gz|\.bz2|\.xz)?$")
_HEAD_BYTES = 1 << 16
_BINARY_BYTES = 256
_CHUNK_BYTES = 1 << 24


def plain_suffix(path: FilePath) -> str:
    """The ending of a file's name in lower case, without that of its compression."""
    suffix = _SUFFIX.search(os.fspath(path).lower())
    return suffix[1] if suffix else ""


def decode(data: bytes | bytearray) -> str:
    """Bytes that are not UTF-8 do no harm in a comment. In a name or a sequence they are refused later."""
    return data.decode("utf-8", errors="replace")


@contextmanager
def reading(path: FilePath | None) -> Iterator[None]:
    """Name `path` in every input error raised inside."""
    with in_file("standard input" if path == STANDARD_STREAM else None if path is None else os.fspath(path)):
        yield


@contextmanager
def opened(path: FilePath) -> Iterator[Any]:
    """A stream of the file's bytes, decompressed. Failures to read inside become input errors."""
    try:
        with ExitStack() as stack:
            raw: Any = (
                sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(Path(path).open("rb"))
            )
            start = raw.peek(6)
            module = next(
                (module for magic, module in COMPRESSIONS.values() if start.startswith(magic)), None
            )
            yield module.open(raw) if module else raw
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"The file cannot be read: {error.strerror}. Check the path.") from error
        raise InputError(f"The compressed file is damaged or cut short ({error}). Copy it again.") from error


def lines_in(stream: Any) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, numbered and stripped, without holding the whole file."""
    number = 0
    for piece in stream:
        for line in (piece if number else piece.removeprefix(codecs.BOM_UTF8)).splitlines():
            number += 1
            if kept := line.strip():
                yield number, kept


def read_bytes(path: FilePath, check_head: Callable[[bytes], object] = len) -> bytes | bytearray:
    """The content of a text file, with Unix line ends and no byte order mark.

    `check_head` sees the first bytes, and can refuse a large file before the rest is read.
    """
    with opened(path) as stream:
        return _read_stream(stream, check_head)


def _read_stream(stream: Any, check_head: Callable[[bytes], object]) -> bytes | bytearray:
    head: bytes = stream.read(_HEAD_BYTES)
    if b"\0" in head[:_BINARY_BYTES]:
        raise UnknownFormatError("The file is binary, or text in UTF-16. Give plain text, saved as UTF-8.")
    check_head(tidy_head := bytes(_tidy(head)))
    if len(head) < _HEAD_BYTES:
        return tidy_head
    if isinstance(stream, io.BufferedReader) and stream.seekable():
        _check_size(stream.seek(0, os.SEEK_END))
        stream.seek(0)
        return _tidy(stream.read())
    data = bytearray(head)
    while chunk := stream.read(_CHUNK_BYTES):
        _check_size(len(data) + len(chunk))
        data += chunk
    return _tidy(data)


def _check_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise LimitError(f"The text is past the limit of {MAX_TEXT_BYTES / 1e9:.0f} GB. Use a subset.")
    require_memory(2 * size, "Reading the file")


def _tidy(data: bytes | bytearray) -> bytes | bytearray:
    if data.startswith(codecs.BOM_UTF8):
        data = data[len(codecs.BOM_UTF8) :]
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def refuse_zero_bytes(data: bytes | bytearray) -> None:
    if b"\0" in data:
        raise InputError(
            "The file holds zero bytes, so it is damaged or binary. Copy it again.",
            data.count(b"\n", 0, data.index(b"\0")) + 1,
        )


def numbered_lines(text: str, first_line: int = 1) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number and without trailing space."""
    return [
        (number, kept) for number, line in enumerate(text.split("\n"), first_line) if (kept := line.rstrip())
    ]


def squeezed(text: str) -> str:
    """`text` without any white space."""
    return "".join(text.split())
