"""Files of one graph that are not tables: GraphML, Matrix Market and NetworkX's edge list."""

import ast
import re
from dataclasses import replace
from xml.etree import ElementTree

from crispgraph.core.errors import InputError
from crispgraph.formats.files import read_bytes, read_text, reading_as
from crispgraph.formats.graphs.edge_tables import EdgeTable, edges_in
from crispgraph.formats.graphs.matrix_market import read_matrix_market
from crispgraph.formats.graphs.node_tables import NodeTable, nodes_in
from crispgraph.formats.graphs.records import table_of

SUFFIXES = (".graphml", ".mtx", ".edgelist")
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")


def read_graph_file(path: str, notes: list[str]) -> tuple[EdgeTable, NodeTable | None] | None:
    """The edges, and the nodes if the file lists them. None for a table."""
    name = path.lower().removesuffix(".gz")
    if name.endswith((".graphml", ".xml")):
        return _read_graphml(path, notes)
    if name.endswith(".mtx"):
        return read_matrix_market(path, notes)
    if not name.endswith(".parquet") and re.search(
        rb"[\s,;]\{('.*)?\}\s*$", read_bytes(path, 4096)
    ):
        return _read_edge_list(path, notes), None
    return None


def _read_graphml(path: str, notes: list[str]) -> tuple[EdgeTable, NodeTable]:
    with reading_as(path, "GraphML"):
        # Expat fetches no external entity, and limits how far internal ones may expand.
        root = ElementTree.fromstring(read_bytes(path))
        graphs = root.findall("{*}graph")
        if len(graphs) != 1:
            raise InputError(f"{path} holds {len(graphs)} graphs. Save one graph a file.")
        nodes = _records(root, "node", "id")
        edges = _records(root, "edge", "source", "target")
    usual = str(graphs[0].get("edgedefault") == "directed").lower()
    arrows = [edge.get("directed", usual) == "true" for edge in root.iterfind(".//{*}edge")]
    if any(arrows):
        edges += [
            edge | {"source": edge["target"], "target": edge["source"]}
            for edge, is_arrow in zip(edges, arrows, strict=True)
            if not is_arrow
        ]
    # Drawing programs keep a node's caption under this name.
    if len({node.get("label") for node in nodes}) == len(nodes):
        nodes = [{key: text for key, text in node.items() if key != "label"} for node in nodes]
    table = replace(_edges_of(path, edges, notes), directed=any(arrows))
    return table, nodes_in(table_of(path, nodes, "node"), True, notes)


def _records(root: ElementTree.Element, tag: str, *own: str) -> list[dict[str, str]]:
    """Each node's or edge's `own` XML attributes, and then its data by name."""
    keys = [key for key in root.iterfind("{*}key") if key.get("for", "all") in (tag, "all")]
    names = {
        key.get("id"): name for key in keys if (name := key.get("attr.name")) and name not in own
    }
    defaults = {
        names[key.get("id")]: text
        for key in keys
        if key.get("id") in names and (text := key.findtext("{*}default"))
    }
    return [
        {name: element.get(name, "") for name in own}
        | defaults
        | {names[d.get("key")]: d.text or "" for d in element if d.get("key") in names}
        for element in root.iterfind(f".//{{*}}{tag}")
    ]


def _read_edge_list(path: str, notes: list[str]) -> EdgeTable:
    """Lines such as `0 1 {'weight': 4}`."""
    records = []
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), start=1):
        if not line or line.startswith("#"):
            continue
        ends, brace, rest = line.partition("{")
        names = re.split(
            r"\s*[,;\t]\s*" if re.search(r"[,;\t]", ends) else " +", ends.strip(" ,;\t")
        )
        with reading_as(path, f"two nodes and their attributes on line {number}"):
            source, target = names
            data = ast.literal_eval(_NUMPY_SCALAR.sub(r"\1", brace + rest) or "{}")
            attributes = {str(key): str(value) for key, value in data.items()}
        own = {"source": source, "target": target}
        records.append(own | attributes | own)
    return _edges_of(path, records, notes)


def _edges_of(path: str, records: list[dict[str, str]], notes: list[str]) -> EdgeTable:
    """As in NetworkX, an edge without a weight has 1."""
    if any("weight" in record for record in records):
        records = [record | {"weight": record.get("weight") or "1"} for record in records]
    return edges_in(table_of(path, records, "edge"), (), notes, with_features=True)
