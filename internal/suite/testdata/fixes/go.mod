module fixes

go 1.26.0
