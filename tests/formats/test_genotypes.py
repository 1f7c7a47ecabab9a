import gzip

import numpy as np
import pgenlib
import pytest

import evogauge as eg
from evogauge.formats.genotypes.eigensoft import name_hash
from tests.naive_stability import as_genotypes, random_calls

CALLS = random_calls(3, 3, 210, missing=0.1)
CODES = np.nan_to_num(CALLS, nan=3).astype(int)
SAMPLES, SNPS = [f"s{i}" for i in range(9)], [f"rs{j}" for j in range(210)]


def high_bits_first(rows):
    return b"".join(
        int("".join(f"{code:02b}" for code in row).ljust(8 * max(48, -(-len(row) // 4)), "0"), 2).to_bytes(
            max(48, -(-len(row) // 4))
        )
        for row in rows
    )


def write_set(kind, folder):
    """Each format written straight from its definition."""
    eg.write_genotypes(as_genotypes(CALLS, 3), folder / ("x.bed" if kind in ("bed", "pgen") else "x.geno"))
    hashes = name_hash(SAMPLES), name_hash(SNPS)
    vcf = "##fileformat=VCFv4.2\n##contig=<ID=1>\n" + '##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
    vcf += "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *SAMPLES]) + "\n"
    for j, (alt, codes) in enumerate(
        [*(("A", column) for column in CODES.T), ("A,C", CODES[:, 0]), ("GT", CODES[:, 0])]
    ):
        vcf += (
            "\t".join(
                [
                    f"1\t{j + 1}\trs{j}\tG\t{alt}\t.\t.\t.\tGT",
                    *(("0/0", "1|0", "1/1", "./1")[c] for c in codes),
                ]
            )
            + "\n"
        )
    contents = {
        "eigenstrat": (
            "x.geno",
            "\r\n\r\n".join("".join("0129"[c] for c in column) for column in CODES.T).encode("utf-8-sig"),
        ),
        "ancestrymap": (
            "x.geno",
            "".join(f"rs{j} s{i} {c}\n" for (i, j), c in np.ndenumerate(CODES) if c < 3).encode(),
        ),
        "packedancestrymap": (
            "x.geno",
            (b"GENO 9 210 %x %x" % hashes).ljust(48, b"\0") + high_bits_first(CODES.T),
        ),
        "tgeno": ("x.geno", (b"TGENO 9 210 %x %x" % hashes).ljust(48, b"\0") + high_bits_first(CODES)),
        "ped": (
            "x.ped",
            "".join(
                f"F s{i} 0 0 1 2 {' '.join(('G G', 'a g', 'A A', '0 0')[c] for c in row)}\n"
                for i, row in enumerate(CODES)
            ).encode(),
        ),
        "vcf": ("x.vcf.gz", gzip.compress(vcf.encode())),
    }
    if kind == "pgen":
        with pgenlib.PgenWriter(bytes(folder / "x.pgen"), 9, 210, False) as writer:
            writer.append_biallelic_batch(np.where(CODES.T == 3, -9, CODES.T).astype(np.int8, order="C"))
        (folder / "x.psam").write_text("\n".join(["#IID", *SAMPLES]))
        (folder / "x.pvar").write_text(
            "##x\n#CHROM POS ID REF ALT\n" + "".join(f"1 {j + 1} rs{j} G A\n" for j in range(210))
        )
    if kind in contents:
        (folder / "x.map").write_text("".join(f"1 rs{j} 0 {j + 1}\n" for j in range(210)))
        (folder / contents[kind][0]).write_bytes(contents[kind][1])
    return folder / (contents[kind][0] if kind in contents else f"x.{kind}")


@pytest.mark.parametrize(
    "kind", ["eigenstrat", "ancestrymap", "packedancestrymap", "tgeno", "bed", "ped", "pgen", "vcf"]
)
def test_every_format_gives_the_same_calls_and_result(tmp_path, kind):
    genotypes = eg.read_genotypes(write_set(kind, tmp_path))
    assert (genotypes.format, list(genotypes.samples), genotypes.snps.ids.tolist()) == (kind, SAMPLES, SNPS)
    calls = genotypes.decode(np.arange(210)).T
    np.testing.assert_array_equal(np.where(genotypes.snps.counted == "A", calls, 2 - calls), CALLS)
    assert genotypes.left_out == ({"more than two alleles": 1, "not a SNP": 1} if kind == "vcf" else {})
    ours, expected = (
        eg.assess_stability(each, components=3, replicates=5) for each in (genotypes, as_genotypes(CALLS))
    )
    assert ours.ps == pytest.approx(expected.ps, abs=1e-5)


def test_writers_follow_the_definitions(tmp_path, cli):
    source = write_set("packedancestrymap", tmp_path)
    assert cli("convert", source, tmp_path / "y.geno", "--format", "packedancestrymap").status == 0
    assert (tmp_path / "y.geno").read_bytes()[48:] == source.read_bytes()[48:]
    assert cli("convert", tmp_path / "y", tmp_path / "z.bed").status == 0
    counts = np.empty((210, 9), np.int8)
    with pgenlib.PgenReader(bytes(tmp_path / "z.bed"), 9) as reader:
        reader.read_range(0, 210, counts)
    np.testing.assert_array_equal(np.where(counts < 0, 3, counts).T, CODES)
    (record,) = cli("inspect", tmp_path / "z.fam", "--json").records
    assert (record["format"], record["taxa"], record["snps"], record["populations"]) == ("bed", 9, 210, {})


@pytest.mark.parametrize(
    ("kind", "name", "change", "message"),
    [
        ("packedancestrymap", "x.ind", lambda text: text.replace(b"s1", b"t1"), r"hash.*\.ind"),
        ("packedancestrymap", "x.geno", lambda text: text[:-5], "bytes of calls"),
        ("tgeno", "x.snp", lambda text: text.partition(b"\n")[2], "header.*209 SNPs"),
        ("eigenstrat", "x.ind", lambda text: text + b"more U P\n", "line 1.*9 calls.*10 samples"),
        ("eigenstrat", "x.geno", lambda text: text[:-1] + b"5", "not 0, 1, 2 or 9"),
        ("eigenstrat", "x.ind", lambda text: text.replace(b"P2", b"P 2"), "line 7.*4 columns"),
        ("eigenstrat", "x.ind", lambda text: text.replace(b"s1", b"s0"), "Repeated names: 's0'"),
        ("bed", "x.bed", lambda text: text + b"\0", "631 bytes"),
        ("bed", "x.bed", lambda text: b"", "does not start"),
        ("ped", "x.ped", lambda text: text[:-9], "line 9.*columns"),
        ("pgen", "x.psam", lambda text: text + b"\nmore", "does not fit"),
        ("vcf", "x.vcf.gz", lambda text: b"nonsense", "not sound VCF"),
        ("vcf", "x.vcf.gz", lambda text: text[:-200], "cut short"),
    ],
)
def test_broken_sets(tmp_path, kind, name, change, message):
    path = write_set(kind, tmp_path)
    (tmp_path / name).write_bytes(change((tmp_path / name).read_bytes()))
    with pytest.raises(eg.InputError, match=message):
        eg.read_genotypes(path)


def test_a_prefix_of_two_sets_names_both(tmp_path):
    write_set("ped", tmp_path)
    with pytest.raises(eg.InputError, match=r"x\.geno or .*x\.ped"):
        eg.read_genotypes(tmp_path / "x")


@pytest.mark.parametrize(
    "text",
    [
        "a,1.5,2\nb,3,NA",
        "My table\nid;x;y\n;;\na;1,5;2\nb;3;",
        "x y\na 1.5 2\nb 3 nan",
        "sample\t1\t2\na\t1.5\t2\nb\t3\t",
    ],
)
def test_numeric_tables(write, text):
    matrix = eg.read_genotypes(write(text))
    assert matrix.samples == ("a", "b")
    np.testing.assert_array_equal(matrix.values, [[1.5, 2], [3, np.nan]])


def test_npy_files_run_no_pickle(tmp_path):
    np.save(tmp_path / "x.npy", CALLS)
    np.testing.assert_array_equal(eg.read_genotypes(tmp_path / "x.npy").values, CALLS)
    np.save(tmp_path / "x.npy", np.array([{}]))
    with pytest.raises(eg.InputError, match="not an array of numbers"):
        eg.read_genotypes(tmp_path / "x.npy")


def test_numeric_names_under_a_heading_are_not_a_feature(write):
    matrix = eg.read_genotypes(write("Animal ID,x,y\n101,1,2\n102,3,4"))
    assert (matrix.samples, matrix.values.tolist()) == (("101", "102"), [[1, 2], [3, 4]])


def test_spreadsheet_habits(write):
    assert eg.read_genotypes(write("a,1,2,\nb,3,4,\n")).values.tolist() == [[1, 2], [3, 4]]
    with pytest.raises(eg.InputError, match=r"line 3.*sums up"):
        eg.read_genotypes(write("a,1,2\nb,3,4\nTotal,4,6"))
