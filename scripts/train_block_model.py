"""Train the model that chooses a page's main content, and report how it does on sites that it has not seen.

    python scripts/train_block_model.py DATA [--folds 5] [--output FILE]

DATA holds the folders `mixed`, `articles` and `multilingual`, as docs/extraction.md describes.
"""

import argparse
import json
import sys
from pathlib import Path

from training.corpus import SETS, SavedPage, figures, saved_pages
from training.examples import Example, example_of
from training.stages import train

from agentwebsearch.reading.document import Style
from agentwebsearch.reading.html import main_content, parse
from agentwebsearch.reading.html.model import scoring

SHIPPED = Path(scoring.__file__).with_name(scoring.MODEL_FILE)


def cross_validate(pages: list[SavedPage], examples: list[Example], folds: int) -> dict[str, float]:
    """Read each page from its HTML to its text, with a model for which no stage saw the page's site."""
    readings = []
    for fold in range(folds):
        print(f"Fold {fold + 1} of {folds}", file=sys.stderr)
        model = scoring.Model.from_data(train([example for example in examples if example.page.fold(folds) != fold]))
        for page in pages:
            if page.fold(folds) == fold:
                content = main_content(parse(page.html(), page.url), Style(format="text"), model=model)
                readings.append((page, content.text))
    return figures(readings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=int, default=5, help="0 trains without cross-validation")
    parser.add_argument("--output", type=Path, default=SHIPPED, help="by default, the package's own model")
    args = parser.parse_args()
    if missing := [name for name in SETS if not (args.data / name / "truth.jsonl.gz").is_file()]:
        parser.error(f"{args.data} has no {missing[0]}/truth.jsonl.gz")
    if args.folds == 1 or args.folds < 0:
        parser.error("--folds must be 0, or 2 or more")

    pages = saved_pages(args.data)
    examples = [example for page in pages if (example := example_of(page))]
    model = json.dumps(train(examples), separators=(",", ":"), ensure_ascii=False)
    args.output.write_text(model + "\n", encoding="utf-8")
    print(f"Wrote {args.output}, trained on {len(examples):,} pages", file=sys.stderr)
    if args.folds:
        print(
            json.dumps({name: round(score, 4) for name, score in cross_validate(pages, examples, args.folds).items()})
        )


if __name__ == "__main__":
    main()
