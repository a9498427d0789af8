package spec

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// expensiveSpecs are the malformed specs that use the most memory, each with the expected error text. Those that reach the
// parser are just within the limits.
func expensiveSpecs() map[string]struct{ text, want string } {
	const tooMuch, many = "too much on one line", "there are more problems"
	repeat := strings.Repeat
	return map[string]struct{ text, want string }{
		"quotes":               {"[" + repeat(`""`, 500_000), tooMuch},
		"fewer quotes":         {"[" + repeat(`""`, 157_000), "not valid YAML"},
		"quotes after values":  {"a: [" + repeat("a,", 99_000) + "]\nb: [" + repeat(`""`, 88_000), "not valid YAML"},
		"anchors":              {"[" + repeat("&a ", 340_000), tooMuch},
		"comments":             {"a:\n  - b: [\n" + repeat("#\n #\n", 200_000), tooMuch},
		"values with comments": {"a: [" + repeat("a, #\n", 73_000) + repeat("a,", 26_000), "not valid YAML"},
		"pairs":                {"[" + repeat(`"":,`, 99_000), "more than 100,000"},
		"JSON that is cut":     {"{" + numbered(`"k#": "v",`, 49_900), "not valid YAML"},
		"a long tag prefix":    {"%TAG ! " + repeat("a", 4000) + "\n---\n" + repeat("- !a b\n", 50_000), "%TAG"},
		"unknown keys":         {head + numbered("key#: 1\n", 49_900), many},
		"empty providers":      {head + "identityProviders:\n" + repeat("-\n", 99_900), many},
		"a large list item": {head + "pools: [{labels: {" + numbered("k;#: v;,", 31_400) +
			"}}]\ngroups:\n a: [" + repeat("a,", 36_000) + "]", many},
		"a long key and a list": {head + "groups:\n  \"" + repeat(`\0`, 400) + `": [` + repeat("a/,", 99_900) + "]", many},
		"a long value": {head + "groups:\n  a: [&a \"" + repeat(`\0`, 500_000) + `"` +
			repeat(",*a", 7) + "]", "is not a valid user name"},
		"a long selector": {head + "ingress:\n- routeSelector: a" + repeat("()", 500_000), "is longer than 256 KiB"},
	}
}

// residentBytes reads a memory size from /proc/self/status.
func residentBytes(t *testing.T, key string) (bytes int) {
	t.Helper()
	status, err := os.ReadFile("/proc/self/status")
	if err == nil {
		_, rest, _ := strings.Cut(string(status), key+":")
		_, err = fmt.Sscan(rest, &bytes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return bytes << 10
}

// The program uses 40 MB before it reads a file. Each file is loaded in its own process, because peak memory cannot be reset.
func TestAMalformedSpecIsRefusedInUnder60MB(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector multiplies memory")
	}
	const wantVariable = "SHIFTWIZ_TEST_REFUSAL"
	if want := os.Getenv(wantVariable); want != "" {
		before := residentBytes(t, "VmRSS")
		_, err := Load("f", os.Stdin, "")
		if got, grown := fmt.Sprint(err), residentBytes(t, "VmHWM")-before; !strings.Contains(got, want) || grown > 60e6 {
			t.Errorf("got %.200s in %d bytes, want %s", got, grown, want)
		}
		return
	}
	for name, c := range expensiveSpecs() {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env, child.Stdin = append(os.Environ(), wantVariable+"="+c.want), strings.NewReader(c.text)
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, output)
		}
	}
}
