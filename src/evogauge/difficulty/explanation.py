"""Why an alignment gets its score: exact Shapley values against typical alignments."""

import math
from collections.abc import Mapping
from itertools import combinations
from statistics import fmean

from evogauge.difficulty.model import SOURCES, DifficultyModel

BASE = "base"


def explain(model: DifficultyModel, features: Mapping[str, float], data_type: str) -> dict[str, float]:
    """The mean score of the model's background, and then what each feature adds to it, the largest first."""
    own, sources = model.inputs_of(features, data_type), [SOURCES[name] for name in model.inputs]
    players = list(dict.fromkeys(sources))
    worth = {
        frozenset(known): fmean(
            model.at(
                [
                    ours if source in known else theirs
                    for source, ours, theirs in zip(sources, own, row, strict=True)
                ]
            )
            for row in model.background
        )
        for size in range(len(players) + 1)
        for known in combinations(players, size)
    }
    shares = {
        player: math.fsum(
            (worth[known | {player}] - value) / (len(players) * math.comb(len(players) - 1, len(known)))
            for known, value in worth.items()
            if player not in known
        )
        for player in players
    }
    return {BASE: worth[frozenset()], **dict(sorted(shares.items(), key=lambda item: -abs(item[1])))}
