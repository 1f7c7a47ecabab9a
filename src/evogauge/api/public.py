"""The names under `evogauge`."""

from evogauge.api.difficulty import predict_difficulty
from evogauge.api.likelihood import assess_trees, evaluate_tree, search_tree
from evogauge.api.measuring import measure_difficulty
from evogauge.api.stability import assess_stability
from evogauge.api.training import train_difficulty
from evogauge.api.trees import compare_trees, consensus_tree, parsimony_tree
from evogauge.core.batch import Batch, Failure
from evogauge.core.errors import EvogaugeError, InputError, LimitError, OutputError
from evogauge.data.alignment import Alignment
from evogauge.data.genotypes import Genotypes, Matrix
from evogauge.data.partition import Partition
from evogauge.data.tree import Tree
from evogauge.difficulty.measurement import MeasuredDifficulty
from evogauge.difficulty.model import DifficultyModel
from evogauge.difficulty.model_file import read_model, write_model
from evogauge.difficulty.prediction import DifficultyPrediction
from evogauge.formats.genotypes.files import read_genotypes, write_genotypes
from evogauge.formats.inspection import convert_file, inspect_file
from evogauge.formats.newick import newick_text
from evogauge.formats.reading import read_alignment, read_partitions, read_tree, read_trees
from evogauge.formats.sources import as_alignment, as_trees
from evogauge.formats.writing import write_alignment, write_trees
from evogauge.phylo.models.model import Model
from evogauge.phylo.models.parsing import parse_model
from evogauge.simulate.genotypes import simulate_genotypes
from evogauge.stability.assessment import Stability
from evogauge.stability.settings import StabilitySettings

__all__ = [
    "Alignment",
    "Batch",
    "DifficultyModel",
    "DifficultyPrediction",
    "EvogaugeError",
    "Failure",
    "Genotypes",
    "InputError",
    "LimitError",
    "Matrix",
    "MeasuredDifficulty",
    "Model",
    "OutputError",
    "Partition",
    "Stability",
    "StabilitySettings",
    "Tree",
    "as_alignment",
    "as_trees",
    "assess_stability",
    "assess_trees",
    "compare_trees",
    "consensus_tree",
    "convert_file",
    "evaluate_tree",
    "inspect_file",
    "measure_difficulty",
    "newick_text",
    "parse_model",
    "parsimony_tree",
    "predict_difficulty",
    "read_alignment",
    "read_genotypes",
    "read_model",
    "read_partitions",
    "read_tree",
    "read_trees",
    "search_tree",
    "simulate_genotypes",
    "train_difficulty",
    "write_alignment",
    "write_genotypes",
    "write_model",
    "write_trees",
]
