"""The principal components that stand, among a regulator's rivals, for what was not measured."""

import numpy as np

from genewake.inference.preparation.components import leading_axes

REWEIGHTINGS = 10


def leading_components(rows: np.ndarray, samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the leading components as rows of length 1, and each gene's part in them."""
    scales = 1 / np.linalg.norm(rows, axis=1, keepdims=True)
    # Any axes near the leading ones will do, and single precision takes half the time.
    weights = scales * leading_axes((scales * rows).T.astype(np.float32), samples)
    components = weights.T @ rows
    lengths = np.linalg.norm(components, axis=1)
    return components / lengths[:, None], weights / lengths


def without_hubs(
    components: np.ndarray, own_parts: np.ndarray, rows: np.ndarray, hubs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Rid the components of what they hold of the hubs.

    A component that holds some of a regulator fits as well as the hidden factor itself, if that
    regulator makes up for it in every gene. So each takes on as much of each hub as leaves the
    hub's coefficients sparsest, by least absolute deviations.
    """
    if len(components) == 0:
        return components, own_parts
    others = np.delete(rows, hubs, axis=0)
    fit = np.linalg.lstsq(np.vstack([components, rows[hubs]]).T, others.T, rcond=1e-6)[0]
    loadings, shifts = fit[: len(components)].T, np.zeros((len(hubs), len(components)))
    for shift, coefficients in zip(shifts, fit[len(components) :], strict=True):
        for _ in range(REWEIGHTINGS):
            weighted = loadings.T / (np.abs(coefficients - loadings @ shift) + 0.01)
            shift[:] = np.linalg.lstsq(weighted @ loadings, weighted @ coefficients, rcond=1e-6)[0]
    components, own_parts = components + shifts.T @ rows[hubs], own_parts.copy()
    own_parts[hubs] += shifts
    lengths = np.linalg.norm(components, axis=1)
    return components / lengths[:, None], own_parts / lengths
