//go:build conformance

package conformance

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
)

func TestIngressControllersOnARealAPIServer(t *testing.T) {
	t.Parallel()
	server := startAPIServer(t)
	for _, s := range []struct {
		name  string
		onAWS bool
		play  func(*testing.T, apiCluster)
	}{
		{"a profile's lifecycle on Azure", false, playProfileLifecycle},
		{"a profile's lifecycle on AWS", true, playProfileLifecycle},
		{"every form of selector", false, playSelectors},
		{"the default controller", false, playDefaultController},
		{"an existing controller on Azure", false, playExistingController},
		{"an existing controller on AWS", true, playExistingController},
		{"another cluster's kubeconfig", false, playAnotherCluster},
		{"an untrusted certificate", false, playUntrustedCertificate},
		{"a changed domain", false, playChangedDomain},
		{"a domain that someone has edited", false, playEditedDomain},
		{"what the server refuses", false, playServerRefusals},
	} {
		t.Run(s.name, func(t *testing.T) { s.play(t, newAPICluster(t, server, s.onAWS)) })
	}
}

func playProfileLifecycle(t *testing.T, c apiCluster) {
	public := named("shop") + "visibility: Public"
	status := c.apply(c.with(public,
		named("inner")+"visibility: Private, replicas: 3, certificateSecret: inner-tls, "+
			"routeSelector: type=inner, namespaceSelector: team=a"))
	c.has("shop", c.ours("shop", "External"))
	created := c.has("inner", c.ours("inner", "Internal")+
		"replicas: 3, defaultCertificate: {name: inner-tls}, "+
		"routeSelector: {matchLabels: {type: inner}}, namespaceSelector: {matchLabels: {team: a}}")
	c.answers(status, "shop", "External")
	c.answers(status, "inner", "Internal")
	labels := tags{"shiftwiz-name": c.name, "shiftwiz-run": c.journal(c.name).RunID}
	same(t, "the labels", created.Metadata.Labels, labels)

	const theirs = "tuningOptions: {threadCount: 8}, "
	must(t, c.server.applyAs(t, "someone", "inner", "labels: {team: edge}", theirs))
	status = c.apply(c.with(public,
		named("inner")+"visibility: Public, replicas: 4, certificateSecret: other-tls, routeSelector: tier, namespaceSelector: stage=b"))
	c.has("inner", c.ours("inner", "External")+theirs+"replicas: 4, defaultCertificate: {name: other-tls}, "+
		"routeSelector: {matchExpressions: [{key: tier, operator: Exists}]}, namespaceSelector: {matchLabels: {stage: b}}")
	c.answers(status, "inner", "External")

	status = c.apply(c.with(public, named("inner")+"visibility: Private"))
	cleared := c.has("inner", c.ours("inner", "Internal")+theirs)
	c.answers(status, "inner", "Internal")
	labels["team"] = "edge"
	same(t, "the labels", cleared.Metadata.Labels, labels)
	same(t, "the uid", cleared.Metadata.UID, created.Metadata.UID)

	c.apply(c.with(public))
	same(t, "the controllers", slices.Sorted(maps.Keys(c.live())), []string{"default", "shop"})
}

func playSelectors(_ *testing.T, c apiCluster) {
	forms := map[string]struct{ typed, stored string }{
		"equals":   {"a=b", "matchLabels: {a: b}"},
		"doubled":  {"a==b", "matchLabels: {a: b}"},
		"blank":    {"a=", `matchLabels: {a: ""}`},
		"unequal":  {"a!=b", "matchExpressions: [{key: a, operator: NotIn, values: [b]}]"},
		"one-of":   {"a in (c, b)", "matchExpressions: [{key: a, operator: In, values: [b, c]}]"},
		"none-of":  {"a notin (b, c)", "matchExpressions: [{key: a, operator: NotIn, values: [b, c]}]"},
		"present":  {"a", "matchExpressions: [{key: a, operator: Exists}]"},
		"missing":  {"!a", "matchExpressions: [{key: a, operator: DoesNotExist}]"},
		"prefixed": {"example.org/a=b", "matchLabels: {example.org/a: b}"},
		"composite": {"a=b,c=d,!e,f in (g)",
			"matchLabels: {a: b, c: d}, matchExpressions: [{key: e, operator: DoesNotExist}, {key: f, operator: In, values: [g]}]"},
	}
	var profiles []string
	for name, form := range forms {
		profiles = append(profiles, named(name)+`visibility: Public, routeSelector: "`+form.typed+`", namespaceSelector: "`+form.typed+`"`)
	}
	c.apply(c.with(profiles...))
	for name, form := range forms {
		c.has(name, c.ours(name, "External")+"routeSelector: {"+form.stored+"}, namespaceSelector: {"+form.stored+"}")
	}
}

