"""Means over a beta distribution of the mixture fraction."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc

from selvage.errors import TableError


def beta_weights(nodes: NDArray[np.float64], mean: float, variance: float) -> NDArray[np.float64]:
    """Those of the nodes in the exact mean of a function that is linear between them.

    The variance is over its greatest value, mean (1 - mean).
    """
    weights = np.zeros(len(nodes))
    if variance == 1 or mean in (0, 1):
        weights[[0, -1]] = 1 - mean, mean
        return weights
    if variance == 0:
        share = np.diff((nodes > mean).astype(float))
        moment = mean * share
    else:
        a, b = mean * (1 / variance - 1), (1 - mean) * (1 / variance - 1)
        share = np.diff(betainc(a, b, nodes))
        moment = mean * np.diff(betainc(a + 1, b, nodes))
    upper = np.clip((moment - nodes[:-1] * share) / np.diff(nodes), 0, share)
    weights[:-1] += share - upper
    weights[1:] += upper
    return weights


def with_variance(
    table: xr.Dataset, variances: ArrayLike, means: ArrayLike | None = None
) -> xr.Dataset:
    """Adds the normalised variance of the first axis as the second, `scalar_var`.

    The distribution is weighted by mass. So it gives Favre means, and the density is the reciprocal
    of the mean volume. `means` are the new nodes of the first axis, if they are to differ.
    """
    axis, *others = next(iter(table.data_vars.values())).dims
    nodes = np.asarray(table[axis], float)
    if nodes[0] != 0 or nodes[-1] != 1 or (np.diff(nodes) <= 0).any():
        raise TableError(f"The axis '{axis}' must rise from 0 to 1.")
    centres = nodes if means is None else np.asarray(means, float)
    widths = np.asarray(variances, float)
    for each in (centres, widths):
        if each.ndim != 1 or not ((each >= 0) & (each <= 1)).all():
            raise TableError("The means and the variances must be lists of numbers from 0 to 1.")
    weights = np.array([[beta_weights(nodes, mean, each) for each in widths] for mean in centres])
    result = xr.Dataset(
        coords={axis: centres, "scalar_var": widths, **{dim: table[dim] for dim in others}},
        attrs=table.attrs,
    )
    for name, variable in table.data_vars.items():
        power = -1.0 if name == "density" else 1.0
        values = variable.transpose(axis, *others).values ** power
        averaged = np.einsum("mvn,n...->mv...", weights, values) ** power
        result[name] = ((axis, "scalar_var", *others), averaged, variable.attrs)
    return result
