name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Check the tag and the address against every manifest
        run: python scripts/manifests.py --tag "$GITHUB_REF_NAME" --repository "$GITHUB_REPOSITORY"
      - run: python -m pip install --constraint requirements.lock uv
      - name: Make the README's links work on PyPI
        run: python scripts/absolute_links.py "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME"
      - name: Build the source archive, and the wheel from it
        run: uv build
      - run: uvx twine check --strict dist/*
      - name: Install the wheel and read a page with it
        run: |
          wheel=$(ls dist/*.whl)
          uvx --from "${wheel}[all]" agentwebsearch read --file docs/samples/article.html
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  test:
    needs: build
    uses: ./.github/workflows/test.yml

  # The jobs that may publish run none of the project's code.
  pypi:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 15
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist/
      - uses: pypa/gh-action-pypi-publish@release/v1

  github:
    needs: pypi
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      # Without attached files: the Gemini CLI could take one of them for the extension.
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  # After PyPI, because the registry looks for the README's mcp-name line there.
  mcp-registry:
    needs: pypi
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Get the registry's publisher
        run: |
          gh release download v1.8.1 --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz
          tar --extract --file mcp-publisher_linux_amd64.tar.gz mcp-publisher
        env:
          GH_TOKEN: ${{ github.token }}
      - run: ./mcp-publisher login github-oidc
      - run: ./mcp-publisher publish
