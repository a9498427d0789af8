package ocm

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// ProxySettings describes a cluster's proxy and trust bundle. The URLs contain no passwords, and NoProxy is sorted.
type ProxySettings struct {
	HTTP          string   `json:"http,omitzero"`
	HTTPPassword  Mark     `json:"http.password,omitzero"`
	HTTPS         string   `json:"https,omitzero"`
	HTTPSPassword Mark     `json:"https.password,omitzero"`
	NoProxy       []string `json:"noProxy,omitempty"`
	TrustBundle   Mark     `json:"trustBundleFile,omitzero"`
}

// Proxy updates the proxy settings of an existing cluster. The service masks the trust bundle and adds entries to the
// no-proxy list, so the comparison also uses the settings that were last sent. Those are this kind's output.
type Proxy struct{ *Client }

// ProxyIn contains the wanted proxy settings.
type ProxyIn struct {
	ProxySettings
	Cluster string `json:"cluster"`
	// Initial contains the settings that the cluster was created with.
	Initial ProxySettings `json:"initial,omitzero"`
}

func (in ProxyIn) Fixed() ProxyIn { return ProxyIn{Cluster: in.Cluster} }

type (
	proxyOp   = provision.Op[ProxySettings]
	proxySeen = provision.Observation[ProxySettings]
)

func (Proxy) Name() string { return "ocm.proxy" }

func (Proxy) Traits() provision.Traits {
	return provision.Traits{Rewrites: []string{"http", "https", "noProxy"}}
}

func (k Proxy) Observe(ctx context.Context, op proxyOp, in ProxyIn) (proxySeen, error) {
	sent := *cmp.Or(op.Known, &in.Initial)
	have, want, err := k.live(ctx, sent, in, false)
	if fields := provision.Diff(have, want); len(fields) > 0 {
		return proxySeen{Status: provision.Drifted, Out: sent, Fields: fields, Detail: "has different settings"}, err
	}
	return proxySeen{Status: provision.Ready, Out: in.ProxySettings}, err
}

// live returns the settings to compare. have contains the cluster's values for the settings that the run sets or once set, and the wanted
// values for the rest. The service replaces the whole no-proxy list, so a list that will be sent includes others' entries.
func (k Proxy) live(ctx context.Context, sent ProxySettings, in ProxyIn, sendsNoProxy bool) (have, want ProxySettings, err error) {
	cluster, err := get(ctx, k.cluster(in.Cluster).Get())
	have, want = in.ProxySettings, in.ProxySettings
	if in.HTTP != "" || sent.HTTP != "" {
		have.HTTP, have.HTTPPassword = withoutPassword(cluster.Proxy().HTTPProxy(), in.HTTP), sent.HTTPPassword
	}
	if in.HTTPS != "" || sent.HTTPS != "" {
		have.HTTPS, have.HTTPSPassword = withoutPassword(cluster.Proxy().HTTPSProxy(), in.HTTPS), sent.HTTPSPassword
	}
	entries := noProxyOf(cluster)
	missing := func(entry string) bool { return !slices.Contains(entries, entry) }
	obsolete := func(entry string) bool { return slices.Contains(entries, entry) && !slices.Contains(in.NoProxy, entry) }
	if slices.ContainsFunc(in.NoProxy, missing) || slices.ContainsFunc(sent.NoProxy, obsolete) || sendsNoProxy {
		have.NoProxy = slice.Sorted(entries)
		if in.HTTP+in.HTTPS != "" {
			want.NoProxy = slice.Sorted(append(additionalNoProxy(cluster, slices.Concat(in.NoProxy, sent.NoProxy)), in.NoProxy...))
		}
	}
	if in.TrustBundle != "" || sent.TrustBundle != "" {
		if have.TrustBundle = cmp.Or(sent.TrustBundle, unknownMark); cluster.AdditionalTrustBundle() == "" {
			have.TrustBundle = ""
		}
	}
	return have, want, err
}

func noProxyOf(cluster *cmv1.Cluster) []string {
	return splitCommas(cluster.Proxy().NoProxy())
}

// serviceEntry matches the entries that the service adds to every no-proxy list, apart from the cluster's CIDR ranges.
var serviceEntry = regexp.MustCompile(`^(\.cluster\.local|\.svc|localhost|127\.0\.0\.1|169\.254\.169\.254|api-int\..*)$`)

