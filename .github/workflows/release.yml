# Builds the binary and the wheel for each system, and attaches them to a draft release of the tag.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # `engine view --game` takes this page from beside the binary.
  game:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: engine/web/build
      - uses: actions/upload-artifact@v4
        with:
          name: game
          path: target/site/game.html

  build:
    needs: game
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: macos-14, target: aarch64-apple-darwin }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - uses: actions/download-artifact@v4
        with:
          name: game
      - name: Build the binary, and solve a level with it
        env:
          BINARY: engine${{ matrix.suffix }}
          TARGET: ${{ matrix.target }}
        run: |
          cargo build --release --locked
          "target/release/$BINARY" test puzzles/hanoi.puz
          mkdir dist
          tar -czf "dist/engine-$TARGET.tar.gz" LICENSE game.html -C target/release "$BINARY"
      - name: Build the wheel, and run its command
        run: |
          pip install "maturin>=1.9.4,<2"
          maturin build --release --locked --manifest-path engine/python/Cargo.toml --out dist
          pip install dist/*.whl
          engine test puzzles/hanoi.puz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --title "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
