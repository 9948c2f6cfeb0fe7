"""Train the model that chooses a page's main content, and report how it does on sites that it has not seen.

    python scripts/train_block_model.py DATA [--scorer score.py] [--output FILE]

DATA holds the folders `mixed`, `articles`, `multilingual` and `manuals`, as docs/extraction.md describes.
"""

import argparse
import json
import sys
from pathlib import Path

from training.corpus import SETS, saved_pages
from training.examples import example_of
from training.stages import train
from training.validation import cross_validate

from agentwebsearch.extracting.html.model import scoring

SHIPPED = Path(scoring.__file__).with_name(scoring.MODEL_FILE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scorer", type=Path, help="the data's score.py; with it, cross-validate too")
    parser.add_argument("--output", type=Path, default=SHIPPED, help="by default, the package's own model")
    args = parser.parse_args()
    if missing := [name for name in SETS if not (args.data / name / "truth.jsonl.gz").is_file()]:
        parser.error(f"{args.data} has no {missing[0]}/truth.jsonl.gz")
    if args.scorer and not args.scorer.is_file():
        parser.error(f"there is no file {args.scorer}")

    pages = saved_pages(args.data)
    examples = [example for page in pages if (example := example_of(page))]
    model = json.dumps(train(examples), separators=(",", ":"), ensure_ascii=False)
    args.output.write_text(model + "\n", encoding="utf-8")
    print(f"Wrote {args.output}, trained on {len(examples):,} pages", file=sys.stderr)
    if args.scorer:
        for suite, figures in cross_validate(args.scorer, args.data, pages, examples):
            print(suite, json.dumps({name: round(figure, 4) for name, figure in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
