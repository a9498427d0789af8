//go:build conformance

package conformance

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const dataVariable = "SHIFTWIZ_CONFORMANCE_DATA"

// inRepo resolves a path as `make` would, from the top of the repository.
func inRepo(t *testing.T, path string) string {
	t.Helper()
	if filepath.IsAbs(path) {
		return path
	}
	absolute, err := filepath.Abs(filepath.Join("..", "..", path))
	must(t, err)
	return absolute
}

// missingJudge fails in CI, where a skip would pass for a verdict.
func missingJudge(t *testing.T, message string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(message)
	}
	t.Skip(message)
}

// judgeData reads one of the files that others wrote.
func judgeData(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(inRepo(t, cmp.Or(os.Getenv(dataVariable), "../shared/data")), name))
	if os.IsNotExist(err) {
		missingJudge(t, err.Error()+"; set "+dataVariable+" to a folder laid out as docs/conformance.md describes")
	}
	must(t, err)
	return text
}

// judgeProgram finds a program that .ci/run installs in a folder of .tools, from the package.
func judgeProgram(t *testing.T, program, folder, condaPackage string) string {
	t.Helper()
	for _, name := range []string{program, inRepo(t, filepath.Join(".tools", folder, "bin", program))} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missingJudge(t, program+" is neither on PATH nor in .tools; get it with: micromamba create -y -p ./.tools/"+folder+" -c conda-forge "+condaPackage)
	return ""
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decoded[T any](t *testing.T, text []byte) T {
	t.Helper()
	var value T
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func encoded[T any](t *testing.T, value T) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return text
}

func writeFile(t *testing.T, dir, name, text string) (path string) {
	t.Helper()
	path = filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
