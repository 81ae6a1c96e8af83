# Each row brings its objective. A rubric needs a criterion, so this has one that code decides.
rubric:
  - id: filler
    checks:
      - said: thank
