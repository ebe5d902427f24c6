"""A model's Markdown as HTML that runs nothing and loads nothing."""

from functools import lru_cache

from markdown_it import MarkdownIt
from markupsafe import Markup

# An image is fetched with no click, so its address could carry away what the model has read. It becomes a link.
_PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"]).disable("image")
_PARSER.validateLink = lambda url: url.lower().startswith(("http://", "https://", "mailto:"))  # type: ignore[method-assign]


@lru_cache(maxsize=256)  # An open chat is drawn several times a second while a reply arrives.
def markdown(text: str) -> Markup:
    tokens = _PARSER.parse(text)
    for token in tokens:
        if alignment := token.attrs.pop("style", None):  # The pages' policy allows no inline style.
            token.attrs["class"] = f"align-{str(alignment).partition(':')[2]}"
        if token.type in ("heading_open", "heading_close"):  # They lie below the page's own headings.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        for link in (it for it in token.children or () if it.type == "link_open"):
            link.attrs |= {"title": link.attrs["href"], "target": "_blank", "rel": "noreferrer"}
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))
