"""Sphinx extension: keep inline maths on one line with the punctuation that touches it."""

import re

from docutils import nodes
from sphinx.application import Sphinx


def glue(app: Sphinx, tree: nodes.document, page: str) -> None:
    """Wrap them in one span, since a browser may otherwise break a line beside any formula."""
    if app.builder.format != "html":
        return
    for maths in list(tree.findall(nodes.math)):
        parent = maths.parent
        at = parent.index(maths)
        after = parent[at + 1] if at + 1 < len(parent) else None
        if isinstance(after, nodes.Text) and (marks := re.match(r"[.,;:?)]+", after)):
            span = nodes.inline("", "", maths.deepcopy(), nodes.Text(marks[0]), classes=["glued"])
            parent[at : at + 2] = [span, nodes.Text(after[marks.end() :])]
        if at and isinstance(before := parent[at - 1], nodes.Text) and before.endswith("("):
            span = nodes.inline("", "", nodes.Text("("), parent[at].deepcopy(), classes=["glued"])
            parent[at - 1 : at + 1] = [nodes.Text(before[:-1]), span]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", glue)
    return {"parallel_read_safe": True}
