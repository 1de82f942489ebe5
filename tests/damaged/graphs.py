"""Small good graphs, in every format."""

import gzip
import pickle

import numpy as np
from scipy import sparse

import crispgraph as cg
from tests.damaged.sample import Sample, single


def _planetoid():
    rows = np.eye(3)[[0, 1, 2, 0, 1]]
    parts = {
        "allx": sparse.csr_matrix(rows[:3]),
        "tx": sparse.csr_matrix(rows[3:]),
        "y": rows[:1],
        "ally": rows[:3],
        "ty": rows[3:],
        "graph": {node: [(node + 1) % 5, (node - 1) % 5] for node in range(5)},
    }
    files = {f"ind.a.{name}": pickle.dumps(part, 2) for name, part in parts.items()}
    return files | {"ind.a.test.index": "4\n3\n"}


def samples():
    tables = {
        "edges.csv": "source,target,weight\n1,2,0.5\n2,3,1\n3,4,2\n",
        "features.csv": "id,size,age\n1,0.5,3\n2,0.1,4\n3,0.7,5\n4,0.2,6\n",
        "labels.csv": "id,label,split\n1,a,train\n2,b,train\n4,a,test\n",
    }
    linqs = {"a.cites": "10\t20\n20\t30\n", "a.content": "10\t0\t1\tx\n20\t1\t0\ty\n30\t1\t1\tx\n"}
    tu = {
        "a_A.txt": "1, 2\n2, 1\n3, 4\n4, 3\n",
        "a_graph_indicator.txt": "1\n1\n2\n2\n",
        "a_graph_labels.txt": "1\n-1\n",
        "a_edge_labels.txt": "0\n0\n1\n1\n",
        "a_node_labels.txt": "0\n1\n0\n2\n",
        "a_node_attributes.txt": "0.5\n1.5\n2.5\n3.5\n",
    }
    graphml = (
        '<graphml><key id="a" for="node" attr.name="age"/><graph edgedefault="directed">'
        '<node id="1"><data key="a">3</data></node><node id="2"/><edge source="1" target="2"/>'
        "</graph></graphml>"
    )
    matrix = "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 0.5\n2 3 1\n"
    edge_list = "1 2 {'weight': 4}\n2 3 {'kind': 'a'}\n"
    return {
        "graphml": single("a.graphml", graphml, cg.read_graph),
        "matrix market": single("a.mtx", matrix, cg.read_graph),
        "edge list": single("a.edgelist", edge_list, cg.read_graph),
        "gzip": single("a.txt.gz", gzip.compress(b"1 2\n2 3\n", mtime=0), cg.read_graph),
        "tables": Sample(tables, cg.read_graph),
        "linqs": Sample(linqs, cg.read_graph),
        "planetoid": Sample(_planetoid(), cg.read_graph),
        "tu": Sample(tu, cg.read_graphs),
    }
