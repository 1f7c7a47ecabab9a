import bz2
import gzip
import io
import lzma

import pytest
from Bio import Align, AlignIO
from hypothesis import given
from hypothesis import strategies as st

import evogauge as eg

ROWS = {"one": "ACGTACGTAC-T", "two": "ACGTTCGTACGT", "three": "AC-TACGTNCGA"}
FILES = {
    "fasta": ">one\nACGTAC\nGTAC-T\n>two a description\nACGT TCGT ACGT\n;comment\n>three\nAC-TACGTNCGA\n",
    "phylip": "3 12\none ACGTACGTAC-T\ntwo ACGTTCGTACGT\nthree AC-TACGTNCGA\n",
    "interleaved": "3 12\none ACGTAC\ntwo ACGTTC\nthree AC-TAC\n\nGTAC-T\nGTACGT\nGTNCGA\n",
    "names again": "3 12\none ACGTAC\ntwo ACGTTC\nthree AC-TAC\n\none GTAC-T\ntwo GTACGT\nthree GTNCGA\n",
    "sequential": "3 12\none\nACGTAC\nGTAC-T\ntwo ACGTTC\nGTACGT\nthree AC-TAC\nGTNCGA\n",
    "nexus": "#NEXUS\nbegin data;\ndimensions ntax=3 nchar=12;\nformat datatype=dna gap=- matchchar=.;\n"
    "matrix\none ACGTAC[a [b] c]GTAC-T\n'two' ....T.....G.\nthree AC-TAC\nGT{ACGT}CGA\n;\nend;\n",
    "transposed": "#NEXUS\nbegin taxa; taxlabels one two three; end;\nbegin characters; dimensions nchar=12;"
    "format transpose nolabels; matrix AAA CCC GG- TTT ATA CCC GGG TTT AAN CCC -GG TTA; end;\n",
    "one line": "#NEXUS\nbegin data; dimensions ntax=3 nchar=12; matrix one ACGTACGTAC-T two ACGTTCGTACGT "
    "three AC-TACGTNCGA; end;\n",
    "clustal": "CLUSTAL W\n\none ACGTAC 6\ntwo ACGTTC 6\nthree AC-TAC 5\n   ** * *\n\n"
    "one GTAC-T\ntwo GTACGT\nthree GTNCGA\n",
    "stockholm": "# STOCKHOLM 1.0\n#=GF ID x\none ACGTACGTAC-T\ntwo ACGTTCGTACGT\nthree AC-TACGTNCGA\n//\n",
}
VARIANTS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "lower case": lambda text: text.lower().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \t\n\n")).encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "title": lambda text: f"My alignment, 3 May\n\n{text}".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("dialect", FILES)
def test_every_way_of_saving_gives_the_same_alignment(write, dialect, variant):
    alignment = eg.read_alignment(write(VARIANTS[variant](FILES[dialect])))
    assert list(alignment.to_dict().items()) == list(ROWS.items())
    assert alignment.data_type == "dna"


NEXUS = "#NEXUS\nbegin data; dimensions ntax=2 nchar=4; format %s;\nmatrix\n%s\n; end;"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (bytes(range(256)), "binary"),
        (">a\nACGT\n".encode("utf-16"), "UTF-16"),
        (">caf\xe9\nACGT\n".encode("latin-1"), "line 1.*not UTF-8"),
        (b">a\n" + b"A" * 300 + b"\0\0", "line 2.*zero bytes"),
        (gzip.compress(b">a\nACGT\n" * 50)[:-9], "cut short"),
        ("hello world", "no format"),
        (">a\nACGT\n>b\nACG\n>c\nACGT\n", "line 3.*'b' has 3 sites"),
        (">a\nACGT\n>b\n", "'b' has 0 sites"),
        (">", "no name"),
        (">a\n>b\n", "empty"),
        (">a\nACGT\n>a\nACGT\n", "line 3.*Repeated names: 'a'"),
        (">a\nACGT\n>b\nAC!T\n", "'b' has '!' at site 3"),
        ("ACGTACGT\n>b\nACGTACGT\n", "above the first header"),
        (f">a\n{'ACGT' * 30}\n>b\n{'ACGT' * 29}ACGE\n", "DNA with the stray letters 'E'.*or as protein"),
        (f">a\n{'ACGT' * 9}01\n>b\n{'ACGT' * 9}10\n", "--partitions"),
        ("1000000000 10\na ACGTACGTAC\n", "1,000,000,000 taxa are past the limit"),
        ("100000 1000000000\na ACGT\n", "past the limit"),
        ("3 4\na ACGT\nb ACGT\n", "3 taxa, but 2 lines"),
        ("2 4\na ACGT\nb ACG\n", "line 3.*'b' has 3 sites"),
        ("2 4\na ACGT\nb ACGT\nc ACGT\n", "more data follows"),
        ("2 4\nA CC\nG G\nT T\nCAA\n", "interleaved.*sequential"),
        (FILES["nexus"][:110], "cut short"),
        (FILES["nexus"][:30], "cut short"),
        (FILES["stockholm"][:-4], "cut short"),
        (FILES["clustal"][:-8], "unequal length"),
        ("CLUSTAL W\n\na AC\nb AC\nb AG\n\na AC\nb AC\nb AG\n", "Repeated names: 'b'"),
        (NEXUS.replace("ntax=2", "ntax=1000000000") % ("", "a ACGT"), "past the limit"),
        (NEXUS % ("", "a ACG\nb ACGT"), "line 4.*'a' has 3 sites"),
        (NEXUS % ("", "a ACGT\na ACGT"), "Repeated names: 'a'"),
        (NEXUS % ("interleave", "abc AC\nb AC\nabd GT\nb GT"), "nearest match is 'abc'"),
        (NEXUS % ("datatype=continuous", "a 1 2 3 4\nb 1 2 3 4"), "'continuous' is not supported"),
        (NEXUS % ("datatype=dna", "a ACGT\nb AC1T"), "'1' at site 3"),
        ("(a,b,c);", "holds no alignment"),
    ],
)
def test_broken_files_name_the_cause(write, content, message):
    path = write(content)
    with pytest.raises(eg.InputError, match=message) as caught:
        eg.read_alignment(path)
    assert str(path) in str(caught.value)


