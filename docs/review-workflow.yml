# Copy this to .github/workflows/jig.yml, and put Jig's repository and a commit of it in `uses`.
name: Jig

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

permissions: {}

jobs:
  review:
    # This only saves starting a runner. Jig asks GitHub what a commenter may do.
    if: >-
      github.event_name == 'pull_request' && !github.event.pull_request.draft ||
      (github.event.issue.pull_request || github.event.pull_request) &&
      (contains(github.event.comment.body, '/jig') || contains(github.event.comment.body, '@jig')) &&
      github.event.comment.author_association != 'NONE'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # Two runs at once could both publish a finding.
    concurrency:
      group: jig-${{ github.event.pull_request.number || github.event.issue.number }}
      cancel-in-progress: false
    permissions:
      pull-requests: write
      issues: write # labels
      checks: write
      contents: write # resolving threads, and /jig fix; `read` does for all else
    steps:
      # Trusted code, from which Jig takes the files that the pull request leaves alone.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: OWNER/jig@COMMIT
        with:
          model: deepseek
          api-key: ${{ secrets.DEEPSEEK_API_KEY }}
