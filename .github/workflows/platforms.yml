# The tests on Linux cover these backends only under Wine and against stand-ins. This runs them for real.
name: macOS and Windows

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  selftest:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-14, macos-15, windows-2022, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Build
        run: go build -o bin/ ./cmd/reprise
      - name: Self-test on TextEdit or Notepad
        run: bin/reprise doctor --selftest | tee -a "$GITHUB_STEP_SUMMARY"
      - name: The Win32 form through the real UI Automation
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: go test -v -run '^Test(Tree|Screen|Anywhere)' ./backends/windows