def test_more_sequences_than_the_limit(write):
    with pytest.raises(eg.LimitError, match="200,000"):
        eg.read_alignment(write("".join(f">s{i}\nA\n" for i in range(200_001))))


def test_a_phylip_flag_settles_the_layout(write):
    body = "\nA CC\nG G\nT T\nCAA\n"
    assert eg.read_alignment(write("2 4 S" + body)).to_dict() == {"A": "CCGG", "T": "TCAA"}


def test_fasta_names_are_whole_headers_where_first_words_repeat(write):
    assert eg.read_alignment(write(">Homo a\nA\n>Homo b\nC\n>Pan c\nC\n")).names == (
        "Homo a",
        "Homo b",
        "Pan c",
    )


def test_a2m_without_dots_needs_its_name(write):
    text = ">a\nMKlvE\n>b\nM-E\n"
    assert eg.read_alignment(write(text, "x.a2m")).to_dict() == {"a": "MKLVE", "b": "M-..E"}
    with pytest.raises(eg.InputError, match=r"unequal length.*A2M"):
        eg.read_alignment(write(text, "x.fasta"))


def test_dots_for_the_first_sequence(write):
    alignment = eg.read_alignment(write(f">a\n{'ACGT' * 6}\n>b\n{'.' * 23}A\n"))
    assert alignment.sequence("b") == "ACGT" * 5 + "ACGA"
    assert eg.read_alignment(write(f">a\n{'ACGT' * 6}\n>b\n{'.' * 23}T\n")).sequence("b").count(".") == 23


def test_nexus_symbols(write):
    alignment = eg.read_alignment(
        write(NEXUS % ('gap=9 missing=N symbols="01X" equate="A=(01)"', "a 9nXa\nb {1 0}01x"))
    )
    assert alignment.to_dict() == {"a": "-?X(01)", "b": "{01}01X"}
    assert alignment.alphabets[0].states == "01X"


def test_several_nexus_matrices_are_joined(write):
    second = "begin characters; dimensions ntax=2 nchar=2; format datatype=standard; matrix\nb 01\nc 10;end;"
    alignment = eg.read_alignment(write(NEXUS % ("datatype=dna", "a ACGT\nb ACGA") + second))
    assert alignment.to_dict() == {"a": "ACGT??", "b": "ACGA01", "c": "????10"}
    assert (alignment.data_type, len(alignment.partitions)) == ("mixed", 2)


name = st.text("abZ19_é中'()[];,:>#-= ", min_size=1, max_size=14).map(str.strip).filter(bool)
names = st.lists(name, min_size=1, max_size=6, unique_by=lambda text: text.replace(" ", "_"))


@given(names, st.integers(1, 200), st.sampled_from(["ACGT-N?", "MKLVE-X*", "012?-"]), st.randoms())
def test_round_trips(tmp_path_factory, names, sites, symbols, random):
    rows = {name: "".join(random.choices(symbols, k=sites)) for name in names}
    data_type = {"A": "dna", "M": "protein", "0": "morphological"}[symbols[0]]
    folder = tmp_path_factory.mktemp("round")
    for name in ("a.fasta", "a.phy", "a.nex.gz"):
        notes = eg.write_alignment(eg.as_alignment(rows, data_type), folder / name)
        expected = {key.replace(" ", "_"): row for key, row in rows.items()} if notes else rows
        assert eg.read_alignment(folder / name, data_type).to_dict() == expected


@given(st.sampled_from(list(FILES.values())), st.data())
def test_damage_gives_an_alignment_or_an_input_error(tmp_path_factory, text, data):
    start = data.draw(st.integers(0, len(text)))
    stop = data.draw(st.integers(start, len(text)))
    path = tmp_path_factory.mktemp("damage") / "file"
    path.write_text(text[:start] + data.draw(st.text(";[]'(){}>#=\n 0Aé", max_size=3)) + text[stop:], "utf-8")
    try:
        alignment = eg.read_alignment(path)
    except eg.InputError as error:
        assert error.file == str(path)
    else:
        assert alignment.residues.shape == (len(set(alignment.names)), alignment.sites)


def test_biopython_objects():
    text = "".join(f">{name}\n{row}\n" for name, row in ROWS.items())
    for source in (AlignIO.read(io.StringIO(text), "fasta"), Align.read(io.StringIO(text), "fasta")):
        assert eg.as_alignment(source).to_dict() == ROWS
        assert eg.predict_difficulty(source).taxa == 3
