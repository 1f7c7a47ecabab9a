"""The history of insertions and deletions, as the columns of the true alignment that each node has.

Per unit of time a sequence of L residues has insertions at r_I (L + 1), and deletions at r_D (L - 1 + mean
length), since one may begin before the sequence does.

A first pass plays the events on sequences of residue ids, and logs the ids that each branch adds or removes.
A linked list keeps all ids in the order of the columns. Replaying the log on bit sets gives the rows.
"""

import math

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.bits import WORD
from evogauge.core.errors import LimitError
from evogauge.core.jit import kernel, subkernel
from evogauge.core.limits import MAX_CELLS, total_memory
from evogauge.simulate.draws import STRIDE, TWO_STRIDES, stream_of, uniform
from evogauge.simulate.indel_model import IndelModel
from evogauge.simulate.route import NODE, SLOT, SOURCE, Route, copy_start

# A sequence lies in chunks with room to spare, so that an event moves no more than one.
_CHUNK = 512
NO_ROOM = -1


def play_indels(
    route: Route, model: IndelModel, speed: float, root: int, key: int
) -> tuple[Array, int, Array]:
    """For each node the bits of its columns; the number of columns; and the root's, or -1 if no tip keeps
    one.
    """
    rates = model.insertion_rate * speed, model.deletion_rate * speed
    cumulative = model.insertion_lengths.chances().cumsum(), model.deletion_lengths.chances().cumsum()
    # Columns that every tip has lost leave room below the limit.
    most = int(
        min(
            2 * MAX_CELLS // route.tree.taxa,
            total_memory() / (16 * route.slots + 64 + len(route.steps) / 4),
            2**30,
        )
    )
    room = min(4 * root + 4096, most)
    while True:
        present, columns, places = play(
            route.steps, route.lengths, route.tip_rows, *rates, *cumulative, root, room, key
        )
        if columns != NO_ROOM:
            return present, columns, places[:root]
        if room == most:
            raise LimitError(
                f"The insertions make more than {most:,} columns, which is past the limit or the memory. "
                "Lower their rate or length, or use a shorter tree."
            )
        room = min(4 * room, most)


