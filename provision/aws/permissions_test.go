package aws

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func actionsInTheCode(t *testing.T) []string {
	var actions []string
	files, _ := filepath.Glob("*.go")
	for _, file := range slices.DeleteFunc(files, func(name string) bool {
		// The permissions for shared state have their own page and test.
		return strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "statestore")
	}) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range regexp.MustCompile(`&(\w+)\.(\w+)Input\{`).FindAllStringSubmatch(string(source), -1) {
			name := call[1] + ":" + call[2]
			actions = append(actions, cmp.Or(authorizedAs[name], name))
		}
		// The kinds also declare actions that have no call of their own, such as tagging a new resource.
		for _, method := range regexp.MustCompile(`(?is)\nfunc \([\w ]+\) requires\(.*?\n}`).FindAllString(string(source), -1) {
			for _, name := range regexp.MustCompile(`"(\w+:\w+)"`).FindAllStringSubmatch(method, -1) {
				if !slices.Contains([]string{"iam:AWSServiceName", "ec2:CreateAction"}, name[1]) {
					actions = append(actions, name[1])
				}
			}
		}
	}
	return actions
}

func TestTheDocumentedPolicyAllowsExactlyTheCallsInTheCode(t *testing.T) {
	guide, err := os.ReadFile("../../docs/guide.md")
	_, block, _ := strings.Cut(string(guide), "```json")
	var policy struct{ Statement []struct{ Action []string } }
	if err := cmp.Or(err, json.NewDecoder(strings.NewReader(block)).Decode(&policy)); err != nil {
		t.Fatal(err)
	}
	needed := actionsInTheCode(t)
	unmet := slices.Clone(needed)
	for _, statement := range policy.Statement {
		for _, allowed := range statement.Action {
			covered := func(action string) bool {
				matched, _ := path.Match(allowed, action)
				return matched
			}
			if unmet = slices.DeleteFunc(unmet, covered); !slices.ContainsFunc(needed, covered) {
				t.Errorf("the policy allows %s, which no call needs", allowed)
			}
		}
	}
	if len(unmet) > 0 {
		t.Errorf("the policy lacks %v", unmet)
	}
}
