"""Fuzz the readers of quantities, calculations and tables, guided by coverage.

    pip install atheris
    python benchmarks/fuzz.py TARGET -max_total_time=200 -timeout=10

TARGET is documents, quantities, calculations or tables.
The options after it are libFuzzer's. A crash or a hang stops it, and saves the input.
"""

import io
import json
import logging
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris
import openpyxl
import pyarrow
import pyarrow.parquet

with atheris.instrument_imports(include=["numfill"]):
    from numfill.checking.claims import claims_in
    from numfill.corpora.formats.data_file import DataFile
    from numfill.corpora.predictions.matching import Gold
    from numfill.corpora.predictions.reading import read_predictions
    from numfill.corpora.readers import read_any, read_headlines
    from numfill.corpora.records import Headline
    from numfill.documents import MarkupError, read_document, read_headline
    from numfill.errors import NumfillError
    from numfill.grounding.features.table import candidate_table
    from numfill.grounding.mentions import read_article
    from numfill.quantities import calculations, quantities_in
    from numfill.quantities.comparison import compare
    from numfill.shipped import locate
    from numfill.text.replies import answer_in_chat_reply, answer_in_reply
    from numfill.text.solutions import final_number, working

TABLE = [
    ["id", "news", "headline", "pred", "ans"],
    [1, 'A "b", c', "____", 5, 5],
    [0, "é", "____", "", 1.5],
]
GOLD = Gold([Headline(index, "A", "____", answer="5") for index in range(2)])
SHEET = "xl/worksheets/sheet1.xml"
ODD_TEXTS = [
    "Between £1.2m and 3 2/5 bn, two-thirds of 1,50,000 at −4°C, 9/11, XII, 5ft 4in, ¾, 2 crore",
    r"So \boxed{1{,}312}. **The answer is:** $\frac{3}{4}$ <<2*3=6>> #### 7 Answer: **3½**",
]
MARKED_UP = [
    "# Up 5 Now\n\n1. It is **$4.2** bn [2](http://a.com/3 'b') `5` ~~6~~ &pound;7\n> 2) 8\\*\n",
    "Sales ($000s)\n\n| a | 2023 |\n|---|--:|\n| b \\| c | (3,100) |\n",
    "x   $5   6%\ny\t7\t8\n```\n9\n```",
    "<table><caption>in £m</caption><tr><th colspan=2>a<td>$<td>5<td>)</table>",
    "<p>7lb 8oz<sup>2</sup>",
    "UPDATE 2-Here is a summary in 9 words: (Source 1) at half past six, FY24, 1 in 5",
]


def fuzz_quantities(data):
    text = data.decode(errors="ignore")
    for quantity in quantities_in(text):
        assert 0 <= quantity.start < quantity.end <= len(text)
    final_number(text), working(text), answer_in_reply(text, worked=False)
    answer_in_chat_reply(text, ["Up ", " Now"], worked=False)


def fuzz_documents(data):
    text = data.decode(errors="ignore")
    with suppress(MarkupError):
        for document in (read_document([text, text], "Up 5 Now"), read_headline(text)):
            for quantity in (*document.quantities, *document.compounds):
                place = document.place_of((quantity.start, quantity.end))
                assert place is None or 0 <= place.start < place.end <= len(text)
                assert compare(quantity, [*document.quantities, quantity][0]).reason
        claims_in(document)
        candidate_table(read_article(text), "Up ____% Each")


def fuzz_calculations(data):
    text = data.decode(errors="ignore")
    calculations.operators_in(text), calculations.gives(text, "5")


def table_fuzzer(path, workbook):
    def fuzz(data):
        # Changing the bytes of a zip file only breaks its checksum, so a sheet's XML is changed.
        path.write_bytes(with_sheet(workbook, data) if data.startswith(b"<worksheet") else data)
        with suppress(NumfillError):
            list(read_any(DataFile(path)))
        with suppress(NumfillError):
            read_predictions(DataFile(path), GOLD)

    return fuzz


def with_sheet(workbook, xml):
    changed = io.BytesIO()
    with zipfile.ZipFile(changed, "w") as archive:
        for name in workbook.namelist():
            archive.writestr(name, xml if name == SHEET else workbook.read(name))
    return changed.getvalue()


def sample_workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [*TABLE, [2, "B", "____", "=1+1"]]:
        book.active.append(row)
    book.active["E2"].number_format = "#,##0.00"
    book.save(saved)
    return zipfile.ZipFile(saved)


def table_seeds(workbook):
    objects = [dict(zip(TABLE[0], map(str, row), strict=True)) for row in TABLE[1:]]
    parquet = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects), parquet)
    text = 'id,news,headline,pred,ans\n1,"A ""b"", c",____,5,5\n0,é,____,,1.5\n'
    return [
        *(text.replace(",", delimiter).encode() for delimiter in ",;\t"),
        text.encode("utf-16"),
        json.dumps(objects).encode(),
        "\n".join(map(json.dumps, objects)).encode(),
        b",row_id,answer,x\n0,1,5,9\n1,0,5,9\n",
        b'Pred\n5\n""\n',
        parquet.getvalue(),
        workbook.read(SHEET),
    ]


def main():
    target, *options = sys.argv[1:]
    logging.disable()
    rows = read_headlines(DataFile(locate("numfill:data/sample/train.json")))
    workbook = sample_workbook()
    with tempfile.TemporaryDirectory() as folder:
        fuzz, seeds = {
            "quantities": (fuzz_quantities, [*ODD_TEXTS, *(row.news[:200] for row in rows)]),
            "documents": (fuzz_documents, [*ODD_TEXTS, *MARKED_UP]),
            "calculations": (fuzz_calculations, [row.calculation for row in rows]),
            "tables": (table_fuzzer(Path(folder, "table"), workbook), table_seeds(workbook)),
        }[target]
        corpus = Path(folder, "corpus")
        corpus.mkdir()
        for index, seed in enumerate(seeds):
            (corpus / str(index)).write_bytes(seed if isinstance(seed, bytes) else seed.encode())
        atheris.Setup([sys.argv[0], str(corpus), *options], fuzz)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
