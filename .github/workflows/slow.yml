name: Slow tests

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  slow:
    strategy:
      fail-fast: false
      matrix:
        stage: [features, toolchains, wine, drivers, install, registry, projects, fuzz, ignored]
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      # The stage `install` hides files behind mounts.
      options: --privileged
    timeout-minutes: 180
    steps:
      # Without git's own history in the checkout, `cargo install --git` could not clone it.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy
      # The checkout belongs to a user outside the container.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: scripts/test-slow ${{ matrix.stage }}
