"""Boosted trees from LightGBM, as the plain data that the package reads."""

from typing import Any

import lightgbm
import numpy as np

from agentwebsearch.extracting.html.model.scoring import Rows
from agentwebsearch.extracting.html.model.shape import Floats

_COMMON = {
    "objective": "cross_entropy",
    "max_bin": 63,
    "seed": 1,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


def fit_forest(rows: Rows, labels: Floats, weights: Floats, settings: dict[str, float]) -> dict[str, Any]:
    parameters = {**_COMMON, **settings}
    booster = lightgbm.train(parameters, lightgbm.Dataset(rows.T, labels, weight=weights, params=parameters))
    forest: dict[str, Any] = {"depth": settings["max_depth"], "roots": [], "feature": [], "left": [], "numbers": []}
    for tree in booster.dump_model()["tree_info"]:
        forest["roots"].append(len(forest["left"]))
        nodes = [tree["tree_structure"]]
        for at, node in enumerate(nodes):  # Breadth first: the list grows as it is read.
            is_leaf = "leaf_value" in node
            forest["feature"].append(node.get("split_feature", 0))
            forest["left"].append(0 if is_leaf else len(nodes) - at)
            forest["numbers"].append(round(node["leaf_value"], 4) if is_leaf else _short(node["threshold"]))
            if not is_leaf:
                nodes += [node["left_child"], node["right_child"]]
    return forest


def _short(threshold: float) -> float:
    """LightGBM splits just beside zero; rounding must not move that split onto it."""
    return float(np.copysign(1e-9, threshold)) if abs(threshold) < 1e-9 else float(f"{threshold:.6g}")
