"""A network with YOLOv10n's layers and random weights: it costs what the real one costs, and needs no download."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper


class _Graph:
    def __init__(self) -> None:
        self.nodes, self.weights, self.channels = [], [], {"images": 3}
        self.random = np.random.default_rng(0)

    def add(self, operation, inputs, channels, **attributes):
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, inputs, [name], **attributes))
        self.channels[name] = channels
        return name

    def constant(self, array):
        self.weights.append(numpy_helper.from_array(array.astype(np.float32), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def conv(self, x, channels, kernel=1, stride=1, depthwise=False):
        groups = channels if depthwise else 1
        shape = channels, self.channels[x] // groups, kernel, kernel
        weights = self.constant(self.random.normal(0, 1.7 / np.sqrt(np.prod(shape[1:])), shape))
        inputs = [x, weights, self.constant(np.full(channels, 0.1))]
        y = self.add("Conv", inputs, channels, strides=[stride] * 2, pads=[kernel // 2] * 4, group=groups)
        return self.add("Mul", [y, self.add("Sigmoid", [y], channels)], channels)

    def join(self, *parts):
        return self.add("Concat", parts, sum(self.channels[part] for part in parts), axis=1)

    def stage(self, x, channels, repeats=1, compact=False):
        half = channels // 2
        parts = [self.conv(x, half), self.conv(x, half)]
        for _ in range(repeats):
            if compact:
                y = self.conv(self.conv(parts[-1], half, 3, depthwise=True), channels)
                y = self.conv(self.conv(self.conv(y, channels, 7, depthwise=True), half), half, 3, depthwise=True)
            else:
                y = self.conv(self.conv(parts[-1], half, 3), half, 3)
            parts.append(self.add("Add", [parts[-1], y], half))
        return self.conv(self.join(*parts), channels)

    def down(self, x, channels):
        return self.conv(self.conv(x, channels), channels, 3, 2, depthwise=True)

    def up(self, x):
        return self.add("Resize", [x, "", self.constant(np.array([1, 1, 2, 2]))], self.channels[x])

    def head(self, x):
        box = self.conv(self.conv(self.conv(x, 64, 3), 64, 3), 64)
        score = self.conv(self.conv(x, self.channels[x], 3, depthwise=True), 64)
        return self.join(box, self.conv(self.conv(self.conv(score, 64, 3, depthwise=True), 64), 1))


def yolo_sized(width: int, height: int) -> bytes:
    """As ONNX. The one attention block is left out, which flatters YOLO."""
    g = _Graph()
    fine = g.stage(g.conv(g.stage(g.conv(g.conv("images", 16, 3, 2), 32, 3, 2), 32), 64, 3, 2), 64, 2)
    middle = g.stage(g.down(fine, 128), 128, 2)
    pooled = [g.conv(g.stage(g.down(middle, 256), 256), 128)]
    for _ in range(3):
        pooled.append(g.add("MaxPool", pooled[-1:], 128, kernel_shape=[5, 5], pads=[2] * 4))
    coarse = g.conv(g.join(*pooled), 256)
    middle = g.stage(g.join(g.up(coarse), middle), 128)
    fine = g.stage(g.join(g.up(middle), fine), 64)
    middle = g.stage(g.join(g.conv(fine, 64, 3, 2), middle), 128)
    coarse = g.stage(g.join(g.down(middle, 128), coarse), 256, compact=True)
    outputs = [helper.make_tensor_value_info(g.head(x), TensorProto.FLOAT, None) for x in (fine, middle, coarse)]
    images = helper.make_tensor_value_info("images", TensorProto.FLOAT, [1, 3, height, width])
    graph = helper.make_graph(g.nodes, "yolo-sized", [images], outputs, g.weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9).SerializeToString()
