"""The Muon optimiser, for convolutions. Torch's own takes only matrices, and needs bfloat16."""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM, DECAY = 0.95, 0.05
# A polynomial that, applied this often, takes every singular value to about 1.
NEWTON_SCHULZ, ROUNDS = (3.4445, -4.775, 2.0315), 5


class Muon:
    """Steps along the orthogonalised momentum, so that every filter learns at a like pace."""

    def __init__(self, kernels: Iterable[Tensor]) -> None:
        self._momenta = [(kernel, torch.zeros_like(kernel)) for kernel in kernels]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for kernel, momentum in self._momenta:
            assert kernel.grad is not None
            momentum.lerp_(kernel.grad, 1 - MOMENTUM)
            ahead = kernel.grad.lerp(momentum, MOMENTUM).flatten(1)
            kernel.mul_(1 - rate * DECAY).sub_(_orthogonal(ahead).view(kernel.shape), alpha=rate)


def _orthogonal(matrix: Tensor) -> Tensor:
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(ROUNDS):
        square = matrix @ matrix.T
        matrix = matrix.addmm(square.addmm(square, square, beta=b, alpha=c), matrix, beta=a)
    return matrix
