"""The public sample files against their manifest and against independent readers."""

import re

import dendropy
import pytest
from Bio import AlignIO, Phylo
from commonnexus import Nexus

import evogauge as eg
from tests.shared_data import SHARED, table

MANIFEST = table(SHARED / "formats/manifest.tsv") if SHARED.is_dir() else [{"file": "", "kind": ""}]
REPEATED = {"duplicate_truncated_names.phy": ["B_subtilis"], "nhx_adh.nwk": ["ADH1", "ADH2"]}
FIRST_WORDS = {"wrapped_lower_desc.fasta": "Rhesus"}


def rows(*kinds):
    chosen = [row for row in MANIFEST if row["kind"] in (*kinds, "") and row["file"] not in REPEATED]
    return pytest.mark.parametrize("row", chosen, ids=lambda row: row["file"])


@rows("alignment", "tree", "partition")
def test_shape_and_first_name(shared, cli, row):
    (record,) = cli("inspect", shared / "formats" / row["file"], "--json").records
    assert record["format"] == row["format"]
    for key in ("taxa", "sites", "trees", "partitions"):
        if row[f"n_{key}"]:
            assert record[key] == int(row[f"n_{key}"])
    if row["first_taxon"]:
        assert record["names"][0] == FIRST_WORDS.get(row["file"], row["first_taxon"])
    if row["kind"] == "alignment":
        assert record["data_type"] == row["data_type"]


@pytest.mark.parametrize("name", REPEATED)
def test_repeated_names_are_named(shared, cli, name):
    outcome = cli("inspect", shared / "formats" / name)
    assert outcome.status == 2
    assert all(repeated in outcome.err for repeated in REPEATED[name])


def canonical(row):
    """Readers differ in case, in the symbol for a gap, and in how they spell a polymorphism."""
    row = re.sub(r"[({]([^)}]*)[)}]", lambda m: f"({''.join(sorted(m[1].replace(',', '')))})", row.upper())
    return row.replace(".", "-").replace("X", "N")


def read_with_dendropy(path, matrix, schema, **options):
    return [row.symbols_as_string() for row in matrix.get(path=path, schema=schema, **options).values()]


def read_with_commonnexus(path):
    def text(cell):
        return (
            "?"
            if cell is None
            else cell.replace("\ufffd", "-")
            if isinstance(cell, str)
            else f"({''.join(cell)})"
        )

    return [
        "".join(map(text, row.values())) for row in Nexus.from_file(path).characters.get_matrix().values()
    ]


def read_by_splitting_lines(path, taxa):
    """For plain files that no library reads."""
    text = path.read_text()
    if path.suffix == ".nex":
        while (shorter := re.sub(r"\[[^\[\]]*\]", "", text)) != text:
            text = shorter
        lines = re.search(r"(?is)\bmatrix\s(.*?);", text)[1].split("\n")
    else:
        lines = text.split("\n")[1:]
    words = [line.split() for line in lines if line.strip()]
    cells = ["".join(line[1:] if i < taxa or path.suffix == ".nex" else line) for i, line in enumerate(words)]
    return ["".join(cells[i::taxa]) for i in range(taxa)]


def independent_rows(path, row):
    readers, name = row["checked_with"], row["file"]
    if name.startswith("strict_sequential") or name.startswith("sequential"):
        return [str(record.seq) for record in AlignIO.read(path, "phylip-sequential")]
    if name.startswith("matchchar_dna"):
        return read_with_dendropy(path, dendropy.DnaCharacterMatrix, "nexus")
    if "Bio.AlignIO" in readers:
        format = "phylip-relaxed" if name.startswith("relaxed") else row["format"]
        return [str(record.seq) for record in AlignIO.read(path, format)]
    if "commonnexus" in readers:
        return read_with_commonnexus(path)
    return read_by_splitting_lines(path, int(row["n_taxa"]))


@rows("alignment")
def test_residues_equal_an_independent_reader(shared, row):
    path = shared / "formats" / row["file"]
    ours = eg.read_alignment(path).to_dict().values()
    assert list(map(canonical, ours)) == list(map(canonical, independent_rows(path, row)))


@rows("alignment")
def test_nexus_keeps_everything(shared, tmp_path, row):
    alignment = eg.read_alignment(shared / "formats" / row["file"])
    eg.write_alignment(alignment, tmp_path / "copy.nex")
    copy = eg.read_alignment(tmp_path / "copy.nex")
    assert copy.to_dict() == {name: row.replace(".", "-") for name, row in alignment.to_dict().items()}
    assert copy.site_alphabet.tolist() == alignment.site_alphabet.tolist()
    assert [(p.name, p.ranges) for p in copy.partitions] == [(p.name, p.ranges) for p in alignment.partitions]


@pytest.mark.parametrize(
    "name", ["negative_lengths_multi.nwk", "raxml_support.nwk", "iqtree_annotations.nwk"]
)
def test_branch_lengths_equal_biopython(shared, name):
    path = shared / "formats" / name
    for ours, theirs in zip(eg.read_trees(path), Phylo.parse(path, "newick"), strict=True):
        assert ours.lengths[1:].tolist() == [clade.branch_length for clade in theirs.find_clades()][1:]
        assert list(ours.names) == [tip.name for tip in theirs.get_terminals()]


def test_morphological_matrices_equal_their_fasta_copies(unpacked):
    refused = {}
    for path in sorted(unpacked("alignments/morphology").glob("*.nex")):
        try:
            ours = eg.read_alignment(path)
        except eg.InputError as error:
            refused[path.stem] = error.cause
            continue
        copy = eg.read_alignment(path.with_suffix(".fasta")).residues
        is_digit = (copy >= ord("0")) & (copy <= ord("8"))  # some files declare 9 as the gap
        assert (ours.residues[is_digit] == copy[is_digit]).all(), path.name
    # Both contradict their own DIMENSIONS.
    assert refused.keys() == {"m_CarvalhoEA04stingrays", "m_LysonJoyce11_turtles"}
    assert "23 rows, but DIMENSIONS gives 25" in refused["m_CarvalhoEA04stingrays"]
    assert "106 sites, but DIMENSIONS gives 105" in refused["m_LysonJoyce11_turtles"]