func playDefaultController(t *testing.T, c apiCluster) {
	const installers = "httpEmptyRequestsPolicy: Ignore, "
	c.apply(c.with("name: default, routeSelector: type=public"))
	c.has("default", installers+"replicas: 2, routeSelector: {matchLabels: {type: public}}")

	c.apply(c.with("name: default, replicas: 3, namespaceSelector: team=a"))
	c.has("default", installers+"replicas: 3, namespaceSelector: {matchLabels: {team: a}}")

	c.apply(c.with())
	left := c.has("default", installers).Metadata
	same(t, "the labels and annotations", []tags{left.Labels, left.Annotations}, nil)
}

func playExistingController(t *testing.T, c apiCluster) {
	published := func(scope string) string {
		return "domain: theirs.example.org, replicas: 5, endpointPublishingStrategy: " +
			"{type: LoadBalancerService, loadBalancer: {scope: " + scope + ", dnsManagementPolicy: Managed}}, "
	}
	must(t, c.server.applyAs(t, "someone", "theirs", "labels: {team: edge}", published("External")+"routeSelector: {matchLabels: {a: b}}"))
	before := c.live()["theirs"].Metadata
	c.answers(c.apply(c.with(named("theirs")+"visibility: Public")), "theirs", "External")
	c.has("theirs", published("External")+"routeSelector: {matchLabels: {a: b}}")

	changed := published("Internal") + "routeSelector: {matchLabels: {c: d}}"
	c.answers(c.apply(c.with(named("theirs")+"visibility: Private, routeSelector: c=d")), "theirs", "Internal")
	c.has("theirs", changed)

	c.apply(c.with())
	c.apply(c.with(named("theirs") + "visibility: Private, routeSelector: c=d"))
	c.destroy(c.name)
	after := c.has("theirs", changed).Metadata
	same(t, "the labels", after.Labels, before.Labels)
	same(t, "the uid and the time of deletion", []string{after.UID, after.DeletionTimestamp}, []string{before.UID, ""})
}

func playAnotherCluster(t *testing.T, c apiCluster) {
	c.server.serveApps(t, "apps.another.example.org")
	before := c.live()
	c.rejects(c.with("name: default, replicas: 3", named("inner")+"visibility: Private"),
		"would be applied to "+c.server.url+", which is not the cluster")
	same(t, "the controllers", c.live(), before)
}

func playUntrustedCertificate(t *testing.T, c apiCluster) {
	trusting, before := c.runner.Kubeconfig, c.live()
	c.runner.Kubeconfig = c.server.kubeconfig(t, "")
	next := c.run(c.plan(c.with(named("inner")+"visibility: Private")), state.PhaseWaiting).Next
	if !strings.Contains(next.Reason, "certificate of the cluster's API cannot be verified") ||
		!strings.HasSuffix(next.Command, "--kubeconfig FILE") {
		t.Errorf("the run waits with %+v, want the question for --kubeconfig", next)
	}
	same(t, "the controllers", c.live(), before)

	c.runner.Kubeconfig = trusting
	resumed, err := c.runner.PreviewResume(t.Context(), c.name)
	must(t, err)
	c.answers(c.run(resumed, state.PhaseReady), "inner", "Internal")
}

func playChangedDomain(_ *testing.T, c apiCluster) {
	c.apply(c.with(named("inner") + "visibility: Private"))
	c.rejects(c.with("name: inner, domain: moved.example.org, visibility: Private"), "domain: cannot change")
	c.has("inner", c.ours("inner", "Internal"))
}

// The CRD documents that a domain cannot be updated, but does not enforce it. The server stores the
// change, and status.domain still shows the domain in use.
func playEditedDomain(t *testing.T, c apiCluster) {
	must(t, c.server.applyAs(t, "someone", "theirs", "", "domain: theirs.example.org"))
	c.apply(c.with(named("theirs") + "visibility: Public"))
	must(t, c.server.applyAs(t, "someone", "theirs", "", "domain: moved.example.org"))
	c.rejects(c.with("name: theirs, domain: moved.example.org, visibility: Public"), `exists with the domain "theirs.example.org"`)
	c.rejects(c.with("name: duplicate, domain: theirs.example.org, visibility: Public"), "because the profile theirs uses it")
}

func playServerRefusals(t *testing.T, c apiCluster) {
	must(t, c.server.applyAs(t, "someone", "good", "", c.ours("good", "Internal")))
	for _, bad := range []struct{ spec, want string }{
		{c.ours("bad", "Private"), "Unsupported value"},
		{c.ours("Bad_Name", "Internal"), "domain must consist of lower case"},
		{"visibility: Private", "field not declared in schema"},
		{"replicas: two", "expected numeric"},
		{"routeSelector: a=b", "expected map"},
		{"endpointPublishingStrategy: {loadBalancer: {scope: Internal}}", "type: Required value"},
	} {
		if err := c.server.applyAs(t, "someone", "bad", "", bad.spec); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%s: got %v, want %q", bad.spec, err, bad.want)
		}
	}
}
