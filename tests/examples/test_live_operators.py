"""The live graph must open in onnxruntime's web and mobile packages.

onnxruntime-web's README promises every operator of ai.onnx for its WebAssembly backend, and the
Android and iOS packages are full builds too. A new operator joins this list once `make test-web`
has run it.
"""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import TensorProto

import crispgraph as cg
from crispgraph.skeleton.body.layouts import HAND

ALLOWED = """
    Abs Add And Cast Concat ConstantOfShape Div Equal Exp Floor Gather Greater GreaterOrEqual
    Identity If IsNaN Less LessOrEqual Log MatMul Max Min Mul Not Or ReduceMax ReduceMean ReduceMin
    ReduceSum Relu Reshape Shape Slice Sqrt Sub Transpose Unsqueeze Where
"""
# Many kernels have no version for doubles or for small integers.
TYPES = {TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL}


def graphs(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            for inner in [attribute.g] if attribute.HasField("g") else attribute.graphs:
                yield from graphs(inner)


@pytest.mark.parametrize(
    ("recipe", "people"), [("default", 1), ("tiny", 2), ("micro", 1), ("paper", 1)]
)
def test_the_live_graph_uses_only_portable_operators(recipe, people, gestures, tmp_path):
    clips = [np.concatenate([clip + n for n in range(people)], axis=1) for clip in gestures[0]]
    brief = replace(cg.RECIPES[recipe], epochs=2)
    model = cg.SkeletonClassifier(brief, HAND.repeated(people)).fit(clips, gestures[1])
    model.export(tmp_path / "live.onnx", live=True)
    exported = onnx.shape_inference.infer_shapes(onnx.load(tmp_path / "live.onnx"))

    assert [(one.domain, one.version) for one in exported.opset_import] == [("", 18)]
    every = list(graphs(exported.graph))
    assert len(every) > 1
    assert {node.op_type for graph in every for node in graph.node} <= set(ALLOWED.split())
    types = {value.type.tensor_type.elem_type for graph in every for value in graph.value_info}
    assert types | {one.data_type for graph in every for one in graph.initializer} <= TYPES
