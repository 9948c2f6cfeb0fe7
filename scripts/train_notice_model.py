"""Train the classifier that tells which kind of notice a sentence is.

    python scripts/train_notice_model.py DATA CATALOGS [--already-split] [--output FILE]

DATA holds the folders `walls`, `walls-more`, `mixed`, `articles`, `multilingual` and `manuals`. A third of the sites
of `walls-more` is never read. scripts/bench_walls.py measures the result.

CATALOGS is a folder of packages with translations: `pip install --no-deps --target CATALOGS` with the `PACKAGES` of
scripts/training/catalogs.py.
"""

import argparse
import json
import sys
from pathlib import Path

from training.catalogs import PACKAGES, translations
from training.corpus import saved_pages
from training.notice_examples import lines_of_page, lines_of_wall, written_templates
from training.notice_model import train
from training.saved_walls import SETS, saved_walls

from agentwebsearch.extracting.walls import classifier

SHIPPED = Path(classifier.__file__).with_name(classifier.MODEL_FILE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("catalogs", type=Path)
    parser.add_argument("--already-split", action="store_true", help="DATA lacks the third, so leave nothing out")
    parser.add_argument("--output", type=Path, default=SHIPPED, help="by default, the package's own model")
    args = parser.parse_args()
    if missing := [name for name in SETS if not (args.data / name / "manifest.json").is_file()]:
        parser.error(f"{args.data} has no {missing[0]}/manifest.json")
    if not (translated := translations(args.catalogs)):
        parser.error(f"{args.catalogs} has no translations; install {' '.join(PACKAGES)} there")

    templates = written_templates()
    pages = [*map(lines_of_wall, saved_walls(args.data, is_split=args.already_split))]
    pages += map(lines_of_page, saved_pages(args.data))
    model = json.dumps(train(templates, pages, translated), separators=(",", ":"), ensure_ascii=False)
    args.output.write_text(model + "\n", encoding="utf-8")
    print(f"Wrote {args.output}, from {len(templates):,} written examples and {len(pages):,} pages", file=sys.stderr)


if __name__ == "__main__":
    main()
