"""Small graphs give the same in C as in onnxruntime, over several steps of their state."""

import ctypes

import numpy as np
import onnxruntime
import pytest

from crispgraph.core.arrays import when
from crispgraph.skeleton.deploy.c.source import compile_graph
from crispgraph.skeleton.deploy.onnx_graph import OnnxGraph
from tests.skeleton.deploy.c.toolchain import STRICT, needs, run

pytestmark = needs("gcc")

SHAPE = (6, 10, 12)
SIZE = np.prod(SHAPE)
ENTRY = "void enter(const float *x, float *s, float *y, float *w) { step(x, s, y, w); }\n"


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def picking(*columns):
    return np.eye(10, dtype=np.float32)[list(columns)]


def graph_of(function):
    """`function(xp, x, a, b)` gives some outputs, and the next `a` and `b` of the state."""
    xp = OnnxGraph()
    x = xp.input("x", np.ones(SHAPE, np.float32))
    state = xp.input("state", np.zeros(2 * SIZE, np.float32))
    with np.errstate(all="ignore"):
        a, b = xp.reshape(state[:SIZE], SHAPE), xp.reshape(state[SIZE : 2 * SIZE], SHAPE)
        outputs, *after = function(xp, x, a, b)
        y, state = (xp.concat([xp.reshape(v, (-1,)) for v in vs], 0) for vs in (outputs, after))
    return xp.model({"y": y, "next_state": state})


