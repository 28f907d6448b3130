"""One story, saved as people keep it."""

import io
import zipfile

from matplotlib.figure import Figure

PARAGRAPHS = ["A ferry fire hurt 14 people on Sunday.", "Repairs will cost £48,700."]
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def paragraph(text):
    return f'<w:p><w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:p>'


def word_file(body=None):
    body = "".join(map(paragraph, PARAGRAPHS)) if body is None else body
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        xml = f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", xml)
    return out.getvalue()


def pdf_file(lines=PARAGRAPHS):
    """With no lines it holds only a picture, as a scan does."""
    figure, out = Figure(), io.BytesIO()
    figure.figimage([[0, 1], [1, 0]])
    for index, line in enumerate(lines):
        figure.text(0.1, 0.9 - index / 20, line)
    figure.savefig(out, format="pdf")
    return out.getvalue()


def web_page(wrapper="article", story=None):
    story = story or "".join(f"<p>{each}</p>" for each in PARAGRAPHS)
    return f"""<!DOCTYPE html>
<!-- saved from url=(0019)https://example.org -->
<html><head><title>The Packet</title><script>var hurt = 66;</script></head><body>
<header><div class="menu"><a href="/">Top 10 stories</a></div></header>
<div class="advert"><p>Fire insurance for 500 people, today only!</p></div>
<{wrapper}><time>Oct 7, 2014</time>{story}<div class="ad">Save 41% on ferry fares</div></{wrapper}>
<aside><p>Most read: A ferry fire hurt 99 people on Sunday.</p></aside>
<div class="comments"><p>I heard that the fire hurt 77 people.</p></div>
<footer><p>We have 55 offices.</p></footer></body></html>"""
