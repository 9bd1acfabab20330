"""The compression paper's features and its trained MLP, run with NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

_ROWS_AT_ONCE = 4096


def features(x: np.ndarray, z: np.ndarray, radius: float) -> np.ndarray:
    """The paper's six, (n, 6), for targets `x` along the ground and `z` above the launcher, at most `radius` away."""
    norm = np.maximum(np.hypot(x, z), 1e-12)
    return np.column_stack([x / radius, z / radius, norm / radius, x / norm, z / norm, np.arctan2(z, x) / np.pi + 0.5])


@dataclass(frozen=True, eq=False)
class Network:
    """Dense layers with swish between them. Each BatchNorm is folded into the layer after it."""

    layers: tuple[np.ndarray, ...]
    """Each (inputs + 1, outputs) float32; the last row is the bias."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Network":
        return cls(tuple(arrays[f"layer{i}"] for i in range(sum(name.startswith("layer") for name in arrays))))

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {f"layer{i}": layer for i, layer in enumerate(self.layers)}

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """(n, inputs) to (n,)."""
        out = np.empty(len(inputs))
        for start in range(0, len(inputs), _ROWS_AT_ONCE):
            values = inputs[start : start + _ROWS_AT_ONCE].astype(np.float32)
            for layer in self.layers[:-1]:
                values = values @ layer[:-1] + layer[-1]
                values *= expit(values)
            out[start : start + _ROWS_AT_ONCE] = values @ self.layers[-1][:-1, 0] + self.layers[-1][-1, 0]
        return out
