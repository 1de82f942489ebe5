import pytest
import torch

from crispgraph.nn.bases import patch
from crispgraph.nn.sparse import matrix, pattern

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture(params=["kernels", "csr", "gathering", pytest.param("cuda", marks=needs_cuda)])
def device(request, monkeypatch):
    """Each way of making sparse products. "csr" is CUDA's, and "gathering" Apple's, on the CPU."""
    if request.param in ("csr", "gathering"):
        for module in (matrix, patch):
            monkeypatch.setattr(module, "is_compiled_for", lambda _: False)
    if request.param == "gathering":
        monkeypatch.setattr(pattern, "has_csr_products", lambda _: False)
    return torch.device("cuda" if request.param == "cuda" else "cpu")
