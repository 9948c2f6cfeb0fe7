"""The replies are synthetic, in the shape that GitHub documents."""

import time

import pytest

from support.web import Reply, json_reply

FILE = "https://github.com/harbour/tides/blob/feature/neap"
ISSUE = "https://github.com/harbour/tides/issues/7"
API = "/repos/harbour/tides"


def raw(body):
    return Reply(body, content_type="text/plain; charset=utf-8", headers={"X-Content-Type-Options": "nosniff"})


def post(number, body, day=2, /, **fields):
    stamp = f"2024-03-{day:02}T10:00:00Z"
    return {"id": number, "body": body, "user": {"login": f"author-{number}"}, "created_at": stamp, **fields}


def issue(comments, **fields):
    facts = {"number": 7, "title": "Tide <T> is late", "state": "closed", "labels": [{"name": "bug"}], **fields}
    return json_reply(
        post(1, "<!-- template -->\r\n# Steps\r\n\r\n```py\r\n  go()\r\n```", 1, comments=comments, **facts)
    )


def listing(items, fails_at=None):
    def answer(visit):
        assert visit.headers["Accept"] == "application/vnd.github+json"
        assert visit.query.keys() == {"per_page", "page"}
        size, page = min(100, int(visit.query["per_page"])), int(visit.query["page"])
        if page == fails_at:
            return json_reply({"message": "API rate limit exceeded"}, 403)
        link = f'<https://api.github.com/repositories/1/x?page={page + 1}>; rel="next"'
        return json_reply(
            items[(page - 1) * size : page * size], headers={"Link": link} if page * size < len(items) else {}
        )

    return answer


def test_source_is_fenced_with_its_language(read, site):
    site["/harbour/tides/feature/neap/my%20tide.py"] = raw('# Title\n\nif a:\n\tb("```")\n')
    document = read(f"{FILE}/my%20tide.py?x=1#L2")
    assert document.content.text == '````python\n# Title\n\nif a:\n\tb("```")\n````'
    assert (document.content.title, document.verdict.status) == ("my tide.py in harbour/tides", "ok")


def test_an_html_file_is_source_too(read, site):
    site["*"] = raw("<html><!-- note --><p>Hi</p></html>")
    assert read(f"{FILE}/index.html", format="text").content.text == "<html><!-- note --><p>Hi</p></html>"


def test_markdown_is_a_document_whose_links_lead_to_github(read, site):
    site["*"] = raw("# Tides\n\n[Use](docs/use.md)")
    assert read(f"{FILE}/README.md").content.text == f"# Tides\n\n[Use]({FILE}/docs/use.md)"
    assert read(f"{FILE}/README.md?plain=1").content.text == "```md\n# Tides\n\n[Use](docs/use.md)\n```"


def test_a_picture_is_unsupported_and_a_large_file_pointer_is_not_the_file(read, site):
    site["*"] = Reply(b"\x89PNG\r\n\x1a\n" + bytes(5000), content_type="image/png")
    assert read(f"{FILE}/a.png").verdict.status == "unsupported_type"
    site["*"] = raw("version https://git-lfs.github.com/spec/v1\nsize 9\n")
    assert read(f"{FILE}/a.csv") is None


def test_an_issue_with_a_comment(read, site):
    site[f"{API}/issues/7"] = issue(1, state_reason="not_planned")
    site[f"{API}/issues/7/comments"] = listing([post(2, "Known.", author_association="MEMBER")])
    content = read(ISSUE).content
    assert content.text.split("\n\n") == [
        "# Tide \\<T> is late",
        "Issue #7 · closed as not planned · opened by author-1, 2024-03-01 · labels: bug",
        "### Steps",
        "```py\n  go()\n```",
        "## Comment by author-2 (member), 2024-03-02",
        "Known.",
    ]
    assert (content.title, content.author, content.published) == ("Tide <T> is late", "author-1", "2024-03-01")
    assert content.blocks[4].anchors == ("issuecomment-2",)


def test_every_page_of_comments_is_read(read, site):
    site[f"{API}/issues/7"] = issue(250)
    site[f"{API}/issues/7/comments"] = listing([post(n, f"Reply {n}.", user=None) for n in range(250)])
    document = read(ISSUE)
    assert [b.text for b in document.content.blocks if b.text.startswith("Reply")] == [
        f"Reply {n}." for n in range(250)
    ]
    assert (document.verdict.status, len(site.visits)) == ("ok", 4)


@pytest.mark.parametrize(("fails_at", "status"), [(1, None), (2, "partial")])
def test_missing_comments_are_never_passed_over(read, site, fails_at, status):
    site[f"{API}/issues/7"] = issue(150)
    site[f"{API}/issues/7/comments"] = listing([post(n, "Reply.") for n in range(150)], fails_at)
    document = read(ISSUE)
    assert (document and document.verdict.status) == status


def test_a_pull_request_has_its_reviews_in_order_of_time(read, site):
    def review(number, state, day):
        return {**post(number, "", created_at=None), "state": state, "submitted_at": f"2024-03-0{day}T10:00:00Z"}

    site[f"{API}/issues/7"] = issue(1, pull_request={"merged_at": "2024-03-09T10:00:00Z"})
    site[f"{API}/issues/7/comments"] = listing([post(2, "Mended.", 4)])
    site[f"{API}/pulls/7/reviews"] = listing([review(3, "COMMENTED", 3), review(4, "APPROVED", 5)])
    site[f"{API}/pulls/7/comments"] = listing([post(5, "Why?", 3, path="tide.py", diff_hunk="@@ -1 +1 @@\n-a\n+b")])
    content = read("https://github.com/harbour/tides/pull/7").content
    assert "Pull request #7 · merged" in content.text
    assert "```diff\n@@ -1 +1 @@\n-a\n+b\n```\n\nWhy?" in content.text
    assert [block.heading for block in content.blocks if block.level == 2] == [
        "Comment on tide.py by author-5, 2024-03-03",
        "Comment by author-2, 2024-03-04",
        "Review (approved) by author-4, 2024-03-05",
    ]


def test_a_spent_allowance_is_not_asked_again(read, site):
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)}
    site["*"] = json_reply({"message": "API rate limit exceeded"}, 403, headers)
    assert (read(ISSUE), read(ISSUE), len(site.visits)) == (None, None, 1)
