# Checks the site on pushes and pull requests, and publishes the default branch to GitHub Pages.
# In the repository's settings, set the source of Pages to GitHub Actions.
name: Site

on:
  pull_request:
  push:
    # A filter cannot ask which branch is the default.
    branches: ["**"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # The URL of isadoc's git repository. Write it here, or set this variable of your repository.
  ISADOC_GIT: ${{ vars.ISADOC_GIT }}
  # A tag or a commit there. A later one also brings the newer built-in reference to a project on that base.
  ISADOC_REV: "vTHIS_VERSION"

defaults:
  run:
    working-directory: "THIS_FOLDER"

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
          submodules: true
      - name: Install isadoc
        # Away from any Rust toolchain that this repository asks for.
        working-directory: ${{ runner.temp }}
        run: |
          if [ -z "$ISADOC_GIT" ]; then
            echo "::error::Set ISADOC_GIT to the URL of isadoc's git repository, in this workflow or as a variable of your repository."
            exit 1
          fi
          if ! cargo install --locked --git "$ISADOC_GIT" --rev "$ISADOC_REV" isadoc; then
            echo "::error::Cannot install isadoc. In this workflow, ISADOC_REV must be a tag or a commit of the repository at ISADOC_GIT."
            exit 1
          fi
      - run: isadoc check --format github
      - run: isadoc build --locked
      - name: Summarise the changes to instructions
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        # A base branch that no longer loads must not block the pull request that mends it.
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
      - uses: actions/configure-pages@v6
        id: pages
        if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
      - run: isadoc build --locked --base-url "$BASE_URL"
        if: steps.pages.outcome == 'success'
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        if: steps.pages.outcome == 'success'
        with:
          path: "THIS_FOLDER/site"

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
