"""The trained network as one ONNX file."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from gaitprint.motion.network import OUTPUTS
from gaitprint.motion.registration import COLUMNS, ROWS
from gaitprint.motion.stride_pictures import ORDERS
from training.model import GaitNetwork

_SMALL_TENSOR = 4096


def export(network: GaitNetwork, file: Path) -> None:
    """The graph takes two sets of stride pictures. Large weights are stored in half precision, to halve the file."""
    example, graph = torch.zeros(2, len(ORDERS), ROWS, COLUMNS), io.BytesIO()
    network.eval().to(memory_format=torch.contiguous_format)
    torch.onnx.export(network, example, graph, input_names=["pictures"], output_names=OUTPUTS, dynamo=False)
    model = onnx.load_from_string(graph.getvalue())
    for tensor in model.graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.size > _SMALL_TENSOR:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.checker.check_model(model)
    onnx.save(model, file)
