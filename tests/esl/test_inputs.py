import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evogauge as eg
from evogauge.core.bits import unpacked
from evogauge.esl.design import group_sites, make_design
from evogauge.esl.encoding import Coding, encode
from tests import naive_esl

SPECIES = ["a one", "b", "c", "d", "e", "f"]
GENES = {
    "one": dict(zip(SPECIES, ["AAGTCA", "AAGTCC", "AAGACA", "CAGATC", "CATATA", "CATTTC"], strict=True)),
    "two": dict(zip(SPECIES[1:], ["MKLE", "MKIE", "MRLQ", "MRIQ", "MRLE"], strict=True)),
    "flat": dict.fromkeys(SPECIES, "ACG"),
}
CLASSES = dict(zip(SPECIES, [1, 1, 1, -1, -1, -1], strict=True))
ONE = {"lambda1": 0.1, "lambda2": 0.1}


def fasta(gene):
    return "".join(f">{name.replace(' ', '_')}\n{row}\n" for name, row in gene.items())


@pytest.fixture
def folder(write):
    for name, gene in GENES.items():
        path = write(fasta(gene), f"loci/{name}.fasta")
    return path.parent


@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.booleans(), st.booleans())
def test_design_equals_the_naive_encoding(seed, gaps, ambiguity, unknown, all_columns):
    random = np.random.default_rng(seed)
    species, genes = [f"s{i:03}" for i in range(random.choice([5, 70, 140]))], {}
    for gene in "ab":
        symbols = random.choice(
            list("ACGTURYN-"), (len(species), random.integers(1, 40)), p=random.dirichlet([0.2] * 9)
        )
        genes[gene] = {
            species[row]: "".join(symbols[row]) for row in random.permutation(len(species))[gene == "b" :]
        }
    onehot = encode(eg.read_loci(genes, "dna"), Coding(gaps, ambiguity, unknown))
    rows = random.permutation(len(species))[: random.integers(2, len(species) + 1)]
    design = make_design(onehot, group_sites(onehot, "genes", 0), rows, all_columns)
    for index, gene in enumerate(genes.values()):
        own = slice(*design.bounds[index : index + 2])
        sites, states = (
            onehot.places_of(onehot.sites_of(design.sources[own]))[1],
            onehot.states[design.sources[own]],
        )
        found = dict(
            zip(
                zip(sites, map(chr, states), strict=True),
                unpacked(design.columns.bits[own], len(rows)).tolist(),
                strict=True,
            )
        )
        names = [species[row] for row in rows]
        assert found == naive_esl.one_hot(
            gene, names, all_columns, gaps=gaps, ambiguity=ambiguity, unknown=unknown
        )


def test_a_gap_cancels_its_column_or_its_pair():
    rows = ["AA", "CC", "AA", "CC", "A-", "CC"]
    onehot = encode(eg.read_loci({"g": dict(zip("abcdef", rows, strict=True))}), Coding())
    by_column, by_pair = (
        make_design(onehot, group_sites(onehot, "genes", 0), range(6), pairs=n) for n in (3, 2)
    )
    assert by_column.columns.bits.ravel().tolist() == [0b010101, 0b101010]
    assert by_pair.columns.bits.ravel().tolist() == [0b010101, 0b101010, 0b000101, 0b001010]


def test_every_source_of_loci_gives_one_result(folder, write):
    expected = eg.fit_esl(GENES, CLASSES, **ONE)
    assert expected.genes_left_out == ["flat"]
    assert "Left out 1 gene with no variable site: 'flat'." in expected.notes
    joined = {name: GENES["one"][name] + GENES["two"].get(name, "----") + "ACG" for name in SPECIES}
    partitions = write("DNA, one = 1-6\nLG, two = 7-10\nDNA, flat = 11-13\n", "parts.txt")
    listed = write("My genes\r\n\r\nloci\\two.fasta\r\nloci/flat.fasta \r\nloci/one.fasta", "list.txt")
    write("notes", "loci/README")
    for loci in (
        eg.read_loci(folder),
        eg.read_loci(listed),
        eg.read_loci(write(fasta(joined), "all.fa"), None, partitions),
    ):
        assert eg.fit_esl(loci, CLASSES, **ONE).genes == pytest.approx(expected.genes)
    assert eg.read_loci(folder).notes == ("Skipped 1 entry with no alignment: 'README'.",)
    assert (
        eg.fit_esl(loci, CLASSES, **ONE)
        .table("sites")
        .query("locus == 'two'")
        .eval("alignment_site - site")
        .eq(6)
        .all()
    )


def test_a_gene_in_two_groups_is_in_both(folder, write):
    listed = write("loci/one.fasta,loci/two.fasta\nloci/one.fasta, loci/flat.fasta\n", "list.txt")
    table = eg.fit_esl(listed, CLASSES, **ONE).table().set_index("gene")
    assert table.sites.to_dict() == {"one+two": 10, "one+flat": 9}
    assert table.bits["one+flat"] == 10


def test_codon_positions_and_windows():
    def sites(**settings):
        return (
            eg.fit_esl(GENES, CLASSES, **ONE, **settings).table().set_index("gene").variable_sites.to_dict()
        )

    assert (
        sites(groups="codons").items()
        >= {"one:codon1": 2, "one:codon2": 1, "one:codon3": 2, "two": 3}.items()
    )
    assert sites(groups="windows", window=4).items() >= {"one:1-4": 3, "one:5-6": 2, "two:1-4": 3}.items()
    with pytest.raises(eg.InputError, match="not whole codons"):
        eg.fit_esl({"g": dict.fromkeys(SPECIES, "ACGT")}, CLASSES, groups="codons")


