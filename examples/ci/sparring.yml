# A rollout gate for GitHub Actions. Copy it to .github/workflows/.
name: Sparring
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # List Sparring here, pinned, beside what your agent needs.
      - run: pip install -r requirements.txt

      # Without the secret, as on a pull request from a fork, this exits with 3. It never passes.
      # A suite that still says `local: true` uses the embedded models instead, secret or not.
      - name: Play the suite
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: >
          sparring simulate suite.yaml --confirm-failures --max-cost-cents 500
          --save report/report.json --junit report/junit.xml --html report/report.html
          --markdown "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: sparring-report
          path: report/
