"""Slow and obvious twins of the simulator's kernels."""

import re
from collections import Counter

import numpy as np


def gap_statistics(rows):
    taxa = len(rows)
    gaps = Counter(found.span() for row in rows for found in re.finditer("-+", row))
    every, distinct = (
        [stop - start for start, stop in gaps.elements()],
        [stop - start for start, stop in gaps],
    )
    lengths, by_column = (
        [len(row.replace("-", "")) for row in rows],
        [column.count("-") for column in zip(*rows, strict=True)],
    )
    return [
        len(rows[0]), max(lengths), min(lengths),
        len(every), sum(every) / max(len(every), 1), len(distinct), sum(distinct) / max(len(distinct), 1),
        *(sum(min(length, 4) == size for length in every) for size in (1, 2, 3, 4)),
        *(
            sum(min(stop - start, 4) == size and count == shared for (start, stop), count in gaps.items())
            for size in (1, 2, 3, 4)
            for shared in (1, 2, taxa - 1)
        ),
        *(by_column.count(count) for count in (0, 1, 2, taxa - 1)),
    ]  # fmt: skip


def gapped_rows(tree, sites, insertion_rate, deletion_rate, chances, random):
    """The tips' gap patterns, with lists of residues and one list of all columns."""
    columns = [object() for _ in range(sites)]
    sequences, sizes = [list(columns)], np.arange(1, len(chances) + 1)
    for parent, time in zip(tree.parents[1:], tree.lengths[1:], strict=True):
        sequence = list(sequences[parent])
        while True:
            by_length = deletion_rate * chances * (len(sequence) + sizes - 1)
            inserting = insertion_rate * (len(sequence) + 1)
            if (time := time - random.exponential(1 / (inserting + by_length.sum()))) < 0:
                break
            if random.random() * (inserting + by_length.sum()) < inserting:
                place, new = (
                    random.integers(len(sequence) + 1),
                    [object() for _ in range(random.choice(sizes, p=chances))],
                )
                column = columns.index(sequence[place - 1]) + 1 if place else 0
                sequence[place:place] = columns[column:column] = new
            else:
                length = random.choice(sizes, p=by_length / by_length.sum())
                start = random.integers(1 - length, len(sequence))
                del sequence[max(start, 0) : start + length]
        sequences.append(sequence)
    tips = [set(sequences[tip]) for tip in tree.tips]
    kept = [column for column in columns if any(column in tip for tip in tips)]
    return ["".join("x" if column in tip else "-" for column in kept) for tip in tips]
