//go:build conformance

package conformance

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	clustersAPI = "/api/clusters_mgmt/v1"
	accountsAPI = "/api/accounts_mgmt/v1"

	clusterRefusal = "the fake OCM creates no clusters"
)

type oidcConfig struct {
	Kind          string `json:"kind"`
	ID            string `json:"id"`
	Reusable      bool   `json:"reusable"`
	Issuer        string `json:"issuer_url"`
	InstallerRole string `json:"installer_role_arn,omitempty"`
	Managed       bool   `json:"managed"`
	Secret        string `json:"secret_arn,omitempty"`
}

// fakeOCM is the OCM service for the runs on moto. The sandbox behind it would look for an issuer in its own
// AWS simulator, so fakeOCM stores the OIDC configs itself, and replies like the simulator that the rosa CLI's
// results were recorded with. It also serves the real policy templates.
type fakeOCM struct {
	*http.ServeMux

	mu        sync.Mutex
	templates map[string]string
	configs   map[string]oidcConfig
	// cluster is the body of the last request to create a cluster.
	cluster []byte
}

func newFakeOCM(t *testing.T) *fakeOCM {
	box := instantSandbox(t)
	f := &fakeOCM{ServeMux: http.NewServeMux(), templates: realTemplates(t), configs: map[string]oidcConfig{}}
	f.Handle("/", box)
	f.HandleFunc("GET "+clustersAPI+"/aws_inquiries/sts_policies", func(w http.ResponseWriter, r *http.Request) { f.policies(w, r, box) })
	f.HandleFunc("POST "+clustersAPI+"/aws_inquiries/oidc_thumbprint", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, map[string]string{"thumbprint": strings.Repeat("a", 40)})
	})
	f.HandleFunc("POST "+clustersAPI+"/clusters", f.refuseCluster)
	f.HandleFunc("GET "+clustersAPI+"/oidc_configs", func(w http.ResponseWriter, _ *http.Request) { replyList(w, f.oidcConfigs()) })
	f.HandleFunc("POST "+clustersAPI+"/oidc_configs", f.addConfig)
	f.HandleFunc("GET "+clustersAPI+"/oidc_configs/{id}", f.oneConfig)
	f.HandleFunc("DELETE "+clustersAPI+"/oidc_configs/{id}", f.oneConfig)
	return f
}

func (f *fakeOCM) policies(w http.ResponseWriter, r *http.Request, box http.Handler) {
	answer := httptest.NewRecorder()
	box.ServeHTTP(answer, r)
	var page struct{ Items []map[string]string }
	if err := json.Unmarshal(answer.Body.Bytes(), &page); err != nil || answer.Code != http.StatusOK {
		refuse(w, http.StatusBadRequest, "the sandbox answered "+answer.Body.String())
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, policy := range page.Items {
		// The sandbox's other templates are removed, so that they cannot reach moto.
		if delete(policy, "details"); f.templates[policy["id"]] != "" {
			policy["details"] = f.templates[policy["id"]]
		}
	}
	replyList(w, page.Items)
}

func (f *fakeOCM) setTemplates(templates map[string]string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.templates = templates
}

func (f *fakeOCM) refuseCluster(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cluster, _ = io.ReadAll(r.Body) // A truncated body is not JSON, which sentKey reports.
	refuse(w, http.StatusBadRequest, clusterRefusal)
}

func (f *fakeOCM) requestedCluster() []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.cluster
}

// with returns the contents of the moto account together with the OIDC configs.
func (f *fakeOCM) with(aws moto) account {
	a := aws.account()
	a.Configs = f.oidcConfigs()
	return a
}

func (f *fakeOCM) oidcConfigs() []oidcConfig {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.AppendSeq([]oidcConfig{}, maps.Values(f.configs))
}

func (f *fakeOCM) addConfig(w http.ResponseWriter, r *http.Request) {
	var config oidcConfig
	if err := json.NewDecoder(r.Body).Decode(&config); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	config.Kind, config.ID, config.Reusable = "OidcConfig", strings.ToLower(rand.Text()), true
	if config.Managed {
		config.Issuer = "https://oidc.example.test/" + config.ID
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.configs[config.ID] = config
	reply(w, http.StatusCreated, config)
}

func (f *fakeOCM) oneConfig(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch config, found := f.configs[r.PathValue("id")]; {
	case !found:
		refuse(w, http.StatusNotFound, "no such OIDC config")
	case r.Method == http.MethodDelete:
		delete(f.configs, config.ID)
		w.WriteHeader(http.StatusNoContent)
	default:
		reply(w, http.StatusOK, config)
	}
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // An error means that the client has disconnected.
}

func replyList[T any](w http.ResponseWriter, items []T) {
	reply(w, http.StatusOK, struct {
		Total int `json:"total"`
		Items []T `json:"items"`
	}{len(items), items})
}

func refuse(w http.ResponseWriter, status int, reason string) {
	reply(w, status, map[string]string{"kind": "Error", "code": fmt.Sprint("CLUSTERS-MGMT-", status), "reason": reason})
}
