# Copy this to .github/workflows/aplomb.yml, and set the repository variable APLOMB_URL to aplomb's Git URL.
name: aplomb

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # This job checks nothing out, so no rust-toolchain.toml of yours chooses the compiler that builds aplomb.
  install:
    runs-on: ubuntu-latest
    env:
      APLOMB_URL: ${{ vars.APLOMB_URL }}
    steps:
      - name: Find aplomb's latest commit
        id: latest
        shell: bash
        run: git ls-remote "$APLOMB_URL" HEAD | sed -n '1s/^\([0-9a-f]*\).*/commit=\1/p' >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v6
        id: cache
        with:
          path: installed
          key: aplomb-binary-${{ runner.os }}-${{ runner.arch }}-${{ steps.latest.outputs.commit }}
      - name: Build aplomb
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          COMMIT: ${{ steps.latest.outputs.commit }}
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable install --locked --git "$APLOMB_URL" --rev "$COMMIT" --root installed --bin aplomb aplomb
      - uses: actions/upload-artifact@v7
        with:
          name: aplomb-binary
          path: installed/bin/aplomb

  check:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: aplomb-binary
          path: ${{ runner.temp }}
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/aplomb
            target/aplomb
          key: aplomb-shard-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: aplomb-shard-${{ matrix.shard }}-
      # Now, so that the download does not count against aplomb's --timeout.
      - name: Install your toolchain
        run: rustup show active-toolchain || rustup toolchain install
      - name: Check one shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # Findings fail the next job. Only exit status 2 fails this one.
        run: |
          chmod +x "$RUNNER_TEMP/aplomb"
          "$RUNNER_TEMP/aplomb" check --workspace --shard "$SHARD/$SHARDS" --format json \
            > "$RUNNER_TEMP/shard-$SHARD.json" || [[ $? == [13] ]]
      - uses: actions/upload-artifact@v7
        with:
          name: aplomb-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.json

  report:
    needs: check
    runs-on: ubuntu-latest
    permissions:
      actions: read # upload-sarif needs it in a private repository
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: aplomb-*
          merge-multiple: true
          path: ${{ runner.temp }}
      - name: Merge the shards
        run: |
          chmod +x "$RUNNER_TEMP/aplomb"
          "$RUNNER_TEMP/aplomb" merge "$RUNNER_TEMP"/shard-*.json --format sarif > aplomb.sarif || [[ $? == [13] ]]
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: aplomb.sarif
          category: aplomb
      - name: Fail on new findings
        run: |
          "$RUNNER_TEMP/aplomb" merge "$RUNNER_TEMP"/shard-*.json
