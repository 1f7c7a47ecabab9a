"""Finding the report for a result."""

from importlib import import_module
from typing import Any

from evogauge.report.content import Content

# By name, so that describing one result loads no other analysis.
_DESCRIBERS = {
    "DifficultyPrediction": ("difficulty", "describe_prediction"),
    "Batch": ("difficulty", "describe_batch"),
    "TrainingResult": ("difficulty", "describe_training"),
    "ParsimonyResult": ("trees", "describe_parsimony"),
    "TreeComparison": ("trees", "describe_comparison"),
    "Consensus": ("trees", "describe_consensus"),
}


def describe(result: Any) -> Content:
    module, function = _DESCRIBERS[type(result).__name__]
    content: Content = getattr(import_module(f"evogauge.report.{module}"), function)(result)
    return content
