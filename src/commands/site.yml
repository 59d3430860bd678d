# Checks the site on pull requests, and publishes main to GitHub Pages.
# In the repository's settings, set the source of Pages to GitHub Actions.
name: Site

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

env:
  # Raising it also brings the newer built-in reference to a project on that base.
  ISADOC_VERSION: THIS_VERSION
  # Set this variable of the repository to install from a git URL, and not from crates.io.
  ISADOC_GIT: ${{ vars.ISADOC_GIT }}

defaults:
  run:
    working-directory: "THIS_FOLDER"

concurrency:
  group: site-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out as a merge, whose first parent is the base.
          fetch-depth: 2
          submodules: true
      - name: Install isadoc
        run: cargo install --locked isadoc --version "$ISADOC_VERSION" ${ISADOC_GIT:+--git "$ISADOC_GIT"}
      - run: isadoc check --format github
      - run: isadoc build --locked
      - name: Summarise the changes to instructions
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        # A main that no longer loads must not block the pull request that mends it.
        continue-on-error: true
        env:
          BASE: HEAD^1
          # GitHub drops a summary of more than 1 MiB.
          MOST_BYTES: 1000000
        run: |
          changes=$RUNNER_TEMP/changes.md
          isadoc diff --since "$BASE" --format markdown > "$changes"
          head -c "$MOST_BYTES" "$changes" >> "$GITHUB_STEP_SUMMARY"
          if [ "$(wc -c < "$changes")" -gt "$MOST_BYTES" ]; then
            printf '\n\nThe rest is cut off.\n' >> "$GITHUB_STEP_SUMMARY"
          fi

  publish:
    if: github.ref == 'refs/heads/main'
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - name: Install isadoc
        run: cargo install --locked isadoc --version "$ISADOC_VERSION" ${ISADOC_GIT:+--git "$ISADOC_GIT"}
      - uses: actions/configure-pages@v6
        id: pages
      - run: isadoc build --locked --base-url "$BASE_URL"
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: "THIS_FOLDER/site"
      - uses: actions/deploy-pages@v5
        id: deploy
