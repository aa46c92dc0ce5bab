name: Publish

on:
  push:
    branches-ignore: [gh-pages]
  workflow_dispatch:

concurrency: publish-${{ github.ref }}

jobs:
  build:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: read
    outputs:
      source: ${{ steps.pages.outputs.source }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Ask where Pages serves the site, if it is turned on
        id: pages
        env:
          GH_TOKEN: ${{ github.token }}
        run: .ci/pages
      - name: Install a font for the Chinese in the PDF
        run: sudo apt-get update -qq && sudo apt-get install -y -qq fonts-noto-cjk
      - run: make pdf
      - name: Fill the gh-pages branch, where Colab finds the notebooks
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          .ci/publish _build/html "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - if: steps.pages.outputs.source == 'workflow'
        uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    if: needs.build.outputs.source == 'workflow'
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
