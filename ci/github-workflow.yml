# Copy to .github/workflows/. The GPU job needs a self-hosted runner labelled `gpu`, with the CUDA Toolkit and what
# `make setup` installs. It times the base and the change on that one card, and fails on a regression.
name: Lockstep

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  cpu:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: make setup test WERROR=1
      - run: build/lockstep check --junit check.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: verdicts, path: check.xml}

  gpu:
    # A fork's code never runs on your own machine.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    needs: cpu
    runs-on: [self-hosted, gpu]
    defaults:
      run: {shell: bash}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha || github.event.before }}
          path: base
      - run: make test-gpu
      - name: Time the base
        run: make -C base && { base/build/lockstep sweep --require-gpu -o base.jsonl || [ $? = 1 ]; }
      - name: Time the change
        run: build/lockstep sweep --require-gpu -o change.jsonl
      - name: Gate on the difference
        run: build/lockstep diff base.jsonl change.jsonl --gpu-only --markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - if: always()
        run: build/lockstep plot base.jsonl change.jsonl -o report
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: report, path: report}
