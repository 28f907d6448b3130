"""Plain text, Markdown and HTML, from one source or several, as one `Document`."""

from numfill.documents.document import (
    Document,
    Edit,
    prose_of_blanked,
    read_document,
    read_headline,
)
from numfill.documents.markup import MarkupError

__all__ = ["Document", "Edit", "MarkupError", "prose_of_blanked", "read_document", "read_headline"]
