# `golangci-lint custom` reads this, and builds ./custom-gcl with closerace in it.
version: v2.15.0
plugins:
  - module: github.com/closerace/closerace
    import: github.com/closerace/closerace/golangci
    path: . # in your own repository: the path to a checkout of closerace
