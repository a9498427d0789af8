//go:build conformance

package conformance

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const dataVariable, defaultDataDir = "SHIFTWIZ_CONFORMANCE_DATA", "../shared/data"

// dataModule is a Go module that contains third-party data. pinnedIn is the directory whose go.mod and go.sum pin it.
type dataModule struct{ path, pinnedIn string }

var (
	// The OpenAPI files come from the same release as the client that the product uses.
	ocmSDK        = dataModule{"github.com/openshift-online/ocm-sdk-go", "."}
	clusterAPI    = dataModule{"sigs.k8s.io/cluster-api", "flows/conformance/testdata"}
	clusterAPIAWS = dataModule{"sigs.k8s.io/cluster-api-provider-aws/v2", "flows/conformance/testdata"}
)

// read returns a file of the module from Go's module cache. It downloads nothing, because tests reach loopback only.
func (m dataModule) read(t *testing.T, name string) []byte {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", m.path)
	list.Dir, list.Env, list.Stderr = inRepo(t, m.pinnedIn), append(os.Environ(), "GOPROXY=off", "GOWORK=off"), t.Output()
	output, err := list.Output()
	dir := strings.TrimSpace(string(output))
	if err != nil || dir == "" {
		t.Fatalf("The Go module %s, which contains %s, is not downloaded. Run: go mod download -C %s", m.path, name, list.Dir)
	}
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return text
}

// dataSources says where to get the data that no pinned Go module contains, by the start of its path in the data directory.
var dataSources = map[string]string{
	"crds/operator.openshift.io_ingresscontrollers.yaml": "a copy of operator/v1/zz_generated.crd-manifests/" +
		"0000_50_ingress_00_ingresscontrollers-Default.crd.yaml from github.com/openshift/api at commit 2a3d73913b5a",
	"openapi/aro/":  "part of openapi/aro/, which is a copy of swagger/ in github.com/Azure/ARO-RP at commit 668755cf59fa",
	"sts-policies/": "a copy of the file in resources/sts/4.19/ of github.com/openshift/managed-cluster-config at commit a0bed768c133",
	"aro-recorded.json": "17 exchanges with Azure, converted to JSON from python/az/aro/azext_aro/tests/latest/integration/recordings/ " +
		"in github.com/Azure/ARO-RP at commit 668755cf59fa",
	"rhcs-schema-from-docs.json": "a provider schema in the format of `tofu providers schema -json`, derived from docs/ " +
		"in github.com/terraform-redhat/terraform-provider-rhcs at commit 60b118a4ea4d",
	"rosa-cli-results/": "a record of the resources that rosa 1.2.64 creates on moto 5.1.22 " +
		"with `create account-roles`, `create oidc-config` and `create operator-roles` for the prefix demo",
}

// externalData reads a third-party file from the data directory.
func externalData(t *testing.T, name string) []byte {
	t.Helper()
	path := filepath.Join(inRepo(t, cmp.Or(os.Getenv(dataVariable), defaultDataDir)), name)
	text, err := os.ReadFile(path)
	for prefix, source := range dataSources {
		if errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(name, prefix) {
			t.Fatalf("%s is missing. It is %s.\nSave it there, or set %s to a directory that contains %s. See docs/contributing.md.",
				path, source, dataVariable, name)
		}
	}
	must(t, err)
	return text
}

// externalProgram finds a program on PATH, or in the directory under .tools where .ci/run installs it.
func externalProgram(t *testing.T, program, dir, condaPackages string) string {
	t.Helper()
	for _, name := range []string{program, inRepo(t, filepath.Join(".tools", dir, "bin", program))} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not on PATH or in .tools/%s. %s", program, dir, installHint(t, dir, condaPackages))
	return ""
}

func installHint(t *testing.T, dir, condaPackages string) string {
	return fmt.Sprintf("To install it, run: micromamba create -y -p %s -c conda-forge %s", inRepo(t, ".tools/"+dir), condaPackages)
}

// awaitListening reads a server's log, and returns what the pattern captures from the line that says where the server listens.
func awaitListening(t *testing.T, server string, log io.Reader, pattern *regexp.Regexp) (where string) {
	t.Helper()
	listening, ended := make(chan string, 1), make(chan string, 1)
	go func() {
		var output strings.Builder
		// A server that logs every request would block on a full pipe.
		for lines := bufio.NewScanner(log); lines.Scan(); {
			output.WriteString(lines.Text() + "\n")
			if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
				listening <- match[1]
			}
		}
		ended <- output.String()
	}()
	select {
	case where = <-listening:
	case output := <-ended:
		t.Fatalf("%s ended before it listened:\n%s", server, output)
	case <-time.After(operationLimit):
		t.Fatalf("%s did not listen within %s", server, operationLimit)
	}
	return where
}
