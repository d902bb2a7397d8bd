name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian 12 is the tested platform, and has packages of LLVM 22.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy rustfmt
      # The checkout belongs to a user outside the container.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