def assert_agrees(function, folder, optimisation="-O0"):
    graph = graph_of(function)
    source, length = compile_graph(graph.graph)
    (folder / "g.c").write_text(source + ENTRY)
    run(folder, "gcc", *STRICT, optimisation, "-shared", "-fPIC", "g.c", "-lm", "-o", "g.so")
    enter = ctypes.CDLL(str(folder / "g.so")).enter
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    state = normal(2 * SIZE)
    for step, x in enumerate(normal(4, *SHAPE)):
        x[0, 0, :2] = (-1) ** step, (-1) ** (step // 2)  # every way through two branches
        expected = session.run(None, {"x": x, "state": state})
        y, work = (np.full(n, np.nan, np.float32) for n in (len(expected[0]), length + 8))
        given = x.copy()
        enter(*(ctypes.c_void_p(one.ctypes.data) for one in (given, state, y, work)))
        np.testing.assert_allclose(y, expected[0], rtol=1e-4, atol=1e-4)
        np.testing.assert_allclose(state, expected[1], rtol=1e-4, atol=1e-4)
        assert np.array_equal(given, x) and np.isnan(work[length:]).all()


def elementwise(xp, x, a, b):
    gappy = xp.where(x > 1, np.nan, x)
    tests = [x < a, x <= x, x > b, x >= 0.5, xp.floor(x) == xp.round(a), xp.isnan(gappy)]
    tests += [(x > 0) & ~(a > 0), (x > 0) | (normal(12) > 0)]
    numbers = [1 - x * x, x / (2 + xp.abs(a)), xp.exp(x), xp.log(xp.abs(x)), xp.sqrt(x), x.relu()]
    numbers += [xp.maximum(a, gappy), xp.minimum(gappy, a), xp.ones_like(x) - -2, x + normal(10, 1)]
    return numbers + [xp.astype(one, x.dtype) for one in tests], a, b


def views(xp, x, a, b):
    joined = xp.concat([x[:, 1:8:3], 2 * a[:, :1], b], axis=1)
    odd = xp.reshape(xp.permute_dims(x + a, (2, 0, 1)), (8, 90))[1:, 3::7]
    taken = xp.take(joined, np.array([13, 0, 3, 3, 1]), axis=1)
    return [joined[:, 2:5] + 1, odd, taken, x[2, None, :, 4], x[1, 2, 3] * x[..., :1]], a, b


def reductions(xp, x, a, b):
    joined = xp.concat([x, a * b], axis=1)
    found = [
        reduce(joined, axis=axis)
        for reduce in (xp.sum, xp.mean, xp.max, xp.min)
        for axis in (0, -1, (0, 2), (0, 1, 2))
    ]
    return [*found, x - xp.mean(x, axis=1, keepdims=True), xp.sum(x[:1], axis=0)], a, b


def products(xp, x, a, b):
    turned, sparse = xp.permute_dims(a, (0, 2, 1)), normal(7, 10) * (normal(7, 10) > 1.2)
    dense = [x @ normal(12, width) for width in (1, 3, 4, 33, 70)] + [normal(9, 10) @ x]
    dense += [x @ turned, x[:, None, :2] @ turned[None, :3], x[..., :1] @ a[:, :1], x @ normal(12)]
    dense += [normal(2, 10) @ x, normal(6, 5, 10) @ x, x[0, 0] @ turned, x @ np.ones((12, 5))]
    stacked = xp.concat([x[:, :4], xp.exp(b[:, :6])], axis=1)
    crisp = [picking(7, 0, 7) @ stacked, turned @ picking(1, 2, 3).T, picking(*[4, 2] * 5).T @ x]
    return [*dense, *crisp, sparse @ x, turned @ sparse.T, np.zeros((3, 10)) @ x], a, b


def swapping(xp, x, a, b):
    return [a], b, a


def ring(xp, x, a, b):
    def record(given):
        newer = xp.concat([x[:1], given["a"][:5]], axis=0)
        return {"a": newer, "y": newer[:, 0] @ normal(12, 8)}

    found = when(xp, x[0, 0, :1] > 0, record, {"a": a, "y": 2 * x[:, 0, :8]})
    cleared = when(xp, x[0, 0, 1:2] > 0, lambda given: {"a": 0 * given["a"]}, found)
    return [found["y"]], cleared["a"], b


@pytest.mark.parametrize("function", [elementwise, views, reductions, products, swapping, ring])
def test_operators(function, tmp_path):
    assert_agrees(function, tmp_path, "-O2" if function in (products, ring) else "-O0")


def test_a_ring_is_held_once_and_a_skipped_branch_is_empty():
    source, work = compile_graph(graph_of(ring).graph)
    assert work < SIZE / 4
    assert "else" not in source


def tangle(seed):
    """Shifts, sums and nested branches at random, which all compete for the same memory."""
    random = np.random.default_rng(seed)

    def grow(xp, x, values, depth):
        values = dict(values)
        for _ in range(random.integers(2, 7)):
            one, other = (values[name] for name in random.choice(list(values), 2))
            name, kind = random.choice(["a", "b", "c"]), random.integers(9)
            if kind >= 7 and depth < 2:
                due = x[0, 0, int(random.integers(2)), None] > 0
                values = when(xp, due, lambda given: grow(xp, x, given, depth + 1), values)
                continue
            values[name] = [
                lambda p, q: (p - q) / 2,
                lambda p, q: p + q[:1],
                lambda p, q: xp.concat([q[:, :1], p[:, :9]], axis=1),
                lambda p, q: xp.concat([p[2:], q[:2]], axis=0),
                lambda p, q: xp.reshape(xp.permute_dims(p, (1, 0, 2)), SHAPE),
                lambda p, q: p @ (normal(12, 12) / 4) - xp.mean(q, axis=2, keepdims=True),
                lambda p, q: p[:, :, :],
            ][kind % 7](one, other)
        return values | {"c": values["c"] + 1}

    def function(xp, x, a, b):
        values = grow(xp, x, grow(xp, x, {"a": a, "b": b, "c": x}, 0), 0)
        return [values["c"]], values["a"], values["b"]

    return function


@pytest.mark.parametrize("seed", range(20))
def test_sharing_memory_changes_no_value(seed, tmp_path):
    assert_agrees(tangle(seed), tmp_path)
