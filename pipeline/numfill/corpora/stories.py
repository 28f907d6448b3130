"""One story from a file, as people keep it: text, Markdown, a web page, Word or PDF."""

import io
import logging
import zipfile
from collections.abc import Callable
from itertools import count

import regex

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import read_text
from numfill.corpora.limits import LIMITS, read_within_limits
from numfill.documents import read_document
from numfill.errors import NumfillError
from numfill.quantities import quantities_in

# A name that ends in one of these promises a format that numfill neither writes nor reads a story
# from.
OTHER_FORMATS = (
    *(".doc", ".odt", ".rtf", ".pages", ".epub", ".tex", ".ppt", ".pptx", ".odp"),
    *(".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".numbers", ".tsv", ".xml", ".yaml", ".yml"),
    *(".toml", ".parquet", ".feather", ".arrow", ".pkl", ".pickle", ".npy", ".db", ".sqlite"),
    *(".zip", ".gz", ".bz2", ".xz", ".zst", ".7z", ".tar", ".png", ".jpg", ".jpeg", ".gif", ".svg"),
    *(".mht", ".mhtml", ".webarchive", ".eml"),
)
# docs/headlines.md states these. A small file may unpack to far more than it seems.
_MAX_WORD_XML_BYTES, _MAX_PDF_PAGES = 20_000_000, 500
_BROKEN_WORD = regex.compile(r"(?<![\w-])([\w-]{2,30})- ?\n(\p{Ll}+)")
# mammoth knows struck-out text, but not hidden or doubly struck text, so those are renamed.
_UNSEEN = regex.compile(rb"<w:(?:vanish|dstrike)\b")
_LOCKED = "this file is locked with a password. Save a copy without one"


def read_story(file: DataFile, warn: Callable[[str], object]) -> str:
    """A text file comes back as it is, with any markup. Word and PDF come back as plain text."""
    if file.suffix in (*OTHER_FORMATS, ".csv", ".json", ".jsonl"):
        raise NumfillError(f"{file}: save the article as text, Markdown, HTML, .docx or PDF")
    if file.suffix == ".pdf":
        return _pdf_text(file, warn)
    text = _word_text(file) if file.suffix == ".docx" else read_text(file)
    if not text.strip():
        raise NumfillError(f"{file}: the article is empty")
    return text


def as_plain_text(markup: str, file: DataFile) -> str:
    """Its prose, with each cell of a table as a sentence."""
    text = read_within_limits("article", [markup], lambda: read_document(markup), str(file)).text
    if not text:
        raise NumfillError(f"{file}: the article is empty, or only a browser's scripts can show it")
    return text


def _word_text(file: DataFile) -> str:
    """Tracked changes are taken as accepted. Comments, headers and footers are left out."""
    import mammoth

    if file.read_bytes(4) == b"\xd0\xcf\x11\xe0":  # Word wraps a locked file in its old format.
        raise NumfillError(f"{file}: {_LOCKED}, as .docx")
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            parts = [each for each in archive.infolist() if "/media/" not in each.filename]
            if sum(each.file_size for each in parts) > _MAX_WORD_XML_BYTES:
                raise ValueError(f"it unpacks to over {_MAX_WORD_XML_BYTES:,} bytes")
            with zipfile.ZipFile(copy := io.BytesIO(), "w") as shown:
                for part in parts:
                    shown.writestr(part.filename, _UNSEEN.sub(b"<w:strike", archive.read(part)))
        html = mammoth.convert_to_html(
            copy, style_map="strike => del", convert_image=lambda _: []
        ).value
    except NumfillError:
        raise
    except Exception as error:  # zipfile, the XML parser and mammoth each raise their own.
        raise NumfillError(f"{file}: this cannot be read as a Word file ({error})") from error
    return as_plain_text(html, file)


def _pdf_text(file: DataFile, warn: Callable[[str], object]) -> str:
    import pypdf

    # It logs each flaw that it has mended, and may quote the file.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pages: list[str] = []
    try:
        with file.open() as stream:
            reader = pypdf.PdfReader(stream)
            if len(reader.pages) > _MAX_PDF_PAGES:
                raise ValueError(f"it has over {_MAX_PDF_PAGES} pages")
            for page in reader.pages:
                pages.append(page.extract_text().strip())
                if sum(map(len, pages)) > LIMITS["article"].characters:
                    raise ValueError(f"it has over {LIMITS['article'].characters:,} characters")
    except NumfillError:
        raise
    except pypdf.errors.FileNotDecryptedError as error:
        raise NumfillError(f"{file}: {_LOCKED}") from error
    except Exception as error:  # A damaged file makes pypdf raise nearly any type.
        raise NumfillError(f"{file}: this cannot be read as a PDF ({error})") from error
    if not any(pages):
        raise NumfillError(
            f"{file}: this PDF holds no text, so it is probably scanned. Run text recognition "
            "(OCR) on it, or paste the story"
        )
    if blank := [str(number) for number, text in enumerate(pages, start=1) if not text]:
        warn(f"{file}: there is no text on page {', '.join(blank)}, which may be scanned")
    return _BROKEN_WORD.sub(_rejoined, "\n".join(map(_without_its_number, pages, count(1))))


def _without_its_number(page: str, number: int) -> str:
    """A page's number would otherwise fall inside the sentence that runs over to the next."""
    line = rf"[-– ]*(?:[Pp]age )?{number}(?: ?(?:of|/) ?[0-9]+)?[-– ]*"
    return regex.sub(rf"\A{line}\n|\n{line}\Z", "", page)


def _rejoined(broken: regex.Match[str]) -> str:
    """`four-teen` is one word, while `twenty-five` and `14-year-old` keep their hyphens."""
    start, rest = broken.groups()
    is_a_number = quantities_in(start) and not quantities_in(start + rest)
    return f"{start}-{rest}" if is_a_number or "-" in start else start + rest
