"""Times `stability` as a whole command beside smartpca and Pandora, on simulated cohorts."""

import argparse
import resource
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from timing import EVOGAUGE, print_row, run

import evogauge as eg
from evogauge.data.genotypes import MISSING, blocks_of, pack
from evogauge.formats.genotypes.lists import snps_of

POPULATIONS = 20


def write_cohort(prefix: Path, samples: int, snps: int, missing: float, projected: int) -> None:
    """Twenty drifted populations. The last samples are ancient: they lack half of their calls."""
    random = np.random.default_rng(0)
    population_of = np.arange(samples) % POPULATIONS
    lost = np.where(np.arange(samples) < samples - projected, missing, 0.5).astype(np.float32)
    calls = []
    for block in blocks_of(np.arange(snps), samples):
        ancestral = random.uniform(0.05, 0.95, (len(block), 1))
        drifted = random.beta(100 * ancestral, 100 * (1 - ancestral), (len(block), POPULATIONS))
        frequency = drifted.astype(np.float32)[:, population_of]
        lots = random.random(frequency.shape, np.float32)
        codes = (lots < frequency * (2 - frequency)).astype(np.uint8) + (lots < frequency**2)
        if lost.any():
            codes[random.random(codes.shape, np.float32) < lost] = MISSING
        calls.append(pack(codes))
    labels = [f"P{p}" for p in population_of[: samples - projected]] + ["Ancient"] * projected
    chromosomes = [str(1 + 22 * j // snps) for j in range(snps)]
    sites = snps_of(
        [f"rs{j}" for j in range(snps)],
        chromosomes,
        np.zeros(snps),
        100 * np.arange(1, snps + 1),
        ["A"] * snps,
        ["G"] * snps,
    )
    cohort = eg.Genotypes(
        tuple(f"s{i}" for i in range(samples)), tuple(labels), ("U",) * samples, sites, np.concatenate(calls)
    )
    eg.write_genotypes(cohort, prefix, "packedancestrymap", force=True)
    prefix.with_suffix(".pops").write_text("".join(f"P{p}\n" for p in range(POPULATIONS)))


def timed(command: Sequence[object]) -> tuple[float, float, float]:
    """CPU seconds, wall seconds and peak GB."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall, peak = run(command, {"OPENBLAS_NUM_THREADS": "1"})
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, wall, peak / 1e9


def report(case: str, ours: tuple[float, float, float], peer: float | None = None) -> None:
    beside = (f"{peer:.0f}", f"{peer / ours[0]:.1f}") if peer else ("", "")
    print_row(case, f"{ours[0]:.1f}", f"{ours[1]:.1f}", f"{ours[2]:.2f}", *beside)


def beside_smartpca(prefix: Path, smartpca: Path, snps: int, missing: float, projected: int) -> None:
    write_cohort(prefix, 813, snps, missing, projected)
    files = {
        "genotypename": "geno",
        "snpname": "snp",
        "indivname": "ind",
        "evecoutname": "evec",
        "evaloutname": "eval",
    }
    settings = [f"{key}: {prefix}.{ending}" for key, ending in files.items()] + [
        "numoutlieriter: 0",
        "numthreads: 1",
    ]
    settings += [f"poplistname: {prefix}.pops", "lsqproject: YES"] * bool(projected)
    prefix.with_suffix(".par").write_text("\n".join(settings) + "\n")
    command = [EVOGAUGE, "stability", prefix, "--replicates", 100, "--threads", 1]
    ours = timed(command + ["--reference", f"{prefix}.pops"] * bool(projected))
    report(f"813 x {snps:,}", ours, timed([smartpca, "-p", f"{prefix}.par"])[0])
    if not projected:
        report("The same, MDS on Fst", timed([*command, "--method", "mds"]))
        report("The same, 100 windows", timed([*command, "--resample", "windows"]))


def beside_pandora(prefix: Path, hapmap: Path, pandora: Path, smartpca: Path, replicates: int) -> None:
    genotypes = eg.read_genotypes(hapmap / "hapmap3.bed")
    eg.write_genotypes(genotypes, prefix, "eigenstrat", force=True)
    prefix.with_suffix(".ind").write_bytes((hapmap / "hapmap3.ind").read_bytes())
    config = prefix.with_suffix(".yaml")
    config.write_text(
        f"dataset_prefix: {prefix}\nresult_dir: {prefix}_results\nsmartpca: "
        f"{smartpca}\nn_replicates: {replicates}\n"
        "bootstrap_convergence_check: false\nkmeans_k: 5\nthreads: 1\nplot_results: false\nredo: true\n"
        "smartpca_optional_settings: {numoutlieriter: 0, numthreads: 1}\n"
    )
    ours = timed([EVOGAUGE, "stability", "--config", config, "--out", f"{prefix}_ours"])
    report(f"HapMap3, {replicates} replicates", ours, timed([pandora, "-c", config])[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=["medium", "projected", "pandora", "largest"])
    parser.add_argument("--smartpca", type=Path)
    parser.add_argument("--pandora", type=Path)
    parser.add_argument("--hapmap", type=Path, help="the folder of hapmap3.bed and hapmap3.ind")
    parser.add_argument("--pandora-replicates", type=int, default=100)
    options = parser.parse_args()
    print_row("Case", "CPU s", "Wall s", "GB", "Peer's CPU s", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder, "cohort")
        write_cohort(prefix, 60, 2000, 0.01, 2)
        run([EVOGAUGE, "stability", prefix])  # compiles the kernels
        if "medium" in options.cases:
            beside_smartpca(prefix, options.smartpca, 200_000, 0, 0)
        if "projected" in options.cases:
            beside_smartpca(prefix, options.smartpca, 605_775, 0.005, 13)
        if "pandora" in options.cases:
            beside_pandora(
                prefix, options.hapmap, options.pandora, options.smartpca, options.pandora_replicates
            )
        if "largest" in options.cases:
            write_cohort(prefix, 20_000, 100_000, 0, 0)
            report(
                "20,000 x 100,000, two threads",
                timed([EVOGAUGE, "stability", prefix, "--replicates", 20, "--threads", 2]),
            )


if __name__ == "__main__":
    main()