// additionalNoProxy lists the no-proxy entries that are not in known and that the service did not add.
func additionalNoProxy(cluster *cmv1.Cluster, known []string) []string {
	n := cluster.Network()
	known = slices.Concat(known, []string{n.MachineCIDR(), n.ServiceCIDR(), n.PodCIDR()})
	expected := func(entry string) bool { return slices.Contains(known, entry) || serviceEntry.MatchString(entry) }
	return slices.DeleteFunc(noProxyOf(cluster), expected)
}

// afterAttempt returns the settings to record as sent after a request that may or may not have taken effect. It includes
// every setting of both, so that a setting that is removed from the spec after an interruption is still cleared.
func (s ProxySettings) afterAttempt(sent ProxySettings) ProxySettings {
	return ProxySettings{
		HTTP: cmp.Or(s.HTTP, sent.HTTP), HTTPPassword: s.HTTPPassword.afterAttempt(sent.HTTPPassword),
		HTTPS: cmp.Or(s.HTTPS, sent.HTTPS), HTTPSPassword: s.HTTPSPassword.afterAttempt(sent.HTTPSPassword),
		NoProxy:     sortedSet(s.NoProxy, sent.NoProxy),
		TrustBundle: s.TrustBundle.afterAttempt(sent.TrustBundle),
	}
}

func (s ProxySettings) unconfirmed() ProxySettings {
	s.HTTPPassword, s.HTTPSPassword = s.HTTPPassword.unconfirmed(), s.HTTPSPassword.unconfirmed()
	s.TrustBundle = s.TrustBundle.unconfirmed()
	return s
}

// UnmanagedProxy lists a cluster's proxy and trust bundle, unless they are in set, the settings that the run has applied.
// The first of those must be the spec's. With eachEntry, it also lists each additional no-proxy entry.
func (c *Client) UnmanagedProxy(ctx context.Context, cluster string, eachEntry bool, set ...ProxySettings) ([]provision.Unmanaged, error) {
	live, err := get(ctx, c.cluster(cluster).Get())
	if err != nil {
		return nil, err
	}
	have, ours := *liveProxy(live), ProxySettings{}
	for _, s := range set {
		ours = ours.afterAttempt(s)
	}
	var all []provision.Unmanaged
	var foreign ProxySettings
	var urls []string
	if have.HTTP != "" && ours.HTTP == "" {
		foreign.HTTP, urls = have.HTTP, append(urls, "http "+have.HTTP)
	}
	if have.HTTPS != "" && ours.HTTPS == "" {
		foreign.HTTPS, urls = have.HTTPS, append(urls, "https "+have.HTTPS)
	}
	if ours.HTTP+ours.HTTPS == "" {
		// The service rejects a no-proxy list without a proxy.
		foreign.NoProxy = have.NoProxy
	}
	clearing := func(settings ProxySettings) func(context.Context) error {
		return func(ctx context.Context) error { return Proxy{c}.change(ctx, cluster, settings, ProxySettings{}, nil) }
	}
	if len(urls) > 0 {
		all = append(all, provision.Unmanaged{Resource: "urls", Detail: "proxy: " + strings.Join(urls, ", "), Delete: clearing(foreign)})
	}
	if eachEntry && ours.HTTP+ours.HTTPS != "" {
		for _, entry := range additionalNoProxy(live, ours.NoProxy) {
			all = append(all, provision.Unmanaged{Resource: "no-proxy/" + entry, Detail: "entry of the no-proxy list",
				Delete: func(ctx context.Context) error { return Proxy{c}.removeNoProxy(ctx, cluster, entry, set[0].NoProxy) }})
		}
	}
	if have.TrustBundle != "" && ours.TrustBundle == "" {
		all = append(all, provision.Unmanaged{Resource: "trust-bundle", Detail: "additional trust bundle",
			Delete: clearing(ProxySettings{TrustBundle: unknownMark})})
	}
	return all, nil
}

