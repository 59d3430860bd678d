# Checks the site on pushes and pull requests, and publishes the default branch to GitHub Pages.
name: Site

on:
  pull_request:
  push:
    # A filter cannot ask which branch is the default.
    branches: ["**"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: site-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    outputs:
      pages: ${{ steps.pages.outcome }}
    steps:
      - uses: actions/checkout@v7
        with:
          # A pull request is checked out as a merge, whose first parent is the base.
          fetch-depth: 2
      - run: cargo run --locked -- check --format github
      - run: cargo run --locked -- build --locked
      - name: Summarise the changes to instructions
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        # A base that no longer loads must not block the pull request that mends it.
        continue-on-error: true
        env:
          BASE: HEAD^1
          # GitHub drops a summary of more than 1 MiB.
          MOST_BYTES: 1000000
        run: |
          changes=$RUNNER_TEMP/changes.md
          cargo run --locked -- diff --since "$BASE" --format markdown > "$changes"
          head -c "$MOST_BYTES" "$changes" >> "$GITHUB_STEP_SUMMARY"
          if [ "$(wc -c < "$changes")" -gt "$MOST_BYTES" ]; then
            printf '\n\nThe rest is cut off.\n' >> "$GITHUB_STEP_SUMMARY"
          fi
      - uses: actions/configure-pages@v6
        id: pages
        if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
      - run: cargo run --locked -- build --locked --base-url "$BASE_URL"
        if: steps.pages.outcome == 'success'
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        if: steps.pages.outcome == 'success'
        with:
          path: site

  # Only this job may write to Pages, so it compiles and runs nothing.
  publish:
    if: needs.check.outputs.pages == 'success'
    needs: check
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deploy
