import numpy as np
import onnxruntime

from numfill.encoders.graph import Graph


def test_a_shape_in_a_platforms_32_bit_integers_still_makes_a_valid_graph():
    graph = Graph(quantized=False)
    flat = graph.node("Reshape", graph.input("x", np.float32, [2, 2]), np.array([-1], np.int32))
    session = onnxruntime.InferenceSession(graph.serialize({"flat": flat}, {}))
    assert session.run(["flat"], {"x": np.eye(2, dtype=np.float32)})[0].tolist() == [1, 0, 0, 1]
