# Builds binaries from a tag such as v0.2.0, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # A Linux binary needs the glibc that it was built on, so this is the oldest Ubuntu that is not being retired.
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      # The binary holds the content as it is checked out.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - run: cargo build --release --locked
      - name: Try the binary, and pack it
        run: .ci/pack target/release "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: isadoc-*.tar.gz
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum isadoc-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --repo "$GITHUB_REPOSITORY" isadoc-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
