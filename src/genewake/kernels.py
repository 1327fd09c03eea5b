"""The kernels: how far, and along which edges, a label spreads.

With W the weights and D their row sums, the Laplacian is L = D − W. The normalized Laplacian is
D^-1/2 L D^-1/2, with a row of zeros for an isolated gene. A kernel can also be named by text, as
in ``"heat"`` or ``"heat(sigma2=0.2, normalized=false)"``.
"""

from genewake.propagation.kernels import (
    CommuteTime,
    Heat,
    InverseCosine,
    Kernel,
    Matrix,
    PStep,
    RandomWalk,
    RegularizedLaplacian,
    SharedNeighbors,
)
from genewake.propagation.operators import Operator

__all__ = [
    "CommuteTime",
    "Heat",
    "InverseCosine",
    "Kernel",
    "Matrix",
    "Operator",
    "PStep",
    "RandomWalk",
    "RegularizedLaplacian",
    "SharedNeighbors",
]
