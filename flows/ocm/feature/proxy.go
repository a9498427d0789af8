package feature

import (
	"cmp"
	"context"
	"errors"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Proxy is the cluster-wide proxy and its trust bundle.
var Proxy = Feature{Preflight: planProxy, Import: importProxy}

func planProxy(_ context.Context, in Input) (plan Plan) {
	id, p, created := "proxy/"+in.Spec.Name, in.Spec.Network.Proxy, in.Cluster.In.Proxy
	journalled := in.Run.Nodes[id].Live()
	// sent is what the service last received: from the proxy's node, or else from the cluster's create request.
	_, sent, ok := provision.Stored(in.Run.Nodes[id], ocm.Proxy{})
	if !ok {
		sent = *cmp.Or(in.Cluster.Proxy, &ocm.ProxySettings{})
	}
	var want ocm.ProxySettings
	if !p.IsZero() {
		want = ocm.ProxySettings{
			HTTP: p.HTTP.Bare(), HTTPPassword: proxyPassword(in, "http", p.HTTP, sent.HTTPPassword),
			HTTPS: p.HTTPS.Bare(), HTTPSPassword: proxyPassword(in, "https", p.HTTPS, sent.HTTPSPassword),
			NoProxy:     slice.Sorted(p.NoProxy),
			TrustBundle: in.Secrets.certificates("network.proxy.trustBundleFile", p.TrustBundleFile, sent.TrustBundle),
		}
		plan.Create = func(cluster *ocm.ClusterIn) { cluster.Proxy = &want }
	}
	plan.Nodes = func(g *provision.Graph, cluster base.ClusterRef) {
		// If the spec has no proxy, shiftwiz clears only the settings that this run has sent.
		if !p.IsZero() || created != nil || journalled || len(provision.Diff(sent, ocm.ProxySettings{})) > 0 {
			provision.Add(g, settingNode(id, "network.proxy", cluster), ocm.Proxy{Client: in.OCM}, func(n *provision.Needs) ocm.ProxyIn {
				out := cluster.Get(n)
				return ocm.ProxyIn{ProxySettings: want, Cluster: out.ID, Initial: *cmp.Or(out.Proxy, &ocm.ProxySettings{})}
			})
		}
		list := func(ctx context.Context, n *provision.Needs, clusterID string) ([]provision.Unmanaged, error) {
			managed := []ocm.ProxySettings{want, sent}
			if initial := cluster.Get(n).Proxy; initial != nil && !journalled {
				managed = append(managed, *initial)
			}
			return in.OCM.UnmanagedProxy(ctx, clusterID, in.Undecided(), managed...)
		}
		listUnmanaged(g, cluster, settingsGroup, id+"/", list)
	}
	return plan
}

// proxyPassword keeps a URL's password in a secret file, because the stored spec does not contain it.
func proxyPassword(in Input, scheme string, url spec.ProxyURL, sent ocm.Mark) ocm.Mark {
	password, needed := url.Password()
	if !needed {
		return ""
	}
	file, text, err := flows.ProxyFile(scheme), state.NewSecret(password), error(nil)
	if in.Secrets.keep(file); password != "" {
		in.Secrets.New[file] = text
	} else if text, err = in.Home.Secret(in.Spec.Name, file); err == nil && text.Reveal() == "" {
		err = errors.New(in.Home.Noun() + " does not contain this URL's password")
	}
	return in.Secrets.register(source{"network.proxy." + scheme, "write the password in the URL, and apply the file", sent}, text, err)
}

// importProxy writes a placeholder for a password. The service masks the trust bundle, so the spec omits it.
func importProxy(_ context.Context, _ *ocm.Client, cluster ocm.LiveCluster) func(*base.Readback) {
	masked := func(url string) spec.ProxyURL { return spec.ParseProxyURL(spec.ParseProxyURL(url).String()) }
	return func(r *base.Readback) {
		if proxy := (spec.Proxy{HTTP: masked(cluster.HTTPProxy), HTTPS: masked(cluster.HTTPSProxy)}); proxy.Forwards() {
			proxy.NoProxy = slice.Distinct(cluster.NoProxy)
			r.Include("the proxy", "network.proxy", func(s *spec.Spec) { s.Network.Proxy = proxy })
		}
		if cluster.TrustBundle {
			r.Check.Warn("OCM does not show the trust bundle, so it is omitted from the spec, and shiftwiz will not change it")
		}
	}
}
