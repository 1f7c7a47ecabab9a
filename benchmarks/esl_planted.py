"""How well sparse learning finds planted genes and a planted stranger. Run it as a module, from the root."""

from benchmarks.timing import print_row
from tests.planted import planted_genes, planted_stranger, recovery

# The defaults were chosen on seeds below 100.
SEEDS = range(200, 240)
SETTINGS = {
    "Default": {},
    "100 steps": {"steps": 100},
    "One converged model": {"lambda1": 0.1, "lambda2": 0.2},
}


def main() -> None:
    data = [[plant(seed) for seed in SEEDS] for plant in (planted_genes, planted_stranger)]
    results = [recovery(*data, **settings) for settings in SETTINGS.values()]
    print_row("Measure", *SETTINGS)
    for measure in results[0]:
        print_row(measure, *(f"{result[measure]:.2f}" for result in results))


if __name__ == "__main__":
    main()
