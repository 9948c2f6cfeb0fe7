"""How research's comparison of sentences does on real pairs.

    python scripts/bench_comparing.py DATA [--find COUNT] [--verbose]

DATA holds the saved pages (docs/extraction.md); the manuals are those of research_questions.json. The sentences are
other people's, so sentence_pairs.txt has only their hashes, with a model-made label: `same` if either could stand for
the other, `conflict` if they say different things of one subject, else `unrelated`. `--find` prints similar pairs that
have no label yet. A run takes a few minutes.
"""

import argparse
import gzip
import hashlib
import itertools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from manuals import unpacked
from selectolax.lexbor import LexborHTMLParser

from agentwebsearch.core.text import decode, terms
from agentwebsearch.researching.comparing import compare

HERE = Path(__file__).parent
_LEAST_OVERLAP = 0.6
_NEGATIONS = {"not", "no", "never", "cannot", "t", "nicht", "kein", "keine"}


def sentences(data: Path) -> dict[str, tuple[str, Path]]:
    """By its hash, each sentence and the first page that has it."""
    manuals = json.loads((HERE / "research_questions.json").read_text(encoding="utf-8"))["manuals"]
    paths = [
        path for name in ("mixed", "articles", "multilingual", "manuals") for path in (data / name).glob("html/*.gz")
    ]
    paths += [path for manual in manuals for path in unpacked(manual).rglob("*.html") if path.is_file()]
    found: dict[str, tuple[str, Path]] = {}
    for path in sorted(paths):
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for paragraph in LexborHTMLParser(decode(body)).css("p"):
            for text in re.split(r"(?<=[.!?]) (?=[A-Z])|(?<=。)", " ".join(paragraph.text().split())):
                if 30 <= len(text.encode()) <= 200 and text.endswith((".", "。")):
                    found.setdefault(_hash(text), (text, path))
    return found


def similar_pairs(found: dict[str, tuple[str, Path]]) -> Iterator[tuple[str, str, str]]:
    """Sentences of two pages that share most words, each in one pair only, and the kind of word that differs."""
    words = {key: set(terms(text)) for key, (text, _) in found.items()}
    counts = Counter(word for own in words.values() for word in own)
    by_rare_words = defaultdict(list)
    for key in sorted(words):
        rarest = sorted((counts[word], word) for word in words[key] if counts[word] > 1 and word.isalpha())[:3]
        for pair in itertools.combinations(rarest, 2):
            by_rare_words[pair].append(key)
    used: set[str] = set()
    for keys in by_rare_words.values():
        for one, other in itertools.combinations(keys[:6], 2):
            differing = words[one] ^ words[other]
            is_similar = len(differing) <= (1 - _LEAST_OVERLAP) * len(words[one] | words[other])
            if is_similar and found[one][1] != found[other][1] and not used & {one, other}:
                used.update(keys)
                yield (
                    one,
                    other,
                    "negation" if differing & _NEGATIONS else "number" if any(map(str.isdigit, differing)) else "word",
                )


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--find", type=int, metavar="COUNT", help="of each kind")
    parser.add_argument("--verbose", action="store_true", help="list the mistakes")
    args = parser.parse_args()
    found = sentences(args.data)
    labelled = [line.split() for line in (HERE / "sentence_pairs.txt").read_text().splitlines() if line[0] != "#"]
    if args.find:
        known, shown = {key for row in labelled for key in row}, Counter[str]()
        for one, other, kind in sorted(similar_pairs(found)):
            if one not in known and shown[kind] < args.find:
                shown[kind] += 1
                print(one, other, found[one][0], found[other][0], sep="\t")
        return
    outcomes: Counter[tuple[str, ...]] = Counter()
    for half, one, other, label in labelled:
        verdict = compare(found[one][0], found[other][0]) if one in found and other in found else "missing"
        outcomes[half, label, verdict] += 1
        if args.verbose and verdict not in (label, "missing") and half == "development":
            print(f"{label}, called {verdict}: {found[one][0]} | {found[other][0]}")
    for (half, label, verdict), count in sorted(outcomes.items()):
        print(f"{half}: {count} {label} called {verdict}")


if __name__ == "__main__":
    main()
