"""What one angle looks for: the words to search with, and the terms that mark a passage as serving it."""

from agentwebsearch.researching.angles import FACTS, PRACTICE, QUALITY
from agentwebsearch.researching.language.topic import Topic, asked_terms, content_terms, keywords
from agentwebsearch.researching.models import WorkerInput

_LONGEST_AS_ASKED = 160
_QUESTION_WORDS = 16
_ANGLE_WORDS = 6
_LONGEST_PART = 200
# The default angles are worded for a model, so each is replaced by two word lists: search words, and cue words.
_DEFAULT_LISTS = {FACTS: ("", ""), QUALITY: ("doubts", "doubting"), PRACTICE: ("advice", "advising")}


class Focus:
    def __init__(self, task: WorkerInput) -> None:
        self.topic = topic = Topic(task.question)
        language = topic.language
        self.is_default = task.angle in _DEFAULT_LISTS
        if self.is_default:
            searched, sought = _DEFAULT_LISTS[task.angle]
            words = language.search_words(searched)
            cues = content_terms(" ".join([*words, *language.search_words(sought)]), language)
        else:
            text = f"{task.angle.name}, {task.angle.description}"
            by_terms = {content_terms(word, language): word for word in reversed(keywords(text, language))}
            words = [word for word in keywords(text, language) if word in by_terms.values()]
            words = [word for word in words if not content_terms(word, language) <= topic.terms][:_ANGLE_WORDS]
            cues = asked_terms(text, language)
        self.cues = cues - topic.terms
        self.question = task.question.rstrip("?？ ") or task.question
        if len(self.question) > _LONGEST_AS_ASKED:
            self.question = " ".join(keywords(task.question, language)[:_QUESTION_WORDS]) or task.question
        self.question = self.question[:_LONGEST_PART]
        self.query = f"{self.question} {' '.join(words)[:_LONGEST_PART]}".strip()
