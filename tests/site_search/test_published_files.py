"""A page that no link names is found through what the site publishes."""

import gzip
import json

import pytest

from support.manuals import manual_page, paths, plain, publish_chapters
from support.web import Reply, json_reply

GLAZES = manual_page("Glazes", "<p>A celadon glaze needs a reducing atmosphere.</p>")
SPHINX = {"docnames": ["c1", "x/glazes"], "titles": ["One", "Two"], "terms": {"reduc": 1, "atmospher": [1]}}
TEXT = "needs a reducing atmosphere, it's said"
MDBOOK = {"doc_urls": ["x/glazes.html#a"], "index": {"documentStore": {"docs": {"0": {"title": "A", "body": TEXT}}}}}
MKDOCS = {"docs": [{"location": "", "title": "Start"}, {"location": "x/glazes.html#a", "title": "A", "text": TEXT}]}
MINISEARCH = {
    "documentIds": {"4": "/docs/x/glazes.html#a"},
    "storedFields": {"4": {"title": "A"}},
    "index": [["reducing", {"2": {"4": 1}}], ["atmosphere", {"2": {"4": 1}}]],
}


def in_string(value):
    return "'" + json.dumps(value).replace("\\", "\\\\").replace("'", "\\'") + "'"


def script(path):
    return f'<script src="{path}"></script>'


GENERATORS = {
    "Sphinx": (script("_static/doctools.js"), {"searchindex.js": f"Search.setIndex({json.dumps(SPHINX)})"}),
    "old Sphinx": (
        script("_static/documentation_options.js?v=1"),
        {"searchindex.js": 'Search.setIndex({docnames:["x/glazes"],objects:{reducing:{atmosphere:[0,0,1,""]}}})'},
    ),
    "MkDocs": (script("search/main.js"), {"search/search_index.json": json.dumps(MKDOCS)}),
    "Material": (script("assets/javascripts/bundle.1a.min.js"), {"search/search_index.json": json.dumps(MKDOCS)}),
    "mdBook": (
        '<script>var path_to_root = "";</script>',
        {"searchindex.js": f"Object.assign(window.search, {json.dumps(MDBOOK)});"},
    ),
    "mdBook 0.5": (
        '<script>window.path_to_searchindex_js = "searchindex-9f.js";</script>',
        {"searchindex-9f.js": f"window.search = Object.assign(window.search, JSON.parse({in_string(MDBOOK)}));"},
    ),
    "VitePress": (
        '<link rel="modulepreload" href="/docs/assets/chunks/theme.Ab1.js">',
        {
            "assets/chunks/theme.Ab1.js": 'import("./VPLocalSearchBox.C2.js")',
            "assets/chunks/VPLocalSearchBox.C2.js": 'import("./@localSearchIndexroot.D3.js")',
            "assets/chunks/@localSearchIndexroot.D3.js": f"const e={in_string(MINISEARCH)};export{{e as default}};",
        },
    ),
    "Docusaurus": (
        script("/docs/assets/js/runtime~main.1.js"),
        {"search-index.json": json.dumps([{"documents": [{"t": TEXT, "s": "A", "u": "/docs/x/glazes.html"}]}])},
    ),
    "Just the Docs": (
        script("/docs/assets/js/just-the-docs.js"),
        {
            "assets/js/search-data.json": json.dumps(
                {"0": {"content": TEXT, "relUrl": "/x/glazes.html", "url": "/docs/x/glazes.html"}}
            )
        },
    ),
    "Documenter": (
        '<script>documenterBaseURL="."</script>',
        {"search_index.js": f"var documenterSearchIndex = {json.dumps(MKDOCS)}"},
    ),
    "Quarto": (
        '<meta name="quarto:offset" content="./">',
        {"search.json": json.dumps([{"href": "x/glazes.html#a", "title": "A", "text": TEXT}])},
    ),
}


@pytest.fixture
def found(client, site):
    site["/docs/x/glazes.html"] = GLAZES
    publish_chapters(site)
    return lambda query="reducing atmosphere": client.search(query, site=site.url("/docs/"), backend="direct")


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_generators_search_index(found, site, generator):
    head, files = GENERATORS[generator]
    publish_chapters(site, head=head)
    for path, text in files.items():
        site[f"/docs/{path}"] = plain(text)
    response = found()
    assert paths(response, site) == ["/docs/x/glazes.html"]
    assert "search index" in response.engines[0].detail
    assert len(site.visits) == 3 + len(files)


def test_sphinx_with_a_folder_for_each_page(found, site):
    publish_chapters(site, head=script("_static/doctools.js") + '<link rel="search" href="search/">')
    site["/docs/searchindex.js"], site["/docs/x/glazes/"] = plain(json.dumps(SPHINX)), GLAZES
    assert paths(found(), site) == ["/docs/x/glazes/"]


@pytest.mark.parametrize("path", ["/llms.txt", "/docs/llms.txt"])
def test_llms_txt(found, site, path):
    site[path] = plain("# Pottery\n\n- [Other](/docs/c1.html)\n- [Seven](/docs/x/glazes.html): a reducing atmosphere\n")
    assert paths(found(), site) == ["/docs/x/glazes.html"]


def test_a_compressed_sitemap_behind_an_index_that_robots_txt_names(found, site):
    site["/robots.txt"] = plain(f"Sitemap: {site.url('/all.xml')}")
    parts = "".join(f"<sitemap><loc>{site.url(f'/{name}.xml.gz')}</loc></sitemap>" for name in [*"abcdefg", "docs"])
    site["/all.xml"] = Reply(f"<sitemapindex>{parts}</sitemapindex>", content_type="application/xml")
    listed = f"<urlset><url><loc> <![CDATA[{site.url('/docs/x/glazes.html')}]]> </loc></url></urlset>"
    site["/docs.xml.gz"] = Reply(gzip.compress(listed.encode()), content_type="application/gzip")
    response = found("celadon glaze")
    assert paths(response, site) == ["/docs/x/glazes.html"]
    assert "sitemap" in response.engines[0].detail


def test_what_only_an_index_says_is_no_result(found, site):
    publish_chapters(site, head=script("search/main.js"))
    site["/docs/search/search_index.json"] = json_reply([{"location": "c3.html", "title": "Salt", "text": "salt"}])
    assert found("salt").status == "no_results"


@pytest.mark.parametrize("head", sorted({head for head, _ in GENERATORS.values()}))
def test_a_broken_index_costs_only_itself(client, site, head):
    odd = {"docnames": [1, None], "titles": 3, "objects": {"a": [[9], 4]}, "terms": {"a": "b"}, "index": [[1], 2]}
    site["*"] = json_reply(odd | {"doc_urls": [None, "http://["], "documentIds": {"0": []}, "alltitles": {"a": [[]]}})
    site["/robots.txt"], site["/glazes"] = plain(""), GLAZES
    site["/"] = manual_page("Pottery", links=[("/glazes", "Glazes")], head=head)
    assert paths(client.search("celadon", site=site.origin, backend="direct"), site) == ["/glazes"]


def test_a_page_that_the_index_lacks_is_found_by_links(client, site):
    site["/"] = manual_page("Pottery", links=[("/old", "Old"), ("/new", "New")], head=script("search/main.js"))
    site["/search/search_index.json"] = json_reply([{"location": "old", "title": "Old", "text": "salt"}])
    site["/new"] = GLAZES
    assert paths(client.search("celadon", site=site.origin, backend="direct"), site) == ["/new"]
    assert "/old" not in site.paths
