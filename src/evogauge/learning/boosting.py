"""Fitting boosted trees with LightGBM, and tuning them with Optuna."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.extras import import_extra
from evogauge.learning.trees import BoostedTrees

_FIXED = {
    "verbose": -1,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "feature_pre_filter": False,
}
_MOST_ROUNDS, _PATIENCE = 1000, 40


def best_rounds(
    settings: Mapping[str, Any], x: Array, y: Array, weights: Array, held: Array
) -> tuple[int, float]:
    """The number of trees with the lowest loss on the `held` rows, and that loss."""
    import lightgbm

    seen, unseen = (lightgbm.Dataset(x[rows], y[rows], weight=weights[rows]) for rows in (~held, held))
    stop = lightgbm.early_stopping(_PATIENCE, verbose=False)
    booster = lightgbm.train(_FIXED | dict(settings), seen, _MOST_ROUNDS, [unseen], callbacks=[stop])
    return max(booster.best_iteration, 1), float(min(booster.best_score["valid_0"].values()))


def fit_trees(
    settings: Mapping[str, Any], x: Array, y: Array, weights: Array, rounds: int
) -> tuple[BoostedTrees, Array]:
    """With each feature's gain."""
    import lightgbm

    booster = lightgbm.train(_FIXED | dict(settings), lightgbm.Dataset(x, y, weight=weights), rounds)
    nodes: list[list[float]] = []

    def add(node: Mapping[str, Any]) -> int:
        index = len(nodes)
        nodes.append([-1, node.get("leaf_value", 0.0), 0, 0])
        if "split_feature" in node:
            nodes[index] = [
                node["split_feature"],
                node["threshold"],
                add(node["left_child"]),
                add(node["right_child"]),
            ]
        return index

    roots = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    return BoostedTrees.restored({"roots": roots, "nodes": nodes}, x.shape[1]), np.asarray(
        booster.feature_importance("gain")
    )


def tuned(
    settings: Mapping[str, Any], loss: Callable[[dict[str, Any]], float], trials: int, seed: int
) -> dict[str, Any]:
    """The best of `settings` and `trials` others, within the bounds of Trost and others 2024."""
    optuna = import_extra("optuna", "tune")
    optuna.logging.set_verbosity(optuna.logging.WARNING)

    def objective(trial: Any) -> float:
        trial.suggest_int("num_leaves", 2, 20)
        trial.suggest_float("learning_rate", 0.02, 0.2, log=True)
        trial.suggest_float("feature_fraction", 0.3, 1)
        trial.suggest_float("lambda_l1", 1e-3, 3, log=True)
        trial.suggest_float("lambda_l2", 1e-2, 30, log=True)
        return loss(dict(settings) | trial.params)

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % 2**32))
    study.optimize(objective, trials)
    return dict(settings) | (study.best_params if study.best_value < loss(dict(settings)) else {})
