name: CI

on:
  push:
    branches: [main]
  pull_request:
  # An advisory can appear with no change of ours.
  schedule:
    - cron: "0 6 * * 1"

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        part: [lint, test, hosts, jvm, platforms, packaging]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The scripts are written for Debian, and the hosts' sandboxes make namespaces.
    container:
      image: rust:1.95-bookworm
      options: --privileged
    steps:
      - name: Install what the scripts expect
        run: |
          apt-get update -q
          apt-get install -qy --no-install-recommends npm
          curl -fsSL https://micro.mamba.pm/api/micromamba/linux-64/2.3.3 | tar -xj -C /usr/local bin/micromamba
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .ci/run ${{ matrix.part }}

  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: cargo install --locked cargo-deny@0.19.0
      - run: cargo deny --locked check --config .ci/deny.toml advisories
