"""The one convolution and its bases. Torch is imported when one of these names is first used."""

from crispgraph.core.lazy import lazy_attributes

_HOMES = {
    "BasisConv": "layer",
    "ChebConv": "layers.chebyshev",
    "CrispBasis": "bases.crisp",
    "DenseBasis": "bases.dense",
    "FixedBasis": "bases.dense",
    "FreeBasis": "bases.free",
    "GCNConv": "layers.gcn",
    "GeodesicConv": "layers.geodesic",
    "GeodesicMoNetConv": "layers.geodesic",
    "GraclusPool": "layers.pooling",
    "GraphConv": "layers.base",
    "InteractionConv": "layers.messages",
    "MessagePassing": "layers.messages",
    "MoNetConv": "layers.monet",
    "OrthogonalBasis": "bases.orthogonal",
    "PowerBasis": "bases.power",
    "PowerConv": "layers.power",
    "SparseMatrix": "sparse.matrix",
    "SpectralConv": "layers.spectral",
    "SplineConv": "layers.spectral",
    "StraightThroughBasis": "bases.straight_through",
    "arrange_edges": "layers.messages",
    "column_stochastic": "constraints",
    "crispmax": "constraints",
    "gamma_bound": "constraints",
    "is_crisp": "wiring",
    "orthogonality_error": "constraints",
    "pool_graphs": "layers.pooling",
}
__all__ = list(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES)
