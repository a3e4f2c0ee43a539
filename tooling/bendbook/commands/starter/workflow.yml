name: book

on:
  push:
    branches: [@BRANCH@]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    defaults:
      run:
        working-directory: @FOLDER@
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: @CACHE@
          key: bendbook-${{ github.sha }}
          restore-keys: bendbook-
      - name: Install bendbook
        run: @INSTALL@
      - name: Say what the pull request changes
        if: github.event_name == 'pull_request'
        run: bendbook diff HEAD^
      - name: Check and build the book
        run: @BUILD@
      - uses: actions/upload-pages-artifact@v4
        if: github.event_name == 'push'
        with:
          path: @SITE@

  publish:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
