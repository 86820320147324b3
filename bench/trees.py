"""LightGBM's trees in the form of src/formats/decision_tree.h."""

import struct
from typing import Any

DEPTH = 5


def packed_tree(root: dict[str, Any]) -> bytes:
    """A complete tree: a leaf above the last level is repeated below itself."""
    leaves = 2**DEPTH
    features, values = [0] * leaves, [0.0] * 2 * leaves
    stack = [(1, root)]
    while stack:
        at, node = stack.pop()
        if at >= leaves:
            values[at] = node["leaf_value"]
            continue
        features[at], values[at] = node.get("split_feature", 0), node.get("threshold", 0.0)
        stack += [(2 * at, node.get("left_child", node)), (2 * at + 1, node.get("right_child", node))]
    return struct.pack(f"<{leaves}B{2 * leaves}f", *features, *values)
