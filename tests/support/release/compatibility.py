"""Decides whether a description still offers all that an earlier one did."""

_UPPER_BOUNDS = ("maximum", "maxLength", "maxItems")
_LOWER_BOUNDS = ("minimum", "minLength", "minItems")
_CONSTRAINTS = (*_UPPER_BOUNDS, *_LOWER_BOUNDS, "enum", "pattern")


def breaking_changes(old, new, path=()):
    """One line for each thing that `new` lacks or has changed.

    A mapping or a list may grow, and any other value must stay equal. Some keys are read the other way round: a list
    under `required` may only shrink, and JSON Schema's constraints may only widen.
    """
    place = " > ".join(path)
    if isinstance(old, dict) and isinstance(new, dict):
        added = [f"{place}: {key} was added" for key in _CONSTRAINTS if key in new and key not in old and "type" in old]
        return added + [line for key in old for line in _changes_under(key, old, new, path)]
    if isinstance(old, list) and isinstance(new, list):
        return [f"{place}: {item!r} was removed" for item in old if item not in new]
    return [] if old == new else [f"{place}: {old!r} became {new!r}"]


def _changes_under(key, old, new, path):
    place = " > ".join((*path, key))
    if key == "required" and isinstance(old[key], list):
        return [f"{place}: {name!r} was added" for name in new.get(key, ()) if name not in old[key]]
    if key in (*_UPPER_BOUNDS, *_LOWER_BOUNDS) and isinstance(old[key], int | float):
        bound = new.get(key, old[key])
        is_narrower = bound < old[key] if key in _UPPER_BOUNDS else bound > old[key]
        return [f"{place}: {old[key]} became {bound}"] if is_narrower else []
    if key not in new:
        return [f"{place} was removed"]
    return breaking_changes(old[key], new[key], (*path, key))
