name: closerace

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write # only for the last step

jobs:
  closerace:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - uses: closerace/closerace@COMMIT
        with:
          sarif-file: closerace.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('closerace.sarif') != '' }}
        with:
          sarif_file: closerace.sarif
