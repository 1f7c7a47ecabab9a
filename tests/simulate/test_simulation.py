import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import evogauge as eg
from evogauge.simulate import replicate
from evogauge.simulate.draws import alias_tables
from evogauge.simulate.indel_fitting import statistics_of
from tests import naive_simulation

TREE = "((a:0.1,b:0.2)ab:0.05,(c:0.3,d:0.01)90:0.1,e:0.2);"
MIXED = "GY{0.2/2}, coding = 1-90\nLG+C10+GC{0.5}, protein = 91-150\nMULTI3_MK+BU{2}, bones = 151-170\n"


def caterpillar(taxa):
    return "(" * (taxa - 1) + "t0:0.01" + "".join(f",t{i}:0.01):0.001" for i in range(1, taxa)) + ";"


@given(st.lists(st.just(0.0) | st.floats(1e-9, 100), min_size=1, max_size=70).filter(any))
def test_alias_tables_hold_their_distribution(weights):
    table = alias_tables(np.array([weights]))
    own = (table >> 16) / 2**32
    chances = (own + np.bincount(table & 0xFFFF, 1 - own, len(table))) / len(table)
    np.testing.assert_allclose(chances, np.divide(weights, sum(weights)), atol=1e-9)
    assert not chances[np.equal(weights, 0)].any()


@given(st.integers(0, 10**6), st.sampled_from([1, 5, 63, 64, 65, 128, 300]), st.integers(2, 7))
def test_gap_statistics_equal_the_naive_ones(seed, sites, taxa):
    random = np.random.default_rng(seed)
    gaps = (random.random((3, sites)) < random.random()).repeat(random.integers(1, 4), axis=1)[:, :sites]
    rows = [
        "A" * sites,
        *("".join("A-"[int(cell)] for cell in gaps[random.integers(3)]) for _ in range(taxa - 1)),
    ]
    found = statistics_of(eg.as_alignment(dict(enumerate(rows))))
    assert found.tolist() == pytest.approx(naive_simulation.gap_statistics(rows))


@pytest.mark.parametrize(("sites", "count"), [(30, 600), (1100, 60)])
def test_gaps_are_distributed_like_the_naive_ones(sites, count):
    tree, random, chances = (
        eg.as_trees(TREE)[0],
        np.random.default_rng(0),
        eg.Lengths("zipf", 1.2, 30).chances(),
    )
    slow = [
        naive_simulation.gap_statistics(naive_simulation.gapped_rows(tree, sites, 0.5, 0.3, chances, random))
        for _ in range(count)
    ]
    fast = list(
        map(
            statistics_of,
            eg.simulate_alignments(tree, "JC", sites, indels="0.5,0.3,zipf{1.2/30}", replicates=5 * count),
        )
    )
    assert stats.mannwhitneyu(slow, fast).pvalue.min() > 1e-4


def test_the_alignment_is_the_true_one():
    root = "".join(np.random.default_rng(0).choice(list("ACGT"), 5000))
    tree = "((a:1e-9,b:2e-9):1e-9,c:1e-9,d:0);"
    alignment = eg.simulate_alignment(tree, "JC", root=root.lower(), indels="3e8,1e8")
    assert alignment.sites > 30_000
    assert alignment.unaligned()["d"] == root
    assert all(len(set(column) - {ord("-")}) == 1 for column in alignment.residues.T.tolist())


def test_ancestors_belong_to_the_tips():
    alignment = eg.simulate_alignment(
        "((a:0,b:0.2)ab:0.3,(c:0,d:0.3)90:0.1,Node1:0);", "LG", 200, indels="0.2"
    )
    ancestors, tree = alignment.ancestors()
    assert (
        ancestors.names
        == ("Node2", "ab", "Node3")
        == tuple(label for label in tree.labels if label in ancestors.names)
    )
    assert list(ancestors.to_dict().values()) == [alignment.sequence(name) for name in ("Node1", "a", "c")]


def test_a_replicate_depends_on_the_seed_and_its_number_alone():
    settings = {
        "tree": eg.BirthDeath(40, 5, 2),
        "model": "HKY{3}+FE+G4{1}",
        "sites": 30_000,
        "indels": "0.01",
        "seed": 5,
    }
    serial = list(eg.simulate_alignments(**settings, replicates=6, threads=1))
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        remote = list(islice(eg.simulate_alignments(**settings, first=3, executor=executor), 3))
    alone = eg.simulate_alignment(**settings, replicate=5, threads=2)
    assert [each.number for each in remote] == [3, 4, 5]
    assert serial[4].to_dict() == remote[2].to_dict() == alone.to_dict() != serial[3].to_dict()
    assert eg.newick_text(alone.tree) == eg.newick_text(eg.simulate_tree(40, 5, 2, replicate=5, seed=5))


