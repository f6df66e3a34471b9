"""Reads PDF and Word files, through the optional extra `documents`."""

import io
import logging
import zipfile

from feedhunt.errors import ParseError
from feedhunt.feeds.limits import MAX_BODY_CHARS
from feedhunt.feeds.text import plain_text
from feedhunt.sites.details import Details

MAX_UNPACKED = 200 * 2**20


def read_document(name: str, body: bytes) -> Details:
    try:
        details = _read_pdf(body) if name == "pdf" else _read_word(body)
    except Exception as error:  # both libraries let all kinds escape from a damaged file
        raise ParseError(f"not a readable {name} file: {error}") from None
    details.text = plain_text(details.text)
    return details


def _read_pdf(body: bytes) -> Details:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pdf = pypdf.PdfReader(io.BytesIO(body))
    texts, size = [], 0
    for page in pdf.pages:
        texts.append(page.extract_text())
        if (size := size + len(texts[-1])) > MAX_BODY_CHARS:
            break
    about = pdf.metadata or pypdf.DocumentInformation()
    return Details(
        title=str(about.title or ""),
        text="\n".join(texts),
        description=str(about.subject or ""),
        keywords=str(about.keywords or ""),
        author=str(about.author or ""),
        dates=[str(about.creation_date_raw or "").removeprefix("D:")[:8]],
    )


def _read_word(body: bytes) -> Details:
    import docx
    from docx.oxml.ns import qn

    with zipfile.ZipFile(io.BytesIO(body)) as packed:
        if sum(member.file_size for member in packed.infolist()) > MAX_UNPACKED:
            raise ParseError(f"it unpacks to more than the limit of {MAX_UNPACKED >> 20} MB")
    document = docx.Document(io.BytesIO(body))
    about = document.core_properties
    return Details(
        title=about.title,
        text="\n".join(paragraph.text for paragraph in document.element.body.iter(qn("w:p"))),  # tables' too
        description=about.subject,
        keywords=about.keywords,
        author=about.author,
        language=about.language,
        dates=[about.created.isoformat()] if about.created else [],
    )
