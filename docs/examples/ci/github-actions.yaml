# Set the variables FARRIER_REPOSITORY, the URL of your copy of Farrier, and
# FARRIER_COMMIT.
name: farrier
on: pull_request
permissions:
  contents: read
  actions: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - name: Install Farrier
        env:
          FARRIER_REPOSITORY: ${{ vars.FARRIER_REPOSITORY }}
          FARRIER_COMMIT: ${{ vars.FARRIER_COMMIT }}
        run: |
          git clone "$FARRIER_REPOSITORY" "$RUNNER_TEMP/farrier"
          git -C "$RUNNER_TEMP/farrier" checkout "$FARRIER_COMMIT"
          CGO_ENABLED=0 go -C "$RUNNER_TEMP/farrier" install ./cmd/farrier
      - name: Check the releases
        run: |
          check() { farrier check --taint dedicated=infra:NoSchedule --admission --flux-version 2.9 "$@"; }
          check -o markdown >> "$GITHUB_STEP_SUMMARY" || true
          check -o sarif > "$RUNNER_TEMP/farrier.sarif" || true
          check
      # This marks the lines in the pull request. Delete it if the repository has no code scanning.
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: ${{ runner.temp }}/farrier.sarif
