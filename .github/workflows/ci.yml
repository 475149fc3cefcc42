name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: golang:1.26-bookworm
      # Sanitizers and gdb turn address randomization off, and trace their programs.
      options: --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the version comes from tags
      - name: Own the checkout, so that git trusts it
        run: chown -R "$(id -u):$(id -g)" .
      - run: bash .ci/run
