"""The part of an alignment that a row of labels.tsv stands for."""

import zlib

import evogauge as eg


def subset_of(alignment: eg.Alignment, taxa: int | None, sites: int | None) -> eg.Alignment:
    """Keeps the `sites` in the middle, and the `taxa` whose names have the lowest checksums."""
    if taxa is not None:
        rows = sorted(range(alignment.taxa), key=lambda row: zlib.crc32(alignment.names[row].encode()))
        alignment = alignment.take_taxa(sorted(rows[:taxa]))
    if sites is not None:
        first = (alignment.sites - sites) // 2
        alignment = alignment.take_sites(range(first, first + sites))
    return alignment
