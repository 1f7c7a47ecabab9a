"""Pandora's YAML configuration, as the options of `stability`."""

from pathlib import Path
from typing import Any

from evogauge.core.errors import InputError
from evogauge.core.wording import listed
from evogauge.formats.text import FilePath, decode, read_bytes, reading

_OPTIONS = {
    "n_components": ("components", int),
    "kmeans_k": ("clusters", int),
    "support_value_rogue_cutoff": ("cutoff", float),
    "bootstrap_convergence_tolerance": ("tolerance", float),
    "seed": ("seed", int),
    "threads": ("threads", int),
    "redo": ("force", bool),
}
_SMARTPCA_OPTIONS = {"numchrom": ("autosomes", int), "numoutlieriter": ("outlier_rounds", int)}
# These choose programs, or say what the content already tells.
_WITHOUT_EFFECT = ("smartpca", "convertf", "file_format", "verbosity", "numthreads", "lsqproject")
_AS_WE_DO = {"keep_replicates": False, "plot_dim_x": 0, "plot_dim_y": 1}


def read_pandora_config(path: FilePath) -> tuple[dict[str, Any], list[str]]:
    """The options, and notes that name the keys that cannot be honoured."""
    import yaml

    with reading(path):
        try:
            config = yaml.safe_load(decode(read_bytes(path)))
            if not isinstance(config, dict) or "dataset_prefix" not in config:
                raise InputError("A Pandora configuration needs the key dataset_prefix.")
            return _options(
                {key: value for key, value in config.items() if value is not None}, Path(path).parent
            )
        except (yaml.YAMLError, TypeError, ValueError, KeyError, RecursionError) as error:
            raise InputError(f"The file is not a Pandora configuration: {error}") from error


def _options(config: dict[str, Any], folder: Path) -> tuple[dict[str, Any], list[str]]:
    def located(name: str) -> str:
        """As in Pandora from the working folder or, if nothing is there, beside the configuration."""
        here = Path(name)
        return (
            name
            if here.parent.is_dir() and any(p.name.startswith(here.name) for p in here.parent.iterdir())
            else str(folder / name)
        )

    smartpca = dict(config.pop("smartpca_optional_settings", {}))
    options: dict[str, Any] = {
        "genotypes": located(str(config.pop("dataset_prefix"))),
        "components": 10,
        "autosomes": 22,
    }
    options["method"] = str(config.pop("embedding_algorithm", "pca")).lower()
    options["resample"] = {"BOOTSTRAP": "snps", "SLIDING_WINDOW": "windows"}[
        str(config.pop("analysis_mode", "bootstrap")).upper()
    ]
    is_checked = config.pop("bootstrap_convergence_check", True) and options["resample"] != "windows"
    options["most_replicates" if is_checked else "replicates"] = int(config.pop("n_replicates", 100))
    options["no_report"] = not config.pop("plot_results", True)
    options["shrink"] = str(smartpca.pop("shrinkmode", "no")).lower() in ("yes", "true")
    if "result_dir" in config:
        options["out"] = Path(config.pop("result_dir"))
    if "embedding_populations" in config:
        options["reference"] = located(str(config.pop("embedding_populations")))
    for given, known in ((config, _OPTIONS), (smartpca, _SMARTPCA_OPTIONS)):
        options |= {name: convert(given.pop(key)) for key, (name, convert) in known.items() if key in given}
    rest = [
        str(key)
        for key, value in (config | smartpca).items()
        if key not in _WITHOUT_EFFECT and _AS_WE_DO.get(key, ...) != value
    ]
    notes = [f"These keys of the configuration are not honoured: {listed(rest, len(rest))}."] if rest else []
    if options["method"] == "pca" and options.get("outlier_rounds") != 0:
        notes.append(
            "Pandora removes outliers in each replicate. Here that is done once, and only if "
            "numoutlieriter is set."
        )
    return options, notes
