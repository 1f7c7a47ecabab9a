from collections import Counter

import numpy as np
import pytest

import evogauge as eg
from tests import naive
from tests.shared_data import table


def random_trees(seed):
    random = np.random.default_rng(seed)
    names = [f"t{i}" for i in range(random.integers(4, 12))]
    pool = [naive.random_tree(random, names, random.integers(2, 5)) for _ in range(4)]
    trees = [pool[i] for i in random.integers(4, size=7)]
    return trees, [naive.splits(naive.edges_of(tree)) for tree in trees]


@pytest.mark.parametrize("seed", range(30))
def test_comparison_equals_its_twin(seed):
    trees, splits = random_trees(seed)
    result = eg.compare_trees(trees)
    distances = np.array([[len(a ^ b) for b in splits] for a in splits])
    assert result.rf_matrix().tolist() == distances.tolist()
    assert result.mean_rf == pytest.approx(distances.sum() / 42)
    assert result.unique_topologies == len(set(map(frozenset, splits)))
    assert (np.equal.outer(result.topologies, result.topologies) == (distances == 0)).all()


@pytest.mark.parametrize("seed", range(30))
def test_consensus_equals_its_twin(seed):
    trees, splits = random_trees(seed)
    counts = Counter(split for own in splits for split in own)

    def found(*arguments, **options):
        return naive.splits(naive.edges_of(eg.consensus_tree(trees, *arguments, **options).tree))

    assert found("strict") == {split for split in counts if counts[split] == 7}
    assert found() == {split for split in counts if counts[split] >= 4}
    assert found(threshold=0.7) == {split for split in counts if counts[split] >= 5}
    extended = found("extended")
    assert extended <= counts.keys()
    for split in counts.keys() - extended:
        rivals = [other for other in extended if split & other and split - other and other - split]
        assert max(counts[rival] for rival in rivals) >= counts[split]


def test_consensus_labels_and_an_even_split():
    trees = ["((a,b),c,(d,e));"] * 2 + ["((a,c),b,(d,e));", "((a,c),d,(b,e));"]
    assert eg.newick_text(eg.consensus_tree(trees).tree) == "(a,b,c,(d,e)75);"


def test_rooting_single_children_and_underscores_change_nothing():
    trees = ["((a,b),('c c',(d,e)));", "(e,d,(c_c,((b,a))));", "((((a,(b,(c_c,(d,e)))))));"]
    assert eg.compare_trees(trees).unique_topologies == 1


def test_trees_on_other_taxa_are_refused():
    with pytest.raises(eg.InputError, match="'e' in tree 1 is not in tree 2"):
        eg.compare_trees(["(a,b,(c,d,e));", "(a,b,(c,d));"])


def test_distances_equal_raxml_ng(shared, unpacked):
    for label in table(shared / "difficulty/labels.tsv"):
        result = eg.compare_trees(unpacked("difficulty/searches") / label["id"] / "ml_trees.nwk")
        assert result.mean_relative_rf == pytest.approx(float(label["rf_all"]), abs=1e-5)
        assert result.unique_topologies == int(label["unique_all"])
