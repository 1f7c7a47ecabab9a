"""VCF and BCF, through htslib. A call counts the ALT allele; a haploid call counts twice, and half a call
is missing.
"""

from collections import Counter
from pathlib import Path

import numpy as np

from evogauge.core.errors import InputError
from evogauge.data.genotypes import Genotypes, pack
from evogauge.formats.genotypes.lists import NOT_BIALLELIC, NOT_SNP, snps_of
from evogauge.formats.text import opened, reading


def read_vcf(path: Path) -> Genotypes:
    import cyvcf2

    left_out: Counter[str] = Counter()
    records, rows, pieces = [], [], []
    with reading(path):
        # htslib takes the end of a cut compressed file for the end of the data.
        with opened(path) as stream:
            while stream.read(1 << 24):
                pass
        try:
            # An absolute path, because htslib would fetch what looks like an address.
            file = cyvcf2.VCF(str(path.absolute()), gts012=True, strict_gt=True)
            samples = tuple(file.samples)
            for record in file if samples else ():
                alleles = [allele.upper() for allele in (record.REF, *record.ALT)]
                if len(alleles) > 2:
                    left_out[NOT_BIALLELIC] += 1
                elif len(alleles) < 2 or not {*alleles} <= {*"ACGT"} or "GT" not in record.FORMAT:
                    left_out[NOT_SNP] += 1
                else:
                    records.append(
                        (
                            record.ID or f"{record.CHROM}:{record.POS}",
                            record.CHROM,
                            "0",
                            record.POS,
                            *alleles[::-1],
                        )
                    )
                    rows.append(record.gt_types.astype(np.uint8))
                    if len(rows) == 1024:
                        pieces.append(pack(np.array(rows)))
                        rows.clear()
        except Exception as error:  # cyvcf2 raises the bare class
            raise InputError(
                f"The file is not sound VCF or BCF after {len(records) + left_out.total():,} records: {error}"
            ) from error
        if not records:
            raise InputError("The file has no samples, or no SNP with two alleles and genotypes.")
    calls = np.concatenate([*pieces, pack(np.array(rows, np.uint8).reshape(-1, len(samples)))])
    kind = "bcf" if path.name.lower().endswith(".bcf") else "vcf"
    unlabelled = ("",) * len(samples), ("U",) * len(samples)
    return Genotypes(samples, *unlabelled, snps_of(*zip(*records, strict=True)), calls, kind, dict(left_out))
