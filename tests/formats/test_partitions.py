import pytest

import evogauge as eg

MIXED = ">a\nACGTMKLV0101\n>b\nACGANKLE0111\n"


@pytest.mark.parametrize(
    "text",
    [
        "DNA, first = 1-6\\3, 2-6/3\nGTR{1,2}+G, second = 3 - 6 \\ 3 # third positions\n",
        "#nexus\nbegin sets; charset first = 1-6\\3 2-.\\3; charset second = 3 6; end;",
        "#nexus\nbegin sets; charset first=1 2 4-5; charset second=3,6; charset x=1-2;\n"
        "charpartition p = HKY:first, GTR{1,2}+G: second; end;",
        "#nexus\nbegin mrbayes; charset first=1 2 4-5; charset second=3 6; partition a = 1: all;"
        "partition b = 2: first, second; set partition=b; end;",
    ],
)
def test_dialects(write, text):
    partitions = eg.read_partitions(write(text))
    assert {p.name: p.indices(6).tolist() for p in partitions} == {"first": [0, 1, 3, 4], "second": [2, 5]}


@pytest.mark.parametrize("models", [("DNA", "LG+G", "MULTI2_MK"), ("x", "y", "z")])
def test_partitions_give_each_site_its_type(write, models):
    partitions = write("{}, a = 1-4\n{}, b = 5-8\n{}, c = 9-12\n".format(*models), "parts")
    alignment = eg.read_alignment(write(MIXED), partitions=partitions)
    types = [alignment.alphabets[index].data_type for index in alignment.site_alphabet]
    assert types == ["dna"] * 4 + ["protein"] * 4 + ["morphological"] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("DNA, a = 1-4\nLG, b = 4-8", "Site 4 is in both 'a' and 'b'"),
        ("DNA, a = 1-4\nLG, b = 5-9999999999", "reaches site 9,999,999,999"),
        ("DNA, a = 0-4", "counted from 1"),
        ("DNA, a = 4-1", "empty"),
        ("DNA, a = 1-4\nnonsense", "line 2.*not a partition"),
        ("DNA, a = 1-12", "'L' at site 7"),
    ],
)
def test_broken_partitions(write, text, message):
    with pytest.raises(eg.InputError, match=message):
        eg.read_alignment(write(MIXED), partitions=write(text, "parts"))