def test_traits_and_morphology_sit_beside_sequences(write):
    table = (
        "Traits of 2020\nspecies;habitat;legs\na_one;Sea;4\nb;sea;\nc;SEA;2\nd;dry land;4\ne;dry "
        "land;2\nf;dry land;NA\n"
    )
    genes = {
        "two": GENES["two"],
        "bones": dict(zip(["a_one", *SPECIES[1:]], ["01", "01", "00", "10", "10", "11"], strict=True)),
    }
    fit = eg.fit_esl(
        eg.read_loci(genes, traits=write(table, "ecology.csv")), CLASSES, lambda1=0.1, lambda2=0.1, ridge=1
    )
    assert fit.genes.keys() == {"two", "bones", "ecology"}
    terms = {
        (term.site, term.state): term.weights[0] > 0 for term in fit.model.terms if term.locus == "ecology"
    }
    assert terms == {("habitat", "Sea"): True, ("habitat", "dry land"): False}
    new = pd.DataFrame({"legs": [2, 2], "habitat": ["air", "sea"]}, index=["x", "y"])
    predicted = eg.predict_esl(
        fit, eg.read_loci({}, traits=write(new.to_csv(index_label="species"), "new/ecology.csv"))
    )
    assert predicted.species[1]["sps"] > predicted.species[0]["sps"] == pytest.approx(fit.model.intercepts[0])


@pytest.mark.parametrize(
    "text",
    [
        "a_one 1\nb 1\nc +1\nd -1\ne -1.0\nf -1",
        "\ufeffSpecies,Trait\r\na one,yes\r\n\r\nb,Yes\r\nc,YES\r\n,\r\nd,no\r\ne,no\r\nf,No\r\n",
        "C4 grasses, 2020 survey\n\nname\tclass\na one\t1\nb\t1\nc\t1\nd\t0\ne\t0\nf\t0\n",
        'Table 1;\n"species";"x"\n"a one";1,0\nb;1,0\nc;1,0\nd;-1,0\ne;-1,0\nf;-1,0\n',
        "My list of three\na_one   1\nb   1\n# a remark\nc   1\nd  -1\ne  -1\nf  -1\n",
        "class,taxon,family\n1,a one,x\n\uff11,b,x\n1.,c,y\n-1,d,y\n\u22121,e,z\n-1,f,z\n",
        "species\na one\nb\nc\n",
    ],
)
def test_class_files_as_people_save_them(write, text):
    found, expected = (eg.fit_esl(GENES, classes, **ONE) for classes in (write(text), CLASSES))
    assert found.table("species").sps.tolist() == pytest.approx(expected.table("species").sps.tolist())


def test_zero_beside_minus_one_leaves_a_species_out():
    fit = eg.fit_esl(GENES, CLASSES | {"f": 0}, **ONE)
    assert (fit.classes, fit.species_left_out) == ({"1": 3, "-1": 2}, ["f"])
    assert fit.table("species").predicted.iloc[-1] == "-1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "a_onee 1\nb 1\nd -1\n",
            "'a_onee' in the classes matches no name in the loci. The nearest match is 'a one'",
        ),
        ("b 1\nzebra 1\nd -1\n", "'zebra' in the classes matches no name"),
        ("b 1\nc 1\n", "only the class '1'; the other is empty"),
        ("b 1\nb -1\n", "line 2: Repeated names: 'b'"),
        ("b 1\nc 1\nd -1 x\ne -1\nf -1\n", "line 3: The row has 3 cells"),
        ("b 0.1\nc 0.5\nd 0.7\n", "3 different values"),
        ("b yes\nc yes\nd no\ne no\nf nno\n", "one species only for 'nno'"),
        ("\n", "empty"),
        ("b 1\nc -1\n", "No site varies"),
    ],
)
def test_bad_classes(write, text, message):
    with pytest.raises(eg.InputError, match=message):
        eg.fit_esl(GENES, write(text), **ONE)


def test_bad_loci(folder, write):
    with pytest.raises(eg.InputError, match=r"line 2: The listed file 'loci/three\.fasta' is not in"):
        eg.read_loci(write("loci/one.fasta\nloci/three.fasta\n"))
    with pytest.raises(eg.InputError, match="can be read as one species or as two"):
        eg.read_loci({"x": {"Zea_mays": "A", "b": "C"}, "y": {"zea mays": "A", "b": "C"}})
    write(">b\nACGT\n>c\nACGT\n>d\nAC\n", "loci/ragged.fasta")
    with pytest.raises(eg.InputError, match=r"ragged\.fasta, line 5: .*'d' has 2 sites"):
        eg.read_loci(folder)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lambda1": 1.5}, "ratio from 0 to below 1"),
        ({"lambda2": "0.1:0.9:0"}, "ratio from 0 to below 1"),
        ({"lambda1": 0, "lambda2": 0}, "no penalty"),
        ({"lambda3": 0.2}, "Give them with --categories"),
        ({"window": 3}, "Give both"),
        ({"folds": 3}, "--folds needs"),
        ({"resample": "sites"}, "needs --bootstrap"),
        ({"bootstraps": 3}, "nearest match is 'bootstrap'"),
        ({"against": "sister"}, "--against needs"),
        ({"categories": {"x": ["y", "one"], "y": ["x"]}}, "hold each other"),
        ({"categories": {"x": ["onee"]}}, "nearest match is 'one'"),
    ],
)
def test_no_setting_is_ignored(settings, message):
    with pytest.raises(eg.InputError, match=message):
        eg.fit_esl(GENES, CLASSES, **settings)
