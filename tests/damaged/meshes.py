"""Small good meshes and labels, in every format."""

import numpy as np

import crispgraph as cg
from crispgraph.formats.meshes.labels import read_landmarks, read_vertex_labels
from tests.damaged.sample import npy, single
from tests.formats.meshes.mesh_files import INDEXED, WELDED

POINTS = np.array([[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [1, 1, 1.5]])
TRIANGLES = [[corner, (corner + 1) % 6, 6] for corner in range(6)]
POLYGONS = [*TRIANGLES, [2, 1, 0, 5, 4, 3]]


def samples():
    files = {name: write(POINTS, TRIANGLES) for name, write in (INDEXED | WELDED).items()}
    files |= {f"polygons-{name}": write(POINTS, POLYGONS) for name, write in INDEXED.items()}
    labels = {
        "labels.txt": "5\n-1\n0\n2\n",
        "map.csv": "source,target\n0,5\n2,0\n3,2\n",
        "labels.npy": npy([5, -1, 0, 2]),
        "labels.vts": "3\n3\n4\n1\n",
    }
    return {
        **{name: single(name, content, cg.read_mesh) for name, content in files.items()},
        **{name: single(name, content, read_vertex_labels, 4) for name, content in labels.items()},
        "landmarks": single("landmarks.txt", "3 7\n1 2\n", read_landmarks),
    }
