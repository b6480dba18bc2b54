# Runs the tasks on each pull request, and keeps the result in one comment.
#
# Under Settings > Secrets and variables > Actions, set:
#   the variable ERRAND_REPOSITORY  OWNER/NAME of a GitHub repository with errand's source
#   the variable ERRAND_REF         the tag or commit of it to use
#   the secret ANTHROPIC_API_KEY    or another provider's key, which then goes under env below
#
# To gate on regressions and not on thresholds, commit a baseline:
#   errand run tasks -k 10
#   errand baseline save
name: errand
on:
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: errand-${{ github.ref }}
  cancel-in-progress: true
jobs:
  errand:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - if: vars.ERRAND_REPOSITORY == ''
        run: |
          echo "::error::Set the repository variable ERRAND_REPOSITORY; see the top of this workflow."
          exit 1
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.ERRAND_REPOSITORY }}
          ref: ${{ vars.ERRAND_REF }}
          path: .errand/action
          persist-credentials: false
      # If errand.yaml starts the site with webServer, install what it needs here.
      - uses: ./.errand/action
        with:
          tasks: tasks
          # base-url: https://staging.example.com
          # replay: true
        env:
          # The tasks' secrets go here too.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
