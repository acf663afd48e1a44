# Copy this to .github/workflows/aplomb.yml, and set the repository variable APLOMB_URL to aplomb's Git URL.
name: aplomb

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/aplomb
            ~/.cargo/bin/*aplomb
            ~/.cargo/.crates*
            target/aplomb
          key: aplomb-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: aplomb-${{ matrix.shard }}-
      - name: Install aplomb
        env:
          APLOMB_URL: ${{ vars.APLOMB_URL }}
        run: cargo install --locked --git "$APLOMB_URL" aplomb
      - name: Check one shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # Findings fail the next job. Only exit status 2 fails this one.
        run: |
          mkdir shard && cp ~/.cargo/bin/aplomb shard/
          cargo aplomb --workspace --shard "$SHARD/$SHARDS" --format json > "shard/$SHARD.json" || [[ $? == [13] ]]
      - uses: actions/upload-artifact@v4
        with:
          name: aplomb-shard-${{ matrix.shard }}
          path: shard

  report:
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: aplomb-shard-*
          merge-multiple: true
          path: shards
      - name: Merge the shards
        run: |
          chmod +x shards/aplomb
          shards/aplomb merge shards/*.json --format sarif > aplomb.sarif || [[ $? == [13] ]]
      - uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: aplomb.sarif
          category: aplomb
      - name: Fail on new findings
        run: shards/aplomb merge shards/*.json
