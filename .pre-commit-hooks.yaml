- id: closerace
  name: closerace
  description: Find lifecycle races in the packages of the staged Go files.
  entry: closerace
  language: golang
  types: [go]
  exclude: (^|/)(vendor/|testdata/|[._])
  require_serial: true

- id: closerace-fix
  name: closerace -fix
  description: Repair the lifecycle races that have a safe fix, and report the others.
  entry: closerace -fix
  language: golang
  types: [go]
  exclude: (^|/)(vendor/|testdata/|[._])
  require_serial: true
