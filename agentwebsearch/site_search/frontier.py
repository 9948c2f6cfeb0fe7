"""Which pages a site search reads next, and when it stops."""

import heapq
import math
from collections.abc import Sequence

from agentwebsearch.site_search.link_kinds import CONTENTS
from agentwebsearch.site_search.ranking import Ranking
from agentwebsearch.site_search.site import Site, SitePage

_SHARE_OF_LEADER = 0.8
_CLEAR_PROMISE = 0.75
_CONTENTS_WEIGHT = 0.7
_SECTION_WEIGHT = 0.35
_NEW_PAGES_OF_A_HUB = 5


def next_pages(
    site: Site, ranking: Ranking, unread: Sequence[SitePage], count: int, *, has_enough: bool
) -> list[SitePage]:
    """At most `count`; none when reading on is unlikely to bring a better result."""
    promises = {page: ranking.promise(page) for page in unread}
    is_settled = _is_settled(ranking, unread)
    if site.is_indexed or is_settled:
        # Only a page that is named about as well could be better; others are read just to fill the batch.
        leader = max((ranking.promise(match.page) for match in ranking.matches[:3]), default=0.0)
        least = leader * _SHARE_OF_LEADER if has_enough else 0.0
        rivals = (page for page in unread if promises[page] >= least and ranking.may_match(page))
        if (best := heapq.nlargest(count, rivals, key=promises.__getitem__)) or is_settled:
            return best
        # The index may be old, or cover only a part of the site.
        unread = [page for page in unread if not (page.is_in_search_index or ranking.matches)]
    linked = {page for match in ranking.matches[:3] for page in match.page.links_in_text}
    contents, section = _CONTENTS_WEIGHT * _yield_of(site, contents=True), _SECTION_WEIGHT * _yield_of(site)

    def value(page: SitePage) -> float:
        if page.initial:
            lead = _CONTENTS_WEIGHT if page.initial in ranking.initials else 0.0
        else:
            lead = contents if page.hub_value == CONTENTS else section if page.hub_value else 0.0
        # Without a telling name, a page is likelier to match if many link to it, or a page that matches does.
        chance = 0.02 * math.log1p(page.mention_count) + (0.05 if page in linked else 0.0)
        return promises[page] + (lead / (1 + 0.1 * (page.depth - 1)) + chance) * ranking.standing(page)

    return heapq.nlargest(count, unread, key=value)


def _is_settled(ranking: Ranking, unread: Sequence[SitePage]) -> bool:
    """Whether a page has answered the query, and no contents page is likely to name a better one."""
    promises = [ranking.promise(match.page) for match in ranking.matches[:3] if match.is_strong]
    return bool(promises) and (max(promises) >= _CLEAR_PROMISE or all(page.hub_value < CONTENTS for page in unread))


def _yield_of(site: Site, *, contents: bool = False) -> float:
    """How often such hubs have led to new pages on this site; 1 before any is read."""
    read = [page for page in site.pages.values() if page.verdict and page.hub_value]
    read = [page for page in read if (page.hub_value == CONTENTS) == contents]
    prior = 4 if contents else 1
    return (prior + sum(page.new_pages >= _NEW_PAGES_OF_A_HUB for page in read)) / (prior + len(read))