@pytest.mark.parametrize("name", ["a.fasta", "a.phy.gz", "a.nex"])
@pytest.mark.parametrize("indels", [None, "0.1"])
def test_streamed_files_equal_the_alignment_in_memory(cli, write, tmp_path, monkeypatch, name, indels):
    monkeypatch.setattr(replicate, "_BATCH_BYTES", 500)
    parts, options = write(MIXED, "parts.txt"), ["--indels", indels] * bool(indels)
    extras = "--ancestors", "--site-rates", "--unaligned", "--json"
    outcome = cli(
        "simulate",
        "alignment",
        "--tree",
        write(TREE),
        "--partitions",
        parts,
        *options,
        *extras,
        "--output",
        tmp_path / name,
        "--replicates",
        2,
    )
    record, expected = (
        outcome.records[1],
        eg.simulate_alignment(TREE, partitions=parts, indels=indels, replicate=2),
    )
    types = None if name == "a.nex" else record.get("partitions", parts)
    found = eg.read_alignment(record["output"], partitions=types)
    assert found.to_dict() == expected.to_dict()
    assert [part.ranges for part in found.partitions] == [part.ranges for part in expected.partitions]
    assert (
        eg.read_alignment(record["ancestors"], partitions=types).to_dict()
        == expected.ancestors()[0].to_dict()
    )
    np.testing.assert_allclose(np.loadtxt(record["rates"], skiprows=1)[:, 1], expected.site_rates, rtol=1e-7)
    assert (tmp_path / "a_2.unaligned.fasta").read_text().split()[1::2] == list(expected.unaligned().values())


def test_interleaved_partitions_keep_their_places(write):
    parts = write("JC+BU{0.000001}, slow = 1-.\\3, 2-.\\3\nJC+BU{9}, fast = 3-.\\3\n")
    alignment = eg.simulate_alignment(TREE, partitions=parts, root="ACG" * 200)
    assert {row[::3] + row[1::3] for row in alignment.to_dict().values()} == {"A" * 200 + "C" * 200}
    assert alignment.site_rates[:3].tolist() == pytest.approx([1e-6, 1e-6, 9])
    assert len(set(alignment.sequence("a")[2::3])) == 4


def test_a_caterpillar_of_100000_taxa(cli, write, tmp_path):
    tree = write(caterpillar(100_000))
    whole = eg.simulate_alignment(tree, "JC", 200, indels="0.0001")
    tracemalloc.start()
    outcome = cli(
        "simulate",
        "alignment",
        "--tree",
        write(caterpillar(3000), "deep"),
        "--model",
        "JC",
        "--sites",
        20_000,
        "--output",
        tmp_path / "deep.fa",
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "not in the order of its tips" in outcome.err
    assert peak < 20e6
    cli(
        "simulate",
        "alignment",
        "--tree",
        tree,
        "--model",
        "JC",
        "--sites",
        200,
        "--indels",
        0.0001,
        "--output",
        tmp_path / "a.fa",
    )
    assert eg.read_alignment(tmp_path / "a.fa").to_dict() == whole.to_dict()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tree": "(a:1,(b,c:1):1);"}, "way to 'b', is missing"),
        ({"tree": "(a:1,b:-0.5);"}, "way to 'b', is -0.5"),
        ({"model": "GRT"}, "'GRT' is unknown"),
        ({"model": "JC+FU{0.5/0.2/0.2/0.3}"}, "sum to 1.2"),
        ({"model": "GTR+C60"}, "needs a matrix such as LG"),
        ({"model": "LG+C60+F"}, "set the same thing"),
        ({"model": "GY"}, "omega and kappa"),
        ({"model": "GY{1/1}", "sites": 10}, "whole codons"),
        ({"model": "GY{1/1}", "root": "ATGTAA", "sites": 6}, "'TAA' at site 4"),
        ({"root": "ACGT"}, "has 4 sites, not 9"),
        ({"sites": None}, "number of sites"),
        ({"sites": 10**10}, "past the limit"),
        ({"indels": "many"}, "cannot be read"),
        ({"indels": "0.1,-1"}, "0 or more"),
        ({"indels": "1e6,0"}, "more than"),
        ({"indels": "0,1e3"}, "left no residue"),
        ({"rate_correlation": 0.5}, "one rate"),
        ({"partitions": [eg.Partition("x", (range(5),))]}, "Site 6 is in no partition"),
    ],
)
def test_bad_settings(arguments, message):
    if "1e6" in str(arguments):
        arguments |= {"tree": caterpillar(20_000)}
    with pytest.raises(eg.InputError, match=message):
        eg.simulate_alignment(**{"tree": TREE, "model": "JC", "sites": 9} | arguments)


def test_open_values_are_named_and_files_are_kept(cli, write):
    assert "HKY{1/4}" in eg.simulate_alignment(TREE, "HKY+G", 9).notes[0]
    kept = write("mine", "a_2.fa")
    outcome = cli(
        "simulate",
        "alignment",
        "--taxa",
        4,
        "--model",
        "JC",
        "--sites",
        9,
        "--replicates",
        2,
        "--output",
        kept.with_name("a.fa"),
    )
    assert (outcome.status, kept.read_text(), len(list(kept.parent.iterdir()))) == (2, "mine", 1)


