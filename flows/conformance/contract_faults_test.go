//go:build conformance

package conformance

import (
	"net/http"
	"strings"
	"testing"
)

func TestOCMContractRejectsInvalidExchanges(t *testing.T) {
	const clusters = clustersAPI + "/clusters"
	ocm := loadContract(t)
	create := func(request string) exchange {
		return exchange{http.MethodPost, clusters, asJSON(request), http.StatusCreated, asJSON(`{}`)}
	}
	addProvider := func(request string) exchange {
		return exchange{http.MethodPost, clusters + "/1/identity_providers", asJSON(request), http.StatusCreated, asJSON(`{}`)}
	}
	get := func(target string, status int, reply string) exchange {
		return exchange{http.MethodGet, target, body{}, status, asJSON(reply)}
	}
	if _, err := ocm.check(create(`{"name": "a", "ingresses": {"items": [{"listening": "internal"}]}}`)); err != nil {
		t.Fatalf("a good request was refused: %v", err)
	}
	refusesAll(t, ocm.check, []brokenExchange{
		{"an unknown property", create(`{"title": "a"}`), `"title" is unsupported`},
		{"an unknown nested property", create(`{"aws": {"sts": {"role": "a"}}}`), `"role" is unsupported`},
		{"an unknown property in a wrapped list", create(`{"ingresses": {"items": [{"private": true}]}}`), `"private" is unsupported`},
		{"a list that is not wrapped", create(`{"ingresses": []}`), "/ingresses: value must be an object"},
		{"an unknown property of a user", addProvider(`{"htpasswd": {"users": {"items": [{"hash": "a"}]}}}`), `"hash" is unsupported`},
		{"users that are not wrapped", addProvider(`{"htpasswd": {"users": []}}`), "/htpasswd/users: value must be an object"},
		{"an unknown type of provider", addProvider(`{"type": "GitHubIdentityProvider"}`), "/type: value is not one of"},
		{"a node pool's range in a machine pool", get(clusters+"/1/machine_pools/a", 200, `{"autoscaling": {"min_replica": 1}}`),
			`"min_replica" is unsupported`},
		{"a wrong type", create(`{"nodes": {"compute": "2"}}`), "/nodes/compute: value must be an integer"},
		{"a string for an object", create(`{"region": "us-east-2"}`), "/region: value must be an object"},
		{"a value outside its enum", create(`{"api": {"listening": "Private"}}`), "/api/listening: value is not one of"},
		{"no body", create(""), "the request is not JSON"},
		{"an unknown property in a listing", get(clusters, 200, `{"items": [{"colour": "red"}]}`), `"colour" is unsupported`},
		{"an unknown property in an error", get(clusters, 404, `{"message": "no"}`), `"message" is unsupported`},
		{"a bad time", get(clusters+"/1", 200, `{"creation_timestamp": "today"}`), "/creation_timestamp"},
		{"an unknown path", get(clustersAPI+"/klusters", 200, `{}`), "the path is not declared"},
		{"an empty id", get(clusters+"//status", 200, `{}`), "the path is not declared"},
		{"an unknown method", exchange{method: http.MethodPut, target: clusters}, "the method is not declared"},
		{"an unknown status", get(clusters, 202, `{}`), "the status 202 is not declared"},
		{"a parameter that is excused elsewhere", get(clusters+"?product=hcp", 200, `{}`), "the parameter product is not declared"},
		{"an unknown property of a gate", exchange{http.MethodPost, clusters + "/1/upgrade_policies?dryRun=true", asJSON(`{}`), 400,
			asJSON(`{"details": [{"link": "a"}]}`)}, `"link" is unsupported`},
		{"a parameter of a wrong type", get(clusters+"?page=first", 200, `{}`), "the parameter page: /: value must be an integer"},
	})
}

type brokenExchange struct {
	name     string
	exchange exchange
	want     string
}

func refusesAll(t *testing.T, check func(exchange) (string, error), cases []brokenExchange) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if _, err := check(c.exchange); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func asJSON(text string) body { return body{"application/json", text} }
