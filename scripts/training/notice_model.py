"""Fitting the notice classifier.

Saved pages are labelled as wholes, so their sentences get their labels from a first model, which knows only the written
examples and plain content. A wall gives the sentences that fit its label. An ordinary page gives the harmless ones
that a model finds hardest.
"""

import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from agentwebsearch.extracting.walls.classifier import UNITS, Classifier, features_of, scale_of
from agentwebsearch.extracting.walls.phrases import WALLS, words_of
from training.catalogs import Translation
from training.notice_examples import PageLines, Template, Words

FOLDS = 3

# Hermes asks before it installs a plugin that names this command, and no notice needs the word.
_COMMAND_NAME = re.compile(r"\bsudo\b")
_KINDS_OF_LABEL = {
    "captcha": ("challenge",),
    "blocked": ("rate_limit", "region", "ban", "refusal", "browser"),
    "login_required": ("login",),
    "paywall": ("paywall", "remainder", "offer"),
    "consent_required": ("consent", "age"),
    "not_found": ("missing",),
    "unavailable": ("outage", "parked"),
}
_CATALOG = "catalog"
_RANDOM_NEGATIVES = 9000
_WEIGHT_OF_A_NEGATIVE = 0.5
_PENALTY = 0.007
_SHARE_REPLACED = 0.25
_SHORT_PHRASE = 6
_ITERATIONS = 90
_LEAST_WEIGHT = 0.7
# A word from saved pages is a feature only if it is common, so the model holds nobody's text.
_LEAST_SITES = 4


class Example(NamedTuple):
    words: Words
    kind: str
    weight: float
    site: str = ""
    """Empty for a written example."""


def fold_of(name: str) -> int:
    return zlib.crc32(name.encode()) % FOLDS


def train(
    templates: Sequence[Template], pages: Sequence[PageLines], translations: Sequence[Translation]
) -> dict[str, Any]:
    chance = random.Random(0)
    ordinary = [page for page in pages if page.label == "ok"]
    content = _as_negatives((words, page.site) for page in ordinary for words in page.content)
    others = _as_negatives((words, page.site) for page in ordinary for words in page.others)
    written = _written(templates, chance)
    examples = written + _sample(content, chance)
    first = Classifier.from_data(_fit(examples))
    examples += [_garbled(each, chance) for each in written if each.kind in WALLS and len(each.words) > _SHORT_PHRASE]

    # A bare "Log in" or "Sign up" is a link in a menu. Anything longer that reads as a notice may well be one.
    others = [other for other in others if len(other.words) < 3 or first.probabilities(other.words)["none"] > 0.12]
    plain = {english for english in {each.english for each in translations} if _is_plain(first.probabilities(english))}
    translated = _as_negatives(
        (each.words, _CATALOG) for each in translations if each.english in plain and not each.kind
    )
    examples += [Example(each.words, each.kind, 0.5) for each in translations if each.kind]
    examples += _sample(others, chance) + _sample(translated, chance)
    examples += [example for page in pages for example in _notices_of(page, first)]

    second, chosen = Classifier.from_data(_fit(examples)), set(examples)
    unseen = (negative for negative in content + others + translated if negative not in chosen)
    return _fit(examples + [negative for negative in unseen if second.probabilities(negative.words)["none"] < 0.9])


def _is_plain(probabilities: dict[str, float]) -> bool:
    return sum(probabilities[kind] for kind in WALLS) < 0.4


def _as_negatives(sentences: Iterable[tuple[Words, str]]) -> list[Example]:
    return [Example(words, "none", _WEIGHT_OF_A_NEGATIVE, site) for words, site in dict(sentences).items()]


def _sample(examples: list[Example], chance: random.Random) -> list[Example]:
    return chance.sample(examples, min(len(examples), _RANDOM_NEGATIVES))


def _written(templates: Sequence[Template], chance: random.Random) -> list[Example]:
    """Each variant alone, and some with a name or with advice in the same sentence, as real notices have."""
    advice = defaultdict(list)
    for template in templates:
        if template.kind == "advice":
            advice[template.language] += template.variants()
    examples = []
    for template in templates:
        variants = template.variants()
        weight = len(variants) ** -0.5 * (2 if template.kind == "none" else 1)
        for text in variants:
            examples.append(Example(tuple(words_of(text)), template.kind, weight))
            if template.kind not in ("none", "advice") and chance.random() < 0.4:
                extra = chance.choice(advice[template.language] or [""])
                examples.append(Example(tuple(words_of(f"{text} {extra}")), template.kind, weight / 2))
    return [example for example in examples if example.words]


