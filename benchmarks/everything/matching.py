"""Maps between meshes, against pyFM. Each side starts from the vertices and faces."""

from functools import partial

import numpy as np
from pyFM.functional import FunctionalMapping
from pyFM.mesh import TriMesh
from pyFM.refine.zoomout import mesh_zoomout_refine
from pyFM.signatures import mesh_HKS, mesh_WKS

import crispgraph as cg
from benchmarks.everything import inputs
from benchmarks.everything.table import Case
from benchmarks.everything.timing import shared

STEPS, TRAINING_VERTICES, ZOOM_STEP = 10, (1000, 10_000), 4
EIGENPAIRS, FIRST_SIZE, ENERGIES, SAMPLE = 64, 20, 16, 1500


def pyfm_match(source, target):
    """Functional maps from wave signatures, then ZoomOut on a sample of the vertices."""
    model = FunctionalMapping(*(TriMesh(mesh.vertices, mesh.faces) for mesh in (target, source)))
    sizes = {"k_process": EIGENPAIRS, "k_descr": EIGENPAIRS, "K": (FIRST_SIZE,) * 2}
    model.preprocess(ENERGIES, **sizes)
    model.fit(sizes["K"])
    zooms = (EIGENPAIRS - FIRST_SIZE) // ZOOM_STEP
    random = np.random.default_rng(0)
    samples = tuple(random.choice(m.n_vertices, SAMPLE, False) for m in (target, source))
    refined = mesh_zoomout_refine(
        model.FM_12, model.mesh1, model.mesh2, zooms, ZOOM_STEP, subsample=samples, n_jobs=1
    )
    return model.get_p2p(refined, n_jobs=1)


def signatures(mesh):
    """Given the spectrum."""
    k, theirs = EIGENPAIRS, TriMesh(mesh.vertices, mesh.faces)
    theirs.eigenvalues, theirs.eigenvectors = (
        mesh.spectrum(k).eigenvalues,
        mesh.spectrum(k).eigenvectors,
    )
    return Case(
        "heat and wave signatures",
        mesh.n_vertices,
        "vertices",
        lambda: (mesh.heat_signature(16, k), mesh.wave_signature(100, k)),
        {"pyFM": lambda: (mesh_HKS(theirs, 16, k=k), mesh_WKS(theirs, 100, k=k))},
    )


def matches(trained, pair):
    case = partial(Case, size=pair[0].n_vertices, unit="vertices", is_warm=True)
    theirs = shared(partial(pyfm_match, *pair))
    for job, model in {"untrained": cg.ShapeMatcher(), "trained": trained}.items():
        yield case(
            f"`match`, {job}",
            ours=lambda model=model: model.match(*map(inputs.fresh, pair)),
            peers={"pyFM": theirs},
        )


def training(vertices):
    meshes, labels = inputs.bodies(2, vertices)
    spectra = shared(lambda: [inputs.fresh(mesh).spectrum(EIGENPAIRS) for mesh in meshes])
    for architecture, objective in [
        ("diffusion", "labelling"),
        ("diffusion", "siamese"),
        ("monet", "labelling"),
        ("geodesic", "labelling"),
    ]:
        model = cg.ShapeMatcher(architecture, objective, STEPS)
        yield Case(
            f"`fit`, {architecture}, {objective}, {STEPS} steps",
            vertices,
            "vertices, twice",
            lambda model=model: model.fit(list(map(inputs.fresh, meshes)), labels),
            {"the two meshes' spectra": spectra},
            is_warm=True,
            patience=0,
        )


def cases(folder):
    inputs.warm_large_spectra()
    few = inputs.bodies(2, 500)
    cg.ShapeMatcher("monet", steps=1).fit(*few)
    trained = cg.ShapeMatcher(steps=STEPS).fit(*few)
    cg.ShapeMatcher().match(*few[0])
    for vertices in TRAINING_VERTICES:
        yield from training(vertices)
    yield from matches(trained, inputs.bodies(2, 5000)[0])
    for vertices in inputs.VERTICES:
        pair, _ = inputs.bodies(2, vertices)
        yield from matches(trained, pair)
        yield signatures(pair[0])
