"""The words of a query that say nothing of its subject, folded."""

from agentwebsearch.core.text import fold

_STOP_WORDS_BY_LANGUAGE = (
    "a about after all an and any are as at be best by can could did do does for from get has have how i if in into is "
    "it its me much many my no not of on or should so than that the their there this to top use vs was we were what "
    "when where which who why will with would you your",
    "am auf aus bei das dem den der des die ein eine für im ist kann man mit und von wie wo warum zu zum",
    "au aux avec ce comment dans de du en est et la le les pour pourquoi que quel quelle qui sur un une",
    "al como con cual del el es las los para por se una y da dos em na o os um uma che come di il per",
    "в и из как на по с что это для",
)
STOP_WORDS = frozenset(fold(" ".join(_STOP_WORDS_BY_LANGUAGE)).split())