def _garbled(example: Example, chance: random.Random) -> Example:
    """With unknown words in place of some, since other sites word it otherwise. Those must not become features."""
    words = (f"{chance.randrange(9999)}x" if chance.random() < _SHARE_REPLACED else word for word in example.words)
    return example._replace(words=tuple(words), weight=example.weight / 4, site="garbled")


def _notices_of(page: PageLines, model: Classifier) -> Iterable[Example]:
    kinds = _KINDS_OF_LABEL.get(page.label, ())
    for words in page.others if kinds else ():
        found = model.probabilities(words)
        best = max(found.keys() - {"none"}, key=lambda kind: (found[kind], kind))
        if best in kinds and len(words) > 2 and found[best] > (0.5 if page.label == "paywall" else 0.2):
            yield Example(words, best, 0.5, page.site)


def _fit(examples: list[Example]) -> dict[str, Any]:
    features = [features_of(example.words) for example in examples]
    written = {name for example, names in zip(examples, features, strict=True) if not example.site for name in names}
    by_site = {(name, example.site) for example, names in zip(examples, features, strict=True) for name in names}
    common = {name for name, sites in Counter(name for name, _ in by_site).items() if sites >= _LEAST_SITES}
    columns = {name: column for column, name in enumerate(sorted(written | common))}
    rows = [sorted(columns[name] for name in names if name in columns) for names in features]
    lengths = list(map(len, rows))
    values = np.repeat([scale_of(len(names)) for names in features], lengths)
    matrix = sparse.csr_array((values, np.concatenate(rows), np.cumsum([0, *lengths])), (len(rows), len(columns)))

    kinds = sorted({example.kind for example in examples})
    targets = np.array([kinds.index(example.kind) for example in examples])
    weights, bias = _regress(matrix, targets, np.array([example.weight for example in examples]), len(kinds))
    return _as_data(list(columns), kinds, weights, bias)


def _regress(matrix: Any, targets: Any, importance: Any, kind_count: int) -> tuple[Any, Any]:
    """Multinomial logistic regression with a squared penalty. It is solved for scaled columns, which is quicker."""
    scale = (np.asarray(matrix.power(2).T @ importance) * 0.05 + _PENALTY)[:, None] ** -0.5
    bias_scale = (importance.sum() * 0.05) ** -0.5
    transposed, places = matrix.T.tocsr(), np.arange(len(targets))

    def unpack(flat: Any) -> tuple[Any, Any]:
        return flat[kind_count:].reshape(-1, kind_count) * scale, flat[:kind_count] * bias_scale

    def loss(flat: Any) -> tuple[float, Any]:
        weights, bias = unpack(flat)
        logs = special.log_softmax(matrix @ weights + bias, axis=1)
        errors = np.exp(logs)
        errors[places, targets] -= 1
        errors *= importance[:, None]
        gradient = (transposed @ errors + _PENALTY * weights) * scale
        value = _PENALTY / 2 * (weights**2).sum() - logs[places, targets] @ importance
        return value, np.concatenate((errors.sum(axis=0) * bias_scale, gradient.ravel()))

    start = np.zeros((matrix.shape[1] + 1) * kind_count)
    options = {"maxiter": _ITERATIONS, "maxcor": 4, "ftol": 1e-4}
    return unpack(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)


def _as_data(features: list[str], kinds: list[str], weights: Any, bias: Any) -> dict[str, Any]:
    # Adding one number to all of a feature's weights changes nothing, and this makes most of them near zero.
    weights = weights - np.median(weights, axis=1, keepdims=True)
    units = np.where(np.abs(weights) < _LEAST_WEIGHT, 0, np.rint(weights * UNITS)).astype(int)
    kept = [row for row in np.flatnonzero(units.any(axis=1)) if not _COMMAND_NAME.search(features[row])]
    data: dict[str, Any] = {"features": ",".join(features[row] for row in kept), "kinds": {}}
    for kind, column, offset in zip(kinds, units[kept].T, bias, strict=True):
        rows = np.flatnonzero(column)
        steps = np.diff(rows, prepend=0).tolist()
        data["kinds"][kind] = {"bias": round(float(offset), 2), "steps": steps, "weights": column[rows].tolist()}
    return data
