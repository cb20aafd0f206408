"""A document's co-occurrence graph as a self-contained SVG picture."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from unicodedata import east_asian_width

from swkeys.keywords.types import Explanation, Node
from swkeys.search.graph.layout import Point, place
from swkeys.search.graph.outline import Outline, outline_of

WIDTH = 960
_LONGEST_LABEL = 30
_LABEL_HEIGHT = 22
_LEGEND_HEIGHT = 58
# Dark enough to carry white text, and light enough to show on a dark page.
_COLOURS = ("#2f6fdb", "#12805c", "#8a4fd3", "#c2357f", "#0b7c93", "#6b7a12", "#a2572b", "#5560c9")
_GREY, _INK, _PAPER, _BRIDGE = "#697386", "#1c2330", "#ffffff", "#f08c00"
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def graph_svg(explanation: Explanation) -> str:
    """Clusters are shaded areas, keywords are filled labels, and bridging terms have an orange ring."""
    if not explanation.nodes:
        return _picture(80, "An empty graph", _text(WIDTH / 2, 40, "This text is too short to make a graph."))
    nodes, outline = explanation.nodes, outline_of(explanation)
    boxes = {i: (_label_width(nodes[i].term, i in outline.keywords), _LABEL_HEIGHT) for i in outline.named}
    points = place(outline.graph, {i: nodes[i].cluster for i in outline.graph}, boxes, WIDTH)
    sizes = Counter(nodes[i].cluster for i in outline.graph)
    colours = {
        cluster: _COLOURS[rank % len(_COLOURS)] if size > 1 else _GREY
        for rank, (cluster, size) in enumerate(sizes.most_common())
    }

    parts = list(_links(nodes, outline, points, colours))
    for i in sorted(points.keys() - boxes.keys()):
        paint = f'r="3" fill="{colours[nodes[i].cluster]}"'
        parts.append(f'<circle cx="{points[i][0]}" cy="{points[i][1]}" {paint}>{_tooltip(nodes[i])}</circle>')
    for i in outline.named:
        colour = colours[nodes[i].cluster]
        label = _label(nodes[i].term, *points[i], colour, i in outline.keywords, i in outline.bridges)
        parts.append(f'<g class="term">{_tooltip(nodes[i])}{label}</g>')
    height = round(max(y for _, y in points.values())) + 40 + _LEGEND_HEIGHT
    parts += _legend(height - _LEGEND_HEIGHT / 2, len(boxes), len(points), len(nodes))

    described = f"Co-occurrence graph of {len(nodes)} terms and {len(explanation.links)} links."
    if outline.bridges:
        described += f" Bridging terms: {', '.join(nodes[i].term for i in outline.bridges)}."
    return _picture(height, described, "".join(parts))


def _links(
    nodes: list[Node], outline: Outline, points: dict[int, Point], colours: dict[int, str]
) -> Iterator[str]:
    inside: dict[int, str] = {}
    between = ""
    for a, b in outline.graph.edges:
        line = "M{} {}L{} {}".format(*points[a], *points[b])
        if (cluster := nodes[a].cluster) == nodes[b].cluster:
            inside[cluster] = inside.get(cluster, "") + line
        else:
            between += line
    crowded = len(outline.named) < len(points)
    shade, thin = (22, 0.8) if crowded else (54, 1.2)
    yield '<g fill="none" stroke-linecap="round">'
    # A cluster's links, drawn very wide as one path, merge into its outline.
    for width, opacity in ((shade, 0.13), (thin, 0.7)):
        for cluster, path in inside.items():
            yield f'<path d="{path}" stroke="{colours[cluster]}" stroke-width="{width}" opacity="{opacity}"/>'
    if between:
        yield f'<path d="{between}" stroke="{_GREY}" stroke-width="{thin * 0.75:.2f}" stroke-dasharray="4"/>'
    yield "</g>"


def _label(term: str, x: float, y: float, colour: str, keyword: bool, bridge: bool) -> str:
    def pill(grow: float, paint: str) -> str:
        width, height = _label_width(term, bold=keyword) + 2 * grow, _LABEL_HEIGHT + 2 * grow
        return (
            f'<rect x="{x - width / 2:.1f}" y="{y - height / 2:.1f}" width="{width:.1f}" height="{height}" '
            f'rx="{height / 2}" {paint}/>'
        )

    ring = pill(3, f'fill="{_BRIDGE}"') if bridge else ""
    if keyword:
        body = pill(0, f'fill="{colour}"') + _text(x, y, _shortened(term), 'fill="#fff" font-weight="600"')
    else:
        body = pill(0, f'class="paper" fill="{_PAPER}" stroke="{colour}"') + _text(x, y, _shortened(term))
    return ring + body


def _legend(y: float, named: int, drawn: int, terms: int) -> Iterator[str]:
    yield f'<path d="M24 {y - 24}H{WIDTH - 24}" stroke="{_GREY}" opacity=".3"/>'
    yield _label("keyword", 66, y, _GREY, keyword=True, bridge=False)
    yield _label("bridging term", 182, y, _GREY, keyword=False, bridge=True)
    note = "Each colour is a cluster; dashed links join clusters."
    if named < terms:
        note += f" Of {terms:,} terms, {drawn} are drawn" + (f" and {named} named." if named < drawn else ".")
    yield _text(256, y, note, f'class="ink" fill="{_INK}" text-anchor="start"')


def _picture(height: int, described: str, content: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'height="{height}" role="img" aria-label="{_xml(described)}" font-size="13" text-anchor="middle" '
        'font-family="system-ui, Helvetica, Arial, sans-serif">'
        f'<rect class="paper" width="{WIDTH}" height="{height}" fill="{_PAPER}"/>{content}</svg>'
    )


def _text(x: float, y: float, text: str, paint: str = f'class="ink" fill="{_INK}"') -> str:
    return f'<text x="{x}" y="{y + 4.5:.1f}" {paint}>{_xml(text)}</text>'


def _tooltip(node: Node) -> str:
    figures = f"frequency {node.frequency}, contribution {node.contribution:.3g}, idf {node.idf:.2f}"
    return f"<title>{_xml(node.term)}: {figures}</title>"


def _shortened(term: str) -> str:
    return term if len(term) <= _LONGEST_LABEL else term[: _LONGEST_LABEL - 1] + "…"


def _label_width(term: str, bold: bool) -> float:
    """The viewer's font is unknown, so this estimate errs on the wide side."""

    def width(character: str) -> float:
        if east_asian_width(character) in "WF" or character in "mwMW@%…":
            return 13.0
        return 4.6 if character in "fijlrt.,-' I" else 9.6 if character.isupper() else 8.0

    return 16 + sum(map(width, _shortened(term))) * (1.11 if bold else 1)


def _xml(text: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", text))
