"""A sparse model as JSON."""

from pathlib import Path
from typing import Any

from evogauge.core.output import write_file
from evogauge.esl.encoding import Coding
from evogauge.esl.hypothesis import Outcome, task_names
from evogauge.esl.model import EslModel, Shape, Term
from evogauge.formats.text import FilePath
from evogauge.formats.versioned import finite, read_versioned, versioned_bytes

_KIND, _FORMAT = "sparse model", 1


def esl_model_bytes(model: EslModel) -> bytes:
    return versioned_bytes(_KIND, _FORMAT, vars(model) | {"coding": model.coding._asdict()})


def write_esl_model(model: EslModel, path: FilePath, force: bool = False) -> None:
    write_file(Path(path), esl_model_bytes(model), force)


def read_esl_model(path: FilePath) -> EslModel:
    """From a model file, or from the folder of the fit that wrote one."""
    return read_versioned(model_path(path), _KIND, _FORMAT, "esl fit --out", _parse)


def model_path(path: FilePath) -> FilePath:
    return Path(path) / "model.json" if Path(path).is_dir() else path


def _parse(stored: Any) -> EslModel:
    model = EslModel(
        tuple(Outcome(str(name), tuple(map(str, classes))) for name, classes in stored["outcomes"]),
        Coding(**{name: bool(value) for name, value in stored["coding"].items()}),
        tuple(map(finite, stored["intercepts"])),
        {name: Shape(int(sites), str(data_type)) for name, (sites, data_type) in stored["loci"].items()},
        tuple(
            Term(
                str(gene),
                str(locus),
                site if isinstance(site, str) else int(site),
                str(state),
                tuple(map(finite, weights)),
            )
            for gene, locus, site, state, weights in stored["terms"]
        ),
    )
    sizes = {
        len(model.intercepts),
        len(task_names(model.outcomes)),
        *(len(term.weights) for term in model.terms),
    }
    fewest_classes = min(len(outcome.classes) for outcome in model.outcomes)
    if len(sizes) > 1 or fewest_classes < 2 or not {term.locus for term in model.terms} <= model.loci.keys():
        raise ValueError("inconsistent model")
    return model
