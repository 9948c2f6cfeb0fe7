"""Notices in place of the content, from no known vendor and with a status of 200. All pages are synthetic."""

import pytest

from support.pages import article, paragraphs
from support.walls import LOGIN_FORM, framed, page, prose, status, verdict

NOTICES = {
    "captcha": [
        "Please verify that you’re a human to continue.",
        "Checking your browser before accessing harbour.example",
        "Bitte bestätigen Sie, dass Sie kein Roboter sind.",
        "Merci de confirmer que vous n'êtes pas un robot.",
        "Confirma que eres un ser humano.",
        "Confirme que você não é um robô.",
        "Dimostra di non essere un robot.",
        "Bevestig dat je geen robot bent.",
        "Potwierdź, że jesteś człowiekiem.",
        "Подтвердите, что вы не робот",
        "İnsan olduğunuzu doğrulayın",
        "Bekräfta att du inte är en robot.",
        "يرجى تأكيد أنك لست روبوتًا",
        "कृपया पुष्टि करें कि आप इंसान हैं",
        "Buktikan bahwa Anda bukan robot.",
        "Vui lòng xác minh bạn là con người.",
        "请拖动下方滑块完成拼图",
        "あなたが人間であることを確認してください。",
        "로봇이 아님을 확인해 주세요.",
    ],
    "rate_limited": ["Too Many Requests", "Sie haben zu viele Anfragen gesendet.", "您的访问过于频繁，请稍后再试"],
    "blocked": [
        "Access denied",
        "Sorry, this site isn't available in your country.",
        "Your IP address has been banned.",
        "Accès refusé",
        "Доступ к сайту ограничен",
        "お住まいの地域からはご利用いただけません。",
        "접근이 차단되었습니다.",
    ],
    "login_required": [
        "You must be logged in to view this page.",
        "Sie müssen angemeldet sein, um diese Seite zu sehen.",
        "Inicia sesión para continuar",
        "登录后才能查看",
        "このページを見るにはログインが必要です。",
    ],
    "not_found": [
        "404",
        "Oops! That page can’t be found.",
        "This post has been removed.",
        "Die gesuchte Seite wurde leider nicht gefunden.",
        "La page que vous cherchez n’existe pas.",
        "No hemos podido encontrar la página.",
        "Página não encontrada",
        "La pagina che cerchi non esiste.",
        "Deze pagina bestaat niet meer.",
        "Nie znaleziono strony",
        "Запрашиваемая страница не найдена",
        "ARADIĞINIZ SAYFA BULUNAMADI",
        "Sidan kunde inte hittas",
        "Sivua ei löytynyt",
        "الصفحة غير موجودة",
        "पेज नहीं मिला",
        "Halaman tidak ditemukan",
        "Không tìm thấy trang",
        "ไม่พบหน้าที่คุณต้องการ",
        "抱歉，您访问的页面不存在",
        "ページが見つかりません",
        "페이지를 찾을 수 없습니다.",
    ],
    "unavailable": ["502 Bad Gateway", "Error establishing a database connection", "网站正在维护中"],
}
CASES = [(text, expected) for expected, texts in NOTICES.items() for text in texts]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_a_notice_alone_is_a_wall(text, expected):
    assert status(page(f"<p>{text}</p>")) == expected
    assert status(framed(f"<h1>{text}</h1>")) == expected


@pytest.mark.parametrize("text", [text for text, _ in CASES])
def test_the_same_words_beside_an_article_are_not(text):
    assert status(article(extra=f"<div>{text}</div>")) == "ok"
    assert status(article(texts=[text, *paragraphs()])) == "ok"


@pytest.mark.parametrize(
    "text", ["This domain is for sale.", "Welcome to nginx!", "Hier entsteht eine neue Website.", "网站建设中"]
)
def test_a_placeholder_is_no_site(text):
    found = verdict(page(f"<h1>{text}</h1>", title=""))
    assert found.status == "unavailable"
    assert "placeholder" in found.detail


