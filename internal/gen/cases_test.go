package gen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/closerace/closerace/internal/gen"
)

const casesDir = "../../testdata/cases"

var checkLine = regexp.MustCompile(`(?m)^check: *(\w+)`)

// The written cases go through the same judgement as the generated ones. Those
// in missed.txt must stay missed, so that the list and the manual stay true.
func TestWrittenCases(t *testing.T) {
	files, err := filepath.Glob(casesDir + "/*/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	missed, err := os.ReadFile(casesDir + "/missed.txt")
	if err != nil {
		t.Fatal(err)
	}
	folder := func(i int, variant string) string { return fmt.Sprint(variant, i) }
	programs, checks := map[string]gen.Program{}, make([]string, len(files))
	for i, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if match := checkLine.FindSubmatch(archive.Comment); match != nil {
			checks[i] = string(match[1])
		}
		for _, f := range archive.Files {
			if variant, name, ok := strings.Cut(f.Name, "/"); ok && !strings.HasSuffix(name, "_test.go") {
				if programs[folder(i, variant)] == nil {
					programs[folder(i, variant)] = gen.Program{}
				}
				programs[folder(i, variant)][name] = string(f.Data)
			}
		}
	}
	found := findings(t, programs)
	for i, file := range files {
		name := filepath.Base(filepath.Dir(file)) + "/" + strings.TrimSuffix(filepath.Base(file), ".txtar")
		for _, f := range slices.Concat(found[folder(i, "fixed")], found[folder(i, "safe")]) {
			t.Errorf("%s: false alarm: %v", name, f)
		}
		racy, got := programs[folder(i, "racy")], found[folder(i, "racy")]
		exact := slices.ContainsFunc(got, func(f finding) bool { return f.check == checks[i] && racy.InMarkedFunc(f.file, f.line) })
		switch listed := slices.Contains(strings.Fields(string(missed)), name); {
		case racy != nil && !exact && !listed:
			t.Errorf("%s: want %s at %v; got %v", name, checks[i], racy.Marks(), got)
		case exact && listed:
			t.Errorf("%s is found now: take it out of missed.txt", name)
		}
	}
}
