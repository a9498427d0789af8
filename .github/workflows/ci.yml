name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      SHIFTWIZ_CONFORMANCE_DATA: ${{ github.workspace }}/.tools/data
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      # This is third-party data that no pinned Go module contains, so it is not in the repository: see docs/contributing.md.
      - name: Get the conformance data
        env:
          URL: ${{ vars.CONFORMANCE_DATA_URL }}
        run: |
          mkdir -p "$SHIFTWIZ_CONFORMANCE_DATA"
          curl --fail --location --silent --show-error "${URL:?set the repository variable CONFORMANCE_DATA_URL}" |
            tar -xz -C "$SHIFTWIZ_CONFORMANCE_DATA"
      - name: Run every check
        shell: bash -el {0}
        run: bash .ci/run
