"""A network as GraphML, which Cytoscape, Gephi and igraph open."""

from io import BytesIO
from typing import Any

from bicmine.printable import printable

_POINTS = 500  # the radius of the drawing, in screen units


def graphml(network: dict[str, Any]) -> bytes:
    import networkx as nx

    graph = nx.Graph(
        name="bicluster " + " and ".join(map(str, network["ranks"])),
        over=network["over"],
        threshold=network["threshold"],
        notes="; ".join(network["notes"]),
    )
    for node in network["nodes"]:
        graph.add_node(
            printable(node["id"]),
            name=printable(node["id"]),
            group=" and ".join(f"bicluster {rank}" for rank in node["biclusters"]) or "neighbour",
            sign=node["sign"],
            x=node["x"] * _POINTS,
            y=-node["y"] * _POINTS,
        )
    for edge in network["edges"]:
        graph.add_edge(
            printable(edge["source"]),
            printable(edge["target"]),
            r=edge["r"],
            interaction="positive" if edge["sign"] > 0 else "negative",
        )
    file = BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    return file.getvalue()