func (k Proxy) removeNoProxy(ctx context.Context, cluster, entry string, wanted []string) error {
	live, err := get(ctx, k.cluster(cluster).Get())
	if err != nil {
		return err
	}
	rest := append(additionalNoProxy(live, append(slices.Clone(wanted), entry)), wanted...)
	return k.change(ctx, cluster, ProxySettings{NoProxy: noProxyOf(live)}, ProxySettings{NoProxy: rest}, nil)
}

// liveProxy reads a cluster's proxy settings, with unknown marks. Observe needs them if the reply to the create was lost
// and the spec has changed since.
func liveProxy(cluster *cmv1.Cluster) *ProxySettings {
	markIfSet := func(value string) Mark {
		if value == "" {
			return ""
		}
		return unknownMark
	}
	http, https := withoutPassword(cluster.Proxy().HTTPProxy(), ""), withoutPassword(cluster.Proxy().HTTPSProxy(), "")
	return &ProxySettings{HTTP: http, HTTPPassword: markIfSet(http), HTTPS: https, HTTPSPassword: markIfSet(https),
		NoProxy: noProxyOf(cluster), TrustBundle: markIfSet(cluster.AdditionalTrustBundle())}
}

// withoutPassword removes the password from the live URL. If the result is equivalent to the wanted URL, it returns the wanted URL.
func withoutPassword(live, wanted string) string {
	bare := func(text string) string {
		u, err := url.Parse(text)
		if err != nil || u.Opaque != "" {
			return "[unreadable]"
		}
		if u.User != nil {
			u.User = url.User(u.User.Username())
		}
		return strings.TrimSuffix(u.String(), "/")
	}
	if strings.EqualFold(bare(live), bare(wanted)) {
		return wanted
	}
	return bare(live)
}

// Update sends only the settings that differ. An empty value clears a setting.
func (k Proxy) Update(ctx context.Context, op proxyOp, in ProxyIn) error {
	have, want, err := k.live(ctx, *op.Known, in, op.MustSend("noProxy"))
	if err != nil {
		return err
	}
	if op.MustSend("http") {
		have.HTTP = string(unknownMark)
	}
	if op.MustSend("https") {
		have.HTTPS = string(unknownMark)
	}
	if op.MustSend("noProxy") {
		have.NoProxy = []string{string(unknownMark)}
	}
	err = k.change(ctx, in.Cluster, have, want, func() error { return op.Remember(op.Known.afterAttempt(in.ProxySettings)) })
	if err != nil {
		return err
	}
	return op.Remember(in.ProxySettings)
}

// change sends the settings in which want differs from have. It calls beforeSend, if that is not nil, once the request is ready.
func (k Proxy) change(ctx context.Context, cluster string, have, want ProxySettings, beforeSend func() error) error {
	change := cmv1.NewCluster()
	err := setProxy(k.vault, change, have, want)
	if err == nil && beforeSend != nil {
		err = beforeSend()
	}
	if err != nil {
		return err
	}
	return write(ctx, k.cluster(cluster).Update(), change)
}

func setProxy(v *vault, cluster *cmv1.ClusterBuilder, have, want ProxySettings) error {
	var errs []error
	text := func(value string, err error) string {
		errs = append(errs, err)
		return value
	}
	proxy := cmv1.NewProxy()
	if have.HTTP != want.HTTP || have.HTTPPassword != want.HTTPPassword {
		proxy.HTTPProxy(text(withPassword(v, want.HTTP, want.HTTPPassword)))
	}
	if have.HTTPS != want.HTTPS || have.HTTPSPassword != want.HTTPSPassword {
		proxy.HTTPSProxy(text(withPassword(v, want.HTTPS, want.HTTPSPassword)))
	}
	if !slices.Equal(have.NoProxy, want.NoProxy) {
		proxy.NoProxy(strings.Join(want.NoProxy, ","))
	}
	if !proxy.Empty() {
		cluster.Proxy(proxy)
	}
	if have.TrustBundle != want.TrustBundle {
		cluster.AdditionalTrustBundle(text(v.reveal(want.TrustBundle)))
	}
	return errors.Join(errs...)
}

func withPassword(v *vault, address string, mark Mark) (string, error) {
	password, err := v.reveal(mark)
	if err != nil || password == "" {
		return address, err
	}
	u, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	u.User = url.UserPassword(u.User.Username(), password)
	return u.String(), nil
}
