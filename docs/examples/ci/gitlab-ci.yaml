# Set the variables FARRIER_REPOSITORY, the URL of your copy of Farrier, and
# FARRIER_COMMIT.
farrier:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - git clone "$FARRIER_REPOSITORY" /tmp/farrier
    - git -C /tmp/farrier checkout "$FARRIER_COMMIT"
    - CGO_ENABLED=0 go -C /tmp/farrier install ./cmd/farrier
  script:
    - |
      check() { farrier check --taint dedicated=infra:NoSchedule --admission --flux-version 2.9 "$@"; }
      check -o markdown > farrier.md || true
      check
  artifacts:
    when: always
    expose_as: Farrier report
    paths: [farrier.md]
