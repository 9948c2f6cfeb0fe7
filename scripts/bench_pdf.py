"""Measure the reading of a long PDF beside PDFium's plain text, and beside pdfminer.six where that is installed.

    python scripts/bench_pdf.py MANUAL.pdf [HTML...] [--pages N] [--verbose]

HTML is the same manual as web pages, whose `<pre>` blocks are the code examples. Debian's `octave-doc` has both, and so
have `r-doc-pdf` and `r-doc-html`. An example counts if PDFium's text has all its lines in a row, and is kept if the
reader's has too. Words are PDFium's, apart from those of each page's first line, which is the running head.
CPU time and memory are those of a fresh process with its children. For Linux and macOS.
"""

import argparse
import importlib.util
import re
import resource
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path

import pypdfium2
from load.usage import MEBIBYTE, peak_memory
from selectolax.lexbor import LexborHTMLParser

READERS = {
    "pypdfium2": "text = '\\f'.join(p.get_textpage().get_text_range() for p in reader.PdfDocument(path))",
    "agentwebsearch": "text = reader.extract(open(path, 'rb').read(), timeout=600).content",
    "pdfminer": "from pdfminer.high_level import extract_text; text = extract_text(path)",
}


def run(name, path):
    """The text, the CPU seconds and the peak memory."""
    output = path.with_suffix(".txt")
    program = (
        f"import sys, {name} as reader; path = sys.argv[1]\n{READERS[name]}\n"
        "open(sys.argv[2], 'w', encoding='utf-8', errors='replace').write(text)"
    )
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    memory = peak_memory(subprocess.Popen([sys.executable, "-c", program, path, output], text=True))
    return output.read_text(encoding="utf-8"), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, memory


def words(text):
    """Runs of letters and of digits. A hyphen inside a word counts for nothing, even at a line's end."""
    text = re.sub(r"(?<=[^\W\d])[-\ufffe]\n?(?=[^\W\d])", "", unicodedata.normalize("NFKC", text))
    return Counter(re.findall(r"[^\W\d_]+|\d+", text))


def lines(text):
    """Each with only its ASCII letters and digits, since the two editions print quotes and arrows differently."""
    squeezed = (re.sub(r"[^A-Za-z0-9]", "", line) for line in text.splitlines())
    return "\n" + "".join(f"{line}\n" for line in squeezed if line)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manual", type=Path)
    parser.add_argument("html", type=Path, nargs="*")
    parser.add_argument("--pages", type=int, default=500, help="read only the first N")
    parser.add_argument("--verbose", action="store_true", help="list what we miss")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path, document = Path(folder) / "manual.pdf", pypdfium2.PdfDocument(args.manual)
        while len(document) > args.pages:
            document.del_page(len(document) - 1)
        document.save(path)
        results = {name: run(name, path) for name in READERS if importlib.util.find_spec(name)}

    plain, plain_seconds, _ = results["pypdfium2"]
    wanted = words("\n".join(page.partition("\n")[2] for page in plain.split("\f")))
    blocks = (lines(pre.text()) for page in args.html for pre in LexborHTMLParser(page.read_bytes()).css("pre"))
    plain_lines = lines(plain)
    examples = {block for block in blocks if block.count("\n") > 2 and block in plain_lines}
    print(f"{len(document)} pages, {wanted.total():,} words, {len(examples)} code examples of two lines or more")
    for name, (text, seconds, memory) in results.items():
        found_lines, lost = lines(text), wanted - words(text)
        broken = [example for example in examples if example not in found_lines]
        print(
            f"{name:15} {seconds:6.1f} s of CPU ({seconds / plain_seconds:.1f}x), {memory / MEBIBYTE:4.0f} MiB, "
            f"{1 - lost.total() / wanted.total():.2%} of the words, {len(examples) - len(broken)} examples in lines"
        )
        if args.verbose and name == "agentwebsearch":
            print(lost.most_common(40), *(repr(example[:150]) for example in broken), sep="\n")


if __name__ == "__main__":
    main()
