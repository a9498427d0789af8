package kube

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	kubeconfigYAML = `apiVersion: v1
kind: Config
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters:
  - name: c
    cluster:
      server: https://api.example.org:6443
      certificate-authority: ca.pem
users:
  - name: u
    user:
      tokenFile: token
`
	kubeconfigJSON = `{"apiVersion": "v1", "kind": "Config", "current-context": "c",
	"contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
	"clusters": [{"name": "c", "cluster": {"server": "https://api.example.org:6443", "certificate-authority": "ca.pem"}}],
	"users": [{"name": "u", "user": {"tokenFile": "token"}}]}
`
)

func loadSaved(t *testing.T, text string) (folder string, c Config, err error) {
	t.Helper()
	folder = t.TempDir()
	write := func(name, text string) error { return os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600) }
	if err := errors.Join(write("config", text), write("ca.pem", ""), write("token", "hunter2")); err != nil {
		t.Fatal(err)
	}
	c, err = Load(filepath.Join(folder, "config"), func([]byte) error { return nil })
	return folder, c, err
}

func TestAKubeconfigIsReadInAnyEncoding(t *testing.T) {
	for _, clean := range []string{kubeconfigYAML, kubeconfigJSON, "# ours\n---\n" + kubeconfigYAML} {
		windows := strings.ReplaceAll(clean, "\n", " \r\n")
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{clean, windows, "\ufeff" + windows, wide} {
			folder, c, err := loadSaved(t, text)
			if err != nil || c.rest.Host != "https://api.example.org:6443" || c.rest.BearerToken != "hunter2" ||
				c.rest.CAFile != filepath.Join(folder, "ca.pem") {
				t.Errorf("%.30q: got %v, %v", text, c.rest, err)
			}
		}
	}
}

func TestAnInvalidKubeconfigIsRefusedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"":                "it has no current context",
		"users: *hunter2": "it is not a kubeconfig",
		kubeconfigYAML + strings.Repeat("#", 1<<20): "is larger than 1 MiB",
	} {
		if _, _, err := loadSaved(t, text); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