def test_a_notice_in_one_of_several_results_is_a_quotation():
    texts = ["Please verify that you are a human to continue.", *["High water at the quay is at six today."] * 3]
    results = "".join(f'<div><h2><a href="/r">A result of the search</a></h2><p>{text}</p></div>' for text in texts)
    assert status(page(results)) == "ok"


def test_suggestions_may_outweigh_a_not_found_notice():
    cards = "".join(f"<div><h3>Story</h3><p>{text}</p></div>" for text in paragraphs(10))
    assert status(framed(f"<h1>Page not found</h1>{cards}", title="Page not found | Harbour Desk")) == "not_found"


def test_a_not_found_template_needs_no_known_language():
    assert status('<body class="home error404"><h1>Haipatikani</h1><p>Rudi mwanzo.</p>') == "not_found"
    assert status('<body class="post-404"><h1>Mawimbi</h1><p>Saa sita.</p>') == "ok"


def test_a_headline_that_reports_a_removal_is_news():
    assert status(article("The post has been deleted", paragraphs(4)), "https://harbour.example/1234") == "ok"


def test_a_region_notice_outranks_its_title():
    assert status(page("<p>This site is not available in your region.</p>", title="404")) == "blocked"


HONEST = {
    "one line": page("<p>High water is at 06:12.</p>"),
    "one word": page("OK", title=""),
    "about 404": framed(
        "<h1>404 Not Found</h1><p>The 404 status code indicates that the server cannot find the requested page.</p>",
        title="404 Not Found - HTTP",
    ),
    "about 404, plainly": page(
        "<h1>HTTP 404</h1><p>A server answers with 404 when it has nothing at an address. Caches may store that "
        "answer, and clients should not repeat the request.</p>",
        title="HTTP 404",
    ),
    "about CAPTCHAs": page(
        '<h1>CAPTCHA</h1><p>A CAPTCHA is a test that tells people from programs, often by a box marked "I am not a '
        'robot".</p>',
        title="CAPTCHA",
    ),
    "how-to": framed("<h1>How to fix: your IP has been blocked</h1><p>Restart the router.</p>"),
    "quoted error": framed("<h1>Release 2.1</h1><p>Fixed <code>the page was not found</code> on Windows.</p>"),
    "table of codes": framed("<h1>Codes</h1><table><tr><td>404</td><td>Not Found</td></tr></table>"),
    "comment form": framed("<h1>Closed on Monday</h1><p>Back soon.</p><p>You must be logged in to post a comment.</p>"),
    "login box": framed(f"<h1>Moorings</h1><p>Berths cost 12 a night, and the office opens at eight.</p>{LOGIN_FORM}"),
    "login sidebar": page(f"<h1>Tides</h1><p>High at six.</p><aside><h2>Log in</h2>{LOGIN_FORM}</aside>"),
    "contact form": framed(
        '<h1>Contact</h1><form><input name="name"><input type="email"><textarea></textarea>'
        '<p>Please confirm you are not a robot.</p><div class="g-recaptcha"></div></form>'
    ),
    "name with a number": framed("<h1>404 Harbour Street</h1><p>Open daily.</p>", title="404 Harbour Street"),
    "vendor's mark as a subject": framed("<h1>Notes</h1><p>Look for _cf_chl_opt in the source.</p>"),
}


@pytest.mark.parametrize("name", HONEST)
def test_short_honest_pages_are_content(name):
    assert verdict(HONEST[name]).detail is None


def test_a_page_whose_address_names_the_words_is_about_them():
    html = framed(f"<h1>Access denied</h1>{prose(paragraphs(1))}", title="Access denied")
    assert verdict(html, "https://films.example/title/access-denied").detail is None
    assert "reads like a notice" in verdict(html, "https://films.example/title/spring-tides").detail


def test_the_detail_quotes_little_and_nothing_that_could_pass_for_markup():
    detail = verdict(page(f"<p>Your IP has been banned [x](y) `z` &lt;b&gt; \x1b {'and more ' * 30}</p>")).detail
    assert len(detail) < 180
    assert not set(detail) & set("[]`<>\x1b")
    assert detail.endswith("; use another source.")
