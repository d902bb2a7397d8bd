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
    # Debian 12 is the tested platform.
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

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: |
          rustup toolchain install stable --no-self-update --profile minimal --component rust-src
          rustup default stable
      - run: cargo install --locked --debug --path cargo-dcompute
      - run: cargo test --locked --package dcompute-runtime
      - name: Run a new project on the CPU back end
        working-directory: ${{ runner.temp }}
        env:
          DCOMPUTE_BACKEND: cpu
        run: |
          cargo dcompute new hello
          cd hello
          test "$(cargo dcompute run)" = '[12.0, 24.0, 36.0] on cpu'
          cargo dcompute test
