//go:build conformance

package conformance

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const tofuPackages = "opentofu=1.11.5 terraform-provider-aws=6.46.0 terraform-provider-azurerm=4.74.0 terraform-provider-azuread=3.8.0"

// openTofu runs tofu in its own directory.
type openTofu struct {
	t            *testing.T
	program, dir string
	env          []string
	proxy        *http.ServeMux
}

// newOpenTofu routes every request that is not for loopback to a proxy that rejects it.
func newOpenTofu(t *testing.T) openTofu {
	t.Helper()
	program, err := filepath.EvalSymlinks(externalProgram(t, "tofu", "tofu", tofuPackages))
	must(t, err)
	home := t.TempDir()
	config := writeFile(t, home, "tofurc",
		fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", filepath.Join(home, "mirror")))
	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("tofu tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	})
	proxy := serve(t, routes)
	// tofu must not inherit the user's settings or credentials.
	o := openTofu{t, program, t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TF_CLI_CONFIG_FILE=" + config,
		"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0", "HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=moto", "AWS_SECRET_ACCESS_KEY=moto"}, routes}
	o.mirror(filepath.Join(home, "mirror"))
	return o
}

// accountHosted returns an endpoint for a service whose client prefixes the host with the account id.
// That name does not resolve, so the proxy forwards its requests to target.
func (o openTofu) accountHosted(target http.Handler) (endpoint string) {
	host := strings.ToLower(rand.Text()) + ".invalid"
	o.proxy.Handle("123456789012."+host+"/", target)
	return "http://" + host
}

var requiredProvider = regexp.MustCompile(`provider\[([^/]+)/hashicorp/aws\]`)

// mirror links the providers that are installed with tofu into a mirror, because tofu looks for them under a different host name.
func (o openTofu) mirror(dir string) {
	probe := o
	probe.dir = o.t.TempDir()
	probe.write("main.tf", `provider "aws" {}`)
	listed := probe.succeed("providers")
	host := requiredProvider.FindSubmatch(listed)
	if host == nil {
		o.t.Fatalf("tofu names no default host in:\n%s", listed)
	}
	for _, name := range []string{"aws", "azurerm", "azuread"} {
		platforms, err := filepath.Glob(filepath.Join(filepath.Dir(o.program), "..", "plugins", "*", "hashicorp", name, "*", "*"))
		if must(o.t, err); len(platforms) == 0 {
			o.t.Fatalf("The %s provider is not installed with %s. %s", name, o.program, installHint(o.t, "tofu", tofuPackages))
		}
		for _, platform := range platforms {
			version := filepath.Join(dir, string(host[1]), "hashicorp", name, filepath.Base(filepath.Dir(platform)))
			must(o.t, os.MkdirAll(version, 0o700))
			must(o.t, os.Symlink(platform, filepath.Join(version, filepath.Base(platform))))
		}
	}
}

func (o openTofu) write(path, text string) {
	o.t.Helper()
	dir := filepath.Join(o.dir, filepath.Dir(path))
	must(o.t, os.MkdirAll(dir, 0o700))
	writeFile(o.t, dir, filepath.Base(path), text)
}

// run returns the standard output, even if the command fails.
func (o openTofu) run(command string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	c := exec.CommandContext(o.t.Context(), o.program, append([]string{command, "-no-color"}, args...)...)
	c.Dir, c.Env, c.Stderr = o.dir, o.env, &stderr
	started := time.Now()
	printed, err := c.Output()
	o.t.Logf("tofu %s took %s", command, time.Since(started).Round(time.Second))
	if err != nil {
		err = fmt.Errorf("tofu %s: %w\n%s", command, err, strings.TrimSpace(stderr.String()))
	}
	return printed, err
}

func (o openTofu) succeed(command string, args ...string) []byte {
	o.t.Helper()
	printed, err := o.run(command, args...)
	must(o.t, err)
	return printed
}
