"""The words in an HTML message."""

import re
from html.parser import HTMLParser

from sparring.contract.errors import Invalid

_BREAKS = frozenset(("p", "br", "div", "li", "tr", "h1", "h2", "h3", "h4", "blockquote", "pre"))
# The parser looks to the end of the text for each tag that is never closed.
_STRAY = re.compile(r"""<(?!!--|[A-Za-z/!](?:[^<>"']|"[^<"]*"|'[^<']*')*+>)""")
_MAX_COMMENTS = 1000
_UNSEEN = ("script", "style", "title")


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._is_seen = True

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_seen = tag not in _UNSEEN
        self.parts.append("\n" if tag in _BREAKS else {"img": "[image]", "td": " "}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._is_seen = True
        self.parts.append("\n" if tag in _BREAKS else "")

    def handle_data(self, data: str) -> None:
        if self._is_seen:
            self.parts.append(data)


def text_of_html(html: str) -> str:
    if html.count("<!--") > _MAX_COMMENTS:
        raise Invalid(f"has a message with more than {_MAX_COMMENTS:,} HTML comments")
    words = _Words()
    # The parser asserts on a marked section that it does not know, such as "<![x".
    words.feed(_STRAY.sub("&lt;", html.replace("<![", "<!")))
    words.close()
    return "\n".join(filter(None, map(str.strip, "".join(words.parts).splitlines())))
