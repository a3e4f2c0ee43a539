name: book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Both builds answer to the same checksums and expected failures, so any disagreement fails one of them.
  book:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        bend: [bendlet, upstream]
    env:
      BENDBOOK_BEND: ${{ matrix.bend }}
      BEND_RELEASE: 2.0.40
      BEND_SHA256: c9ff8d67bd903fb6ad9a26b43d8a62c01021de82a44d55ce4a3dcd4732113d6b
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install clang and an OpenCL driver
        run: |
          sudo apt-get update
          sudo apt-get install -y clang ocl-icd-opencl-dev pocl-opencl-icd
      - name: Install upstream Bend
        if: matrix.bend == 'upstream'
        working-directory: ${{ runner.temp }}
        run: |
          archive="bend-$BEND_RELEASE-linux-x64.tar.gz"
          curl -fsSLO "https://github.com/bendlang/bend/releases/download/v$BEND_RELEASE/$archive"
          echo "$BEND_SHA256  $archive" | sha256sum --check
          tar -xzf "$archive"
          echo "$PWD/bend/bin" >> "$GITHUB_PATH"
      - run: make book
      - run: make docs
        if: matrix.bend == 'bendlet'
      - name: Test the adapter against the real compiler
        if: matrix.bend == 'upstream'
        env:
          BENDBOOK_TESTS_NEED: bend
        run: |
          make .venv/.dev
          .venv/bin/pytest tooling/tests/bendbook/toolchains/test_real_upstream.py
      - uses: actions/upload-artifact@v7
        with:
          name: site-${{ matrix.bend }}
          path: site

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: make book
      - run: .venv/bin/bendbook doctor
      - run: make test
