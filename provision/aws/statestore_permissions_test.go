package aws

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheDocumentedPolicyForSharedStateHasThePermissionsThatErrorsName(t *testing.T) {
	var named, documented []string
	for _, file := range succeed(filepath.Glob("statestore*.go")) {
		if !strings.HasSuffix(file, "_test.go") {
			named = append(named, regexp.MustCompile(`s3:[A-Z]\w+`).FindAllString(string(succeed(os.ReadFile(file))), -1)...)
		}
	}
	_, block, _ := strings.Cut(string(succeed(os.ReadFile("../../docs/teams.md"))), "```json")
	var policy struct{ Statement []struct{ Action []string } }
	succeed(0, json.NewDecoder(strings.NewReader(block)).Decode(&policy))
	for _, statement := range policy.Statement {
		documented = append(documented, statement.Action...)
	}
	slices.Sort(named)
	if slices.Sort(documented); !slices.Equal(slices.Compact(named), documented) {
		t.Errorf("the code names %v, and the policy allows %v", slices.Compact(named), documented)
	}
}
