"""A network with a kernel, set up once for many calls."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genewake.core.errors import InputError
from genewake.core.network import Network
from genewake.io import as_network
from genewake.propagation.kernels import Kernel, Matrix, as_kernel
from genewake.propagation.nulls.null_model import NullModel
from genewake.propagation.nulls.strata import uniform_strata


@dataclass(frozen=True, eq=False, repr=False)
class PreparedNetwork:
    """A network and a kernel, which every verb accepts in place of the network.

    It keeps its factorization, and the null moments of its last few backgrounds. If no kernel was
    named, it also keeps those of the kernels that ``method="auto"`` tries, in `others`.
    """

    network: Network
    kernel: Kernel
    null_model: NullModel
    others: "dict[Kernel, PreparedNetwork] | None" = None

    def propagate(self, columns: np.ndarray) -> np.ndarray:
        """Return K times a vector or a matrix, whose rows are in the order of the genes."""
        columns = np.asarray(columns, float)
        if columns.ndim not in (1, 2) or len(columns) != len(self.network.genes):
            msg = f"Give one row for each gene of the network, not the shape {columns.shape}."
            raise InputError(msg)
        product = self.null_model.operator.apply(columns[:, None] if columns.ndim == 1 else columns)
        return product.reshape(columns.shape)

    def references(self, background: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return b = K B 1 and v = diag(K B Kᵀ) − b² / n for a mask over the genes."""
        return next(self.null_model.moments([uniform_strata(background)])).references()

    def __repr__(self) -> str:
        return f"{self.network!r}, prepared with the kernel {self.kernel.name}"


def prepare(network: Any, *, kernel: Any = None) -> PreparedNetwork:
    """Factorize a network once, so that later calls skip that work.

    Parameters
    ----------
    network
        Anything that :func:`genewake.as_network` takes.
    kernel : Kernel, str or matrix, optional
        Without one, each verb uses the kernel that it would on the plain network.

    Examples
    --------
    >>> import genewake as gw
    >>> prepared = gw.prepare([("A", "B"), ("B", "C"), ("C", "D")])
    >>> [gw.rank(prepared, [gene], method="raw").candidates["gene"][0] for gene in "AD"]
    ['B', 'C']
    """
    prepared = with_kernel(network, kernel)
    prepared.null_model.operator.expect_columns(np.inf)
    return replace(prepared, others={}) if kernel is None and prepared is not network else prepared


def leaves_kernel_open(network: Any, kernel: Any) -> bool:
    """Tell whether the user has named no kernel, either now or in preparing the network."""
    is_fixed = isinstance(network, PreparedNetwork) and network.others is None
    return kernel is None and not is_fixed


def with_kernel(network: Any, kernel: Any) -> PreparedNetwork:
    """Pair a network with a kernel, and leave the factorization until it is needed."""
    if isinstance(network, PreparedNetwork):
        if kernel is None or as_kernel(kernel) == network.kernel:
            return network
        if network.others and as_kernel(kernel) in network.others:
            return network.others[as_kernel(kernel)]
        network = network.network
    kernel = checked_kernel(kernel, network)
    network = as_network(network)
    return PreparedNetwork(network, kernel, NullModel(kernel.operator(network)))


def checked_kernel(kernel: Any, network: Any) -> Kernel:
    """Return the kernel, unless it is a bare matrix whose order of genes cannot be known."""
    kernel = as_kernel(kernel)
    unnamed = isinstance(kernel, Matrix) and not isinstance(kernel.values, pd.DataFrame)
    if unnamed and not isinstance(network, Network | PreparedNetwork):
        msg = (
            "The kernel's matrix does not say which gene each row is. Give a DataFrame with the "
            "genes as index and columns, or a Network (from as_network) and follow its .genes."
        )
        raise InputError(msg)
    return kernel
