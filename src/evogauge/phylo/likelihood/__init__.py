"""The likelihood of a tree, its optimisation, and tree search."""
