name: Release

# A tag publishes. A run by hand builds the same files, and only keeps them as an artifact.
on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - name: Keep the line ends of the files that the binary embeds
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Install the Rust that Cargo.toml names
        run: |
          rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$rust" --profile minimal --target "$TARGET" --no-self-update
          rustup default "$rust"
      - name: Install what the linker script needs
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: sudo apt-get update -q && sudo apt-get install -qy valgrind
      - name: Build
        run: |
          binary=$(.ci/build-release "$TARGET")
          mkdir -p "binaries/$TARGET"
          cp "$binary" "binaries/$TARGET"
      - name: Check that the tag names this version
        if: github.event_name == 'push'
        run: test "$("binaries/$TARGET/gatewalk" --version)" = "gatewalk ${GITHUB_REF_NAME#v}"
      - name: Check that the binary is static
        if: runner.os == 'Linux'
        run: file "binaries/$TARGET/gatewalk" | grep 'statically linked'
      - name: Install into a new repository, and see the hooks refuse an edit
        run: |
          git init --quiet "$RUNNER_TEMP/project"
          "binaries/$TARGET/gatewalk" -C "$RUNNER_TEMP/project" init --host claude,codex --yes
          "binaries/$TARGET/gatewalk" -C "$RUNNER_TEMP/project" doctor --no-probes
      - uses: actions/upload-artifact@v6
        with:
          name: binary-${{ matrix.target }}
          path: binaries
          if-no-files-found: error

  # A platform that fails turns the run red, and the others are released without it. GitHub skips every job downstream
  # of a failure unless its condition calls a status function.
  assemble:
    if: ${{ !cancelled() }}
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          pattern: binary-*
          merge-multiple: true
          path: ${{ runner.temp }}/binaries
      - run: .ci/release "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$RUNNER_TEMP/binaries" "$RUNNER_TEMP/release"
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: ${{ runner.temp }}/release
          if-no-files-found: error

  github:
    if: ${{ !cancelled() && needs.assemble.result == 'success' && github.event_name == 'push' }}
    needs: assemble
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
      - name: Publish the archives and the formula
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: >-
          gh release create "$GITHUB_REF_NAME" assets/* --verify-tag --prerelease="$PRERELEASE"
          --generate-notes --notes "$(cat notes.md)"

  npm:
    if: ${{ !cancelled() && needs.github.result == 'success' }}
    needs: github
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          name: release
      - name: Publish the platforms' packages, then the launcher that needs them
        env:
          TAG: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
        run: |
          for tarball in ./npm/platforms/*.tgz ./npm/*.tgz; do
            package=$(tar -xOf "$tarball" package/package.json | jq -r '"\(.name)@\(.version)"')
            # A repeated run goes on where the last one stopped.
            if [[ -z $(npm view "$package" version 2>/dev/null) ]]; then
              npm publish "$tarball" --access public --tag "$TAG"
            fi
          done
