"""The pieces of HTML that a page has by the hundred. As macros they took half of its rendering time."""

from collections.abc import Collection, Iterable
from html import escape

from markupsafe import Markup

from swkeys.search.results import Fragment, Tag
from swkeys.search.web.links import Links


def marked(fragments: Iterable[Fragment]) -> Markup:
    return Markup(
        "".join(
            [f"<mark>{escape(part.text)}</mark>" if part.match else escape(part.text) for part in fragments]
        )
    )


def tag_list(tags: Iterable[Tag], links: Links, chosen: Collection[str] = ()) -> Markup:
    items = []
    for tag in tags:
        weight, state = f"{tag.weight:.2f}", ' aria-current="true"' if tag.text in chosen else ""
        items.append(
            f'<li><a class="tag" href="{escape(links.keyword(tag.text))}" style="--share:{weight}"{state}>'
            f"<bdi>{escape(tag.text)}</bdi> <small>{weight}</small></a></li>\n"
        )
    return Markup(f'<ul class="tags" aria-label="Keywords, with their weights">\n{"".join(items)}</ul>')