@kernel
def play(
    steps: Array,
    lengths: Array,
    tip_rows: Array,
    insertion_rate: float,
    deletion_rate: float,
    insertion_lengths: Array,
    deletion_lengths: Array,
    root: int,
    room: int,
    key: int,
) -> tuple[Array, int, Array]:
    """`room` is the most residues that may ever exist. The lengths are cumulative chances."""
    slots = steps[:, SLOT].max() + 1
    stack, sizes = np.empty((slots, room), np.int32), np.zeros(slots, np.int64)
    chunks = np.empty((room // _CHUNK + 2, 2 * _CHUNK + len(insertion_lengths)), np.int32)
    counts, following = np.zeros(len(chunks), np.int64), np.empty(room + 1, np.int32)
    log, ends = np.empty(2 * room, np.int32), np.zeros(len(steps) + 1, np.int64)
    nothing = np.empty((0, 0), np.int64), NO_ROOM, following
    if root > room:
        return nothing
    # Entry id + 1 of the list has the id that follows, and entry 0 the first.
    for residue in range(root):
        stack[0, residue] = following[residue] = residue
    following[root], sizes[0], born, logged = -1, root, root, 0
    overhang = len(deletion_lengths) - 1
    for step in range(1, len(steps)):
        node, source, slot = steps[step, NODE], steps[step, SOURCE], steps[step, SLOT]
        size, stream, time, used = sizes[source], stream_of(key, node), lengths[node], 0
        while True:
            inserting, deleting = insertion_rate * (size + 1), deletion_rate * (size + overhang)
            time += math.log(uniform(stream)) / (inserting + deleting)
            if not time > 0:
                break
            used = used or _spread(stack[source], size, chunks, counts)
            choice, where = uniform(stream + STRIDE) * (inserting + deleting), uniform(stream + TWO_STRIDES)
            length = 1 + _first_above(
                insertion_lengths if choice < inserting else deletion_lengths,
                uniform(stream + TWO_STRIDES + STRIDE),
            )
            stream += 2 * TWO_STRIDES
            if logged + length > len(log):
                log = np.concatenate((log, np.empty(len(log) + length, np.int32)))
            if choice >= inserting:
                start = int(where * (size + overhang)) - overhang
                removed = _delete(chunks, counts, max(start, 0), min(start + length, size), log[logged:])
                size, logged = size - removed, logged + removed
                continue
            if born + length > room:
                return nothing
            is_full = _insert(chunks, counts, int(where * (size + 1)), born, length, following)
            for offset in range(length):
                log[logged + offset] = born + offset
            size, logged, born = size + length, logged + length, born + length
            if is_full:
                _gather(chunks, counts, used, stack[slot])
                used = _spread(stack[slot], size, chunks, counts)
        if tip_rows[node] < 0:
            if used:
                _gather(chunks, counts, used, stack[slot])
            elif slot != source:
                copy_start(stack[source], stack[slot], size)
            sizes[slot] = size
        ends[step + 1] = logged
    return _columns(steps, tip_rows, log, ends, following, root, born)


@subkernel
def _first_above(cumulative: Array, value: float) -> int:
    index = 0
    while index < len(cumulative) - 1 and cumulative[index] < value:
        index += 1
    return index


@subkernel
def _spread(sequence: Array, size: int, chunks: Array, counts: Array) -> int:
    used = size // _CHUNK + 1
    for chunk in range(used):
        counts[chunk] = min(_CHUNK, size - chunk * _CHUNK)
        copy_start(sequence[chunk * _CHUNK :], chunks[chunk], counts[chunk])
    return used


@subkernel
def _gather(chunks: Array, counts: Array, used: int, sequence: Array) -> None:
    size = 0
    for chunk in range(used):
        copy_start(chunks[chunk], sequence[size:], counts[chunk])
        size += counts[chunk]


@subkernel
def _insert(chunks: Array, counts: Array, place: int, first: int, length: int, following: Array) -> bool:
    """Says whether the chunk is now too full for another."""
    chunk = 0
    while place > counts[chunk]:
        place -= counts[chunk]
        chunk += 1
    ids = chunks[chunk]
    link = ids[place - 1] + 1 if place else 0
    for index in range(counts[chunk] - 1, place - 1, -1):
        ids[np.uint64(index + length)] = ids[np.uint64(index)]
    following[first + length] = following[link]
    for offset in range(length):
        ids[place + offset] = following[first + offset if offset else link] = first + offset
    counts[chunk] += length
    return bool(counts[chunk] > 2 * _CHUNK)


@subkernel
def _delete(chunks: Array, counts: Array, start: int, stop: int, log: Array) -> int:
    """Says how many residues went to the `log`."""
    chunk, removed, wanted = 0, 0, stop - start
    while removed < wanted:
        ids, count = chunks[chunk], counts[chunk]
        if start < count:
            taken = min(wanted - removed, count - start)
            copy_start(ids[start:], log[removed:], taken)
            for index in range(start, count - taken):
                ids[np.uint64(index)] = ids[np.uint64(index + taken)]
            counts[chunk], removed = count - taken, removed + taken
        start, chunk = max(start - count, 0), chunk + 1
    return removed


@subkernel
def _columns(
    steps: Array, tip_rows: Array, log: Array, ends: Array, following: Array, root: int, born: int
) -> tuple[Array, int, Array]:
    """Number the residues that some tip has, in the list's order."""
    places = np.arange(born).astype(np.int32)
    kept = np.zeros(born // WORD + 1, np.int64)
    rows = _replay(steps, log, ends, places, root, born)
    for node in range(len(rows)):
        if tip_rows[node] >= 0:
            for word in range(rows.shape[1]):
                kept[word] |= rows[node, word]
    residue, columns = following[0], 0
    while residue >= 0:
        is_kept = kept[residue // WORD] >> residue % WORD & 1
        places[residue] = columns if is_kept else -1
        residue, columns = following[residue + 1], columns + is_kept
    return _replay(steps, log, ends, places, root, columns), columns, places


@subkernel
def _replay(steps: Array, log: Array, ends: Array, places: Array, root: int, columns: int) -> Array:
    rows, holders = np.zeros((len(steps), columns // WORD + 1), np.int64), np.zeros(len(steps), np.int64)
    for residue in range(root):
        _toggle(rows[0], places[residue])
    for step in range(1, len(steps)):
        row = rows[steps[step, NODE]]
        copy_start(rows[holders[steps[step, SOURCE]]], row, len(row))
        holders[steps[step, SLOT]] = steps[step, NODE]
        for entry in range(ends[step], ends[step + 1]):
            _toggle(row, places[log[entry]])
    return rows


@subkernel
def _toggle(row: Array, column: int) -> None:
    if column >= 0:
        row[np.uint64(column >> 6)] ^= 1 << (column & 63)
