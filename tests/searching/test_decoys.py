"""The check for decoys, on synthetic results."""

import pytest

from agentwebsearch.searching.decoys import judge
from agentwebsearch.searching.engine import Hit

PAGES = {
    "asyncio": [
        "asyncio — Asynchronous I/O — Python documentation",
        "Python's asyncio: a hands-on tutorial with coroutines",
        "How to cancel a task in asyncio and wait for it",
        "Event loops, tasks and timeouts in Python asyncio",
    ],
    "python": ["Welcome to Python.org", "Download Python", "Python Tutorial for beginners", "Python (snake) facts"],
    "how": ["HOW | English meaning", "How - definition and synonyms", "Using how in questions", "How (TV series)"],
    "weather": ["Hanoi weather forecast", "Weather in Hanoi, Vietnam", "Hanoi: ten days of weather", "Rain in Hanoi"],
    "quake": ["四川泸定发生6.8级地震", "泸定地震救援进展", "四川地震最新消息", "为何四川总是发生地震"],
    "four": ["四的意思和笔顺", "四（汉语文字）百科", "数字四的由来和写法", "汉字四的读音"],
    "learning": ["机器学习入门教程", "什么是机器学习", "机器学习算法大全", "从零开始学习机器学习"],
    "tokyo": ["東京の天気予報", "東京都の今日の天気", "週間天気 東京", "東京の明日の天気と気温"],
    "kimchi": ["김치찌개 만드는 법", "김치찌개를 맛있게 끓이는 레시피", "돼지고기 김치찌개 레시피", "찌개 레시피 모음"],
    "moscow": ["Погода в Москве на неделю", "Прогноз погоды: Москва", "Москва — погода сегодня", "Климат Москвы"],
    "tax": ["Steuererklärung: Abgabefrist 2026", "Fristen für die Einkommensteuererklärung", "Steuerfrist verlängern"],
}


def judged(query, subject, suspect=True):
    hits = [Hit(url=f"https://site{at}.example.org/", title=title) for at, title in enumerate(PAGES[subject])]
    return judge(query, hits, suspect=suspect)


@pytest.mark.parametrize("suspect", [True, False])
@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("python asyncio tutorial", "asyncio"),
        ("pyhton asynico tutroial", "asyncio"),
        ("wether in hanio", "weather"),
        ("weather ha noi", "weather"),
        ("what is the best way to cancel a running task in python asyncio without leaking any open sockets", "asyncio"),
        ("concurrency", "asyncio"),
        ("🐍", "python"),
        ("c++", "python"),
        ("python 3.13", "python"),
        ("what is python", "python"),
        ("site:example.org quarterly revenue", "python"),
        ('intitle:"asyncio" python -django -"web framework" filetype:html OR inurl:docs', "asyncio"),
        ("Wetter Hanoi morgen", "weather"),
        ("thời tiết Hà Nội", "weather"),
        ("météo à Hanoï", "weather"),
        ("河内天气预报", "weather"),
        ("погода в Ханое", "weather"),
        ("python 异步编程教程", "asyncio"),
        ("四川地震", "quake"),
        ("请问四川最近哪里发生了地震", "quake"),
        ("機器學習 入門", "learning"),
        ("东京 天气", "tokyo"),
        ("東京の天気はどうですか", "tokyo"),
        ("김치찌개 레시피", "kimchi"),
        ("погода москва завтра", "moscow"),
        ("frist steuererklaerung", "tax"),
    ],
)
def test_good_results_are_unharmed(query, subject, suspect):
    assert judged(query, subject, suspect) in (("on_topic", "unsure") if suspect else ("on_topic",))


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("python asyncio cancel task", "python"),
        ("python asyncio", "python"),
        ("python asyncio tutorial", "python"),
        ("how to boil eggs", "how"),
        ("how tides", "how"),
        ("rust borrow checker", "weather"),
        ("rust borrow checker", "learning"),
        ("rust borrow checker site:docs.rs", "weather"),
        ("四川发生地震", "four"),
        ("四川 地震 伤亡", "learning"),
        ("机器学习入门教程", "tokyo"),
        ("大阪のおすすめラーメン", "tokyo"),
        ("서울 날씨 예보", "kimchi"),
        ("рецепт борща с говядиной", "moscow"),
    ],
)
def test_decoys_are_rejected(query, subject):
    assert judged(query, subject) == "off_topic"


def test_an_honest_engine_gets_the_benefit_of_the_doubt_but_not_for_junk():
    assert judged("sichuan earthquake", "quake", suspect=False) == "on_topic"
    assert judged("python zzyzx", "python", suspect=False) == "on_topic"
    assert judged("hanoi tiempo mañana", "weather", suspect=False) == "unsure"
    assert judged("rust borrow checker", "weather", suspect=False) == "off_topic"


@pytest.mark.parametrize(
    ("query", "verdict"),
    [("kubernetes", "unsure"), ("机器学习入门", "unsure"), ("hanoi", "on_topic"), ("hanio", "on_topic")],
)
def test_one_word_or_another_script_can_raise_no_more_than_a_doubt(query, verdict):
    assert judged(query, "weather") == verdict
