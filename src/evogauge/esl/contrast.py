"""Two hypotheses, compared gene by gene."""

from collections.abc import Callable
from dataclasses import dataclass, field

from evogauge.core.tables import Rows, Tabular
from evogauge.esl.evidence import ranked
from evogauge.esl.fitting import EslFit


@dataclass(frozen=True, eq=False)
class Contrast(Tabular):
    """`genes` are the first hypothesis's GSS less the second's, the largest difference first."""

    genes: dict[str, float]
    hss: tuple[float, float]
    hypotheses: tuple[str, str]
    notes: list[str]
    fits: tuple[EslFit, EslFit] = field(repr=False)

    def tables(self) -> dict[str, Callable[[], Rows]]:
        return {"genes": self._gene_rows, "species": self._species_rows}

    def _gene_rows(self) -> Rows:
        rows = [{"gene": gene, "difference": difference} for gene, difference in self.genes.items()]
        for which, fit in zip(("first", "second"), self.fits, strict=True):
            own = {row["gene"]: row for row in fit.evidence.gene_rows()}
            for row in rows:
                cells = own[row["gene"]]
                row |= {
                    f"{key}_{which}": cells[key]
                    for key in ("gss", "gss_error", "support", "p_value")
                    if key in cells
                }
        return rows

    def _species_rows(self) -> Rows:
        return [
            {"hypothesis": name, **row}
            for name, fit in zip(self.hypotheses, self.fits, strict=True)
            for row in fit.evidence.species_rows()
        ]


def contrast_of(first: EslFit, second: EslFit, names: tuple[str, str]) -> Contrast:
    genes = first.evidence.study.encoded.groups.names
    differences = first.evidence.trained.gss - second.evidence.trained.gss
    found = {
        genes[gene]: float(differences[gene])
        for gene in ranked(genes, abs(differences))
        if genes[gene] in first.genes or genes[gene] in second.genes
    }
    notes = list(dict.fromkeys(first.notes + second.notes))
    return Contrast(found, (first.hss, second.hss), names, notes, (first, second))