def test_profile_files_in_each_format(shared, write):
    for count in range(10, 70, 10):
        theirs = eg.parse_model(f"LG+{shared}/models/profiles/C{count}.tsv").mixture
        assert eg.parse_model(f"LG+C{count}").mixture[1:] == theirs[1:]
    weights, profiles = eg.parse_model("C10").mixture[1:]
    order = sorted(range(20), key="ARNDCQEGHILKMFPSTWYV".__getitem__)
    rows = [[weight, *(profile[i] for i in order)] for weight, profile in zip(weights, profiles, strict=True)]
    phylobayes = "20 A C D E F G H I K L M N P Q R S T V W Y\n10\n" + "".join(
        " ".join(map(str, row)) + "\n" for row in rows
    )
    nexus = "#nexus\nbegin models;\n" + "".join(
        f"frequency p{i} = {' '.join(map(str, p))};\n" for i, p in enumerate(profiles)
    )
    nexus += (
        "[all]\nfrequency MIX = FMIX{"
        + ",".join(f"p{i}:1.0:{w}" for i, w in enumerate(weights))
        + "};\nend;\n"
    )
    for text in (phylobayes, nexus, phylobayes.replace(" ", ";").replace(".", ",")):
        assert eg.parse_model(f"LG+{write(text, 'mix.txt')}").mixture[1:] == (weights, profiles)
    assert (
        len(eg.parse_model(f"LG+{shared}/models/profiles/UDM256_hogenom_lclr.tsv").process().profiles) == 256
    )


def test_plain_twins(cli, write, tmp_path):
    truth = "HKY{5}+FU{0.1/0.2/0.3/0.4}+G4{0.5}"
    rows = eg.simulate_alignment(eg.BirthDeath(12), truth, 4000, indels="0.02").to_dict()
    real = eg.as_alignment({name: "RN?" + rows[name] for name in sorted(rows)})
    twin = eg.simulate_twin(real, "HKY+G")
    assert (twin.names, twin.sites, twin.sequence(0)[:3]) == (real.names, real.sites, "NN?")
    np.testing.assert_array_equal(twin.states() < 0, real.states() < 0)
    assert eg.parse_model(twin.model).alpha == pytest.approx(0.5, rel=0.2)
    assert (twin.states() == real.states())[real.states() >= 0].mean() < 0.35
    assert eg.simulate_twin(real, "JC", gaps="none").states().min() == 0
    given = eg.simulate_twin(real, truth, tree=eg.simulate_tree(12, seed=3), gaps="simulate")
    assert eg.newick_text(given.tree) == eg.newick_text(eg.simulate_tree(12, seed=3))
    assert 0.01 < given.indels.insertion_rate < 0.035
    eg.write_alignment(real, tmp_path / "real.phy")
    for _ in range(2):
        assert (
            cli(
                "simulate", "twin", tmp_path / "real.phy", "--model", "HKY+G", "--out", tmp_path / "out"
            ).status
            == 0
        )
    assert eg.read_alignment(tmp_path / "out/alignments/real.fasta").to_dict() == twin.to_dict()
    assert eg.newick_text(eg.read_tree(tmp_path / "out/trees/real.nwk")) == eg.newick_text(twin.tree)


def test_a_twin_of_mixed_data(write):
    real = eg.simulate_alignment(
        TREE, partitions=write(MIXED.replace("GY{0.2/2}", "JC").replace("+GC", "+G"))
    )
    twin = eg.simulate_twin(real, "JC")
    assert [part.ranges for part in twin.partitions] == [part.ranges for part in real.partitions]
    np.testing.assert_array_equal(twin.site_alphabet, real.site_alphabet)


def test_fits_feed_the_density(cli, tmp_path):
    for each in eg.simulate_alignments(eg.BirthDeath(6), "JC", 150, indels="0.03", replicates=3):
        eg.write_alignment(each, tmp_path / f"real/{each.number}.fasta")
    fits = cli(
        "simulate",
        "fit-indels",
        tmp_path / "real",
        "--draws",
        1000,
        "--keep",
        10,
        "--out",
        tmp_path / "fits",
        "--json",
    )
    assert (
        fits.records[0]["indels"]
        == eg.fit_indels(tmp_path / "real/1.fasta", draws=1000, keep=10, threads=2).indels
    )
    drawn = cli(
        "simulate",
        "alignment",
        "--taxa",
        5,
        "--model",
        "JC",
        "--indel-fits",
        tmp_path / "fits/fits.tsv",
        "--replicates",
        2,
        "--output",
        tmp_path / "x.fa",
        "--json",
    )
    assert drawn.records[0]["indels"] != drawn.records[1]["indels"]
    assert 100 < drawn.records[0]["sites"] < 250
