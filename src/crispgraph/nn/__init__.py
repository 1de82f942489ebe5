"""The one convolution and its bases. Torch is imported when one of these names is first used."""

from crispgraph.core.lazy import lazy_attributes

_HOMES = {
    "BasisConv": "layer",
    "CrispBasis": "bases.crisp",
    "DenseBasis": "bases.dense",
    "FixedBasis": "bases.dense",
    "FreeBasis": "bases.free",
    "OrthogonalBasis": "bases.orthogonal",
    "PowerBasis": "bases.power",
    "StraightThroughBasis": "bases.straight_through",
    "column_stochastic": "constraints",
    "crispmax": "constraints",
    "gamma_bound": "constraints",
    "is_crisp": "wiring",
    "orthogonality_error": "constraints",
}
__all__ = list(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES)
