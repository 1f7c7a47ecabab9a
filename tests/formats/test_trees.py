import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evogauge as eg
from tests import naive


def test_labels_lengths_comments_and_supports(write):
    tree = eg.read_tree(
        write("[&R] ( 'it''s; (a)':1e-2 ,\n(b_c[&x={1,2}]:-1,O'Brien: 2)80/95:0.5 [c], 'd' )root;")
    )
    assert tree.names == ("it's; (a)", "b_c", "O'Brien", "d")
    assert tree.parents.tolist() == [-1, 0, 0, 2, 2, 0]
    np.testing.assert_array_equal(tree.lengths, [np.nan, 0.01, 0.5, -1, 2, np.nan])
    assert tree.supports == ((), (), (80, 95), (), (), ())


def test_translate_leaves_support_values_alone(write):
    tree = eg.read_tree(
        write("#NEXUS\nbegin trees; translate 1 a, 2 'b b', 3 c; tree * t = [&U] ((1,2)3,3); end;")
    )
    assert (eg.newick_text(tree), tree.name) == ("((a,'b b')3,c);", "t")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((a,b),c", "cut short"),
        ("(a,b));", "outside"),
        ("(a,b)(c,d);", "missing before"),
        ("(a,b,c)\n(a,b,c);", "missing before"),
        ("(a,\nb:x);", "line 1.*'x' is not a number"),
        ("(a,b:nan);", "not a number"),
        ("(a,,c);", "Tip 2 has no name"),
        ("(a,b[,c);", "never closes"),
        ("('a,b,c);", "quote"),
        ("(a,b,c);(a,b,c);", "2 trees"),
    ],
)
def test_broken_trees(write, text, message):
    with pytest.raises(eg.InputError, match=message):
        eg.read_tree(write(text))


@given(
    st.lists(st.text("ab1_é'\"()[];,: -=", min_size=1), min_size=2, max_size=9, unique=True),
    st.integers(0, 99),
)
def test_round_trips(tmp_path_factory, names, seed):
    random = np.random.default_rng(seed)
    shape = naive.random_tree(random, [str(i) for i in range(len(names))], 4)
    labels = tuple(names[int(label)] if label else "" for label in shape.labels)
    tree = eg.Tree(shape.parents, labels, random.random(len(labels)))
    for name in ("t.nwk", "t.nex"):
        path = tmp_path_factory.mktemp("trees") / name
        eg.write_trees(tree, path)
        copy = eg.read_tree(path)
        assert (copy.parents.tolist(), copy.labels) == (tree.parents.tolist(), tree.labels)
        assert copy.lengths.tolist() == tree.lengths.tolist()


def test_any_depth(write):
    text = "(" * 49_999 + "t0" + "".join(f",t{i})" for i in range(1, 50_000)) + ";"
    tree = eg.read_tree(write(text))
    assert eg.newick_text(tree) == text
    assert eg.compare_trees([tree, tree]).mean_rf == 0
