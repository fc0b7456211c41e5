"""Writes a network as ONNX, for pictures of any width."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx_ir as ir
import torch
from torch import Tensor, nn


def export(
    network: nn.Module, sample: Tensor, step: int, outputs: Sequence[str], path: Path
) -> None:
    """Widths are multiples of `step`."""
    shapes = ({3: step * torch.export.Dim("steps", min=2, max=4096)},)
    program = torch.onnx.export(
        network, (sample,), output_names=outputs, dynamic_shapes=shapes, verbose=False
    )
    assert program
    # These would name the paths of the machine that trained it.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    _halve_weights(program.model.graph)
    program.save(path, external_data=False)


def _halve_weights(graph: ir.Graph) -> None:
    """They are stored in 16 bits, and widened as the file is read."""
    for weight in list(graph.initializers.values()):
        if weight.const_value and weight.const_value.size > 1_000:
            halved = ir.tensor(weight.const_value.numpy().astype(np.float16))
            stored = ir.val(f"{weight.name}.half", const_value=halved)
            widen = ir.node("Cast", [stored], {"to": ir.DataType.FLOAT})
            weight.replace_all_uses_with(widen.outputs[0])
            graph.insert_before(graph[0], widen)
            graph.register_initializer(stored)
            del graph.initializers[str(weight.name)]
