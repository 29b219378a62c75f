"""A description or a saved landing page, as sentences."""

import re
from html.parser import HTMLParser

from cobid.text import normalise

_MARKUP = re.compile(r"<(?:!doctype|html|head|body|title|meta|h[1-6]|div|p|ul)[\s>]", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n\r|•。！？]")
_NOT_CONTENT = {"script", "style", "noscript", "template", "svg", "nav", "footer", "aside", "select", "button"}
_IN_LINE = {"a", "abbr", "b", "em", "font", "i", "mark", "small", "span", "strong", "sub", "sup", "u"}
_WEIGHTS = {"title": 4.0, "h1": 4.0, "h2": 1.5}
_DESCRIPTION, _OPENING = 3.0, 2.0
_SENTENCES_READ, _LONGEST = 200, 1000


def sentences(text: str) -> dict[str, float]:
    """Each normalised sentence, with how much it counts: titles, main headings and the opening count most."""
    if _MARKUP.search(text):
        page = _Page()
        page.feed(text)
        page.close()
        blocks = page.blocks
    else:
        blocks = [(text, 1.0)]
    found: dict[str, float] = {}
    for block, weight in blocks:
        for piece in _SENTENCE_END.split(block):
            if any(map(str.isalpha, sentence := normalise(piece[:_LONGEST]))):
                found[sentence] = max(found.get(sentence, 0), weight)
    # A page that was saved as text starts with its menu, so the opening is the first line of some length.
    for opening in [sentence for sentence in found if sentence.count(" ") >= 2][:1] or list(found)[:1]:
        found[opening] = max(found[opening], _OPENING)
    return dict(list(found.items())[:_SENTENCES_READ])


class _Page(HTMLParser):
    """Collects the blocks of text that a visitor reads, without menus, footers and scripts."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[tuple[str, float]] = []
        self._open: list[str] = []
        self._text = self._unlinked = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._end_block(tag)
        facts = dict(attrs)
        if tag == "meta" and (facts.get("name") or "").lower() == "description":
            self.blocks.append((facts.get("content") or "", _DESCRIPTION))
        if tag in _NOT_CONTENT or tag in _WEIGHTS or tag == "a":
            self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self._end_block(tag)
        if tag in self._open:
            del self._open[self._open.index(tag) :]

    def handle_data(self, data: str) -> None:
        if _NOT_CONTENT.isdisjoint(self._open):
            self._text += re.sub(r"\s+", " ", data)
            self._unlinked += data * ("a" not in self._open)

    def close(self) -> None:
        super().close()
        self._end_block("html")

    def _end_block(self, tag: str) -> None:
        if tag not in _IN_LINE:
            weight = max((_WEIGHTS.get(name, 1.0) for name in self._open), default=1.0)
            if weight > 1 or any(map(str.isalpha, self._unlinked)):  # links alone are a menu, whatever its tags
                self.blocks.append((self._text, weight))
            self._text = self._unlinked = ""
