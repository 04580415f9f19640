closerace:
  image: golang:1.26
  variables:
    CLOSERACE_CACHE: $CI_PROJECT_DIR/.cache/closerace
  cache:
    key: closerace
    paths: [.cache/closerace]
  script:
    - go install github.com/closerace/closerace/cmd/closerace@COMMIT
    - closerace -format gitlab -o gl-code-quality-report.json ./...
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
