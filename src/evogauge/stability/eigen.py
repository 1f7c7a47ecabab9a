"""The largest eigenpairs of many symmetric matrices, by block Lanczos with full reorthogonalisation."""

from collections.abc import Callable

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.seeds import generator

BLOCK = 8
_DENSE_UP_TO = 300
_STEPS_BETWEEN_CHECKS = 4


def top_eigenpairs(matrix: Array, count: int, exact: bool = False) -> tuple[Array, Array]:
    """Eigenvalues from the largest down, all of them if `exact`, and the first `count` vectors as columns."""
    if not exact and len(matrix) > max(_DENSE_UP_TO, 8 * count):
        steps = len(matrix) // BLOCK // 2
        values, vectors, converged = lanczos(lambda block: block @ matrix, 1, len(matrix), count, steps, 1e-4)
        if converged:
            return values[0], vectors[0]
    values, vectors = np.linalg.eigh(matrix.astype(np.float64))
    return values[::-1], vectors[:, : -count - 1 : -1]


def lanczos(
    apply: Callable[[Array], Array], problems: int, size: int, count: int, most_steps: int, tolerance: float
) -> tuple[Array, Array, bool]:
    """`apply` multiplies problems x BLOCK x size rows by each problem's matrix, so one pass serves them all.

    It stops when every residual is within `tolerance` of its eigenvalue, and says whether that happened.
    """
    basis = np.empty((problems, most_steps * BLOCK, size), np.float32)
    projected = np.zeros((problems, most_steps * BLOCK, most_steps * BLOCK))
    random = generator(0, "lanczos")
    block = _orthonormal(np.repeat(random.standard_normal((1, BLOCK, size), np.float32), problems, axis=0))
    for step in range(1, most_steps + 1):
        known = step * BLOCK
        basis[:, known - BLOCK : known] = block
        spanned, image = basis[:, :known], apply(block)
        overlaps = image @ spanned.mT
        projected[:, known - BLOCK : known, :known] = overlaps
        image -= overlaps @ spanned
        # Once a matrix's range is used up, rounding error is all that is left, and it too must be orthogonal.
        block = _orthonormal(image)
        block = _orthonormal(block - (block @ spanned.mT) @ spanned)
        if known >= 2 * count + BLOCK and (step % _STEPS_BETWEEN_CHECKS == 0 or step == most_steps):
            values, mixes = np.linalg.eigh(projected[:, :known, :known])
            values, mixes = values[:, : -count - 1 : -1], mixes[:, :, : -count - 1 : -1].astype(np.float32)
            residuals = np.linalg.norm(mixes[:, -BLOCK:].mT @ image, axis=2)
            converged = bool((residuals <= tolerance * np.maximum(values, 1e-3 * values[:, :1])).all())
            if converged:
                break
    return values, (spanned.mT @ mixes).astype(np.float64), converged


def _orthonormal(rows: Array) -> Array:
    return np.ascontiguousarray(np.linalg.qr(rows.mT).Q.mT)


def with_fixed_signs(coordinates: Array) -> Array:
    """Turn each axis so that its farthest sample is on the positive side."""
    farthest = np.take_along_axis(coordinates, np.abs(coordinates).argmax(axis=-2)[..., None, :], axis=-2)
    return np.asarray(coordinates * np.where(farthest < 0, -1, 1))
