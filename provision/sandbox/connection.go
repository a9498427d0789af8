package sandbox

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/ocm"
)

// No resolver answers for .invalid, so a client that bypasses the Transport cannot reach any host.
const (
	awsHost    = "aws.sandbox.invalid"
	ocmHost    = "ocm.sandbox.invalid"
	ssoHost    = "sso.sandbox.invalid"
	pricesHost = "prices.sandbox.invalid"
)

// The sandbox's URLs, which only a Connection's Transport can reach. They have no port, so they stay valid from one process
// to the next. AWSEndpoint serves every AWS service and region; S3 must use path-style addressing.
const (
	AWSEndpoint    = "http://" + awsHost
	OCMURL         = "http://" + ocmHost
	OCMTokenURL    = "http://" + ssoHost + ocm.TokenPath
	AzurePricesURL = "http://" + pricesHost
)

// Connection connects clients to a sandbox.
type Connection struct {
	sandbox    *Sandbox
	transport  *http.Transport
	tlsAddress string
	dial       func(ctx context.Context, network, address string) (net.Conn, error)
	// own is nil when another process hosts the sandbox.
	own *host
}

// Connect connects to the sandbox that is being served for options.Dir, and uses that server's speed and latency. If none is
// being served, the Connection hosts one until Close.
func Connect(options Options) (*Connection, error) {
	s, err := Open(options)
	if err != nil {
		return nil, err
	}
	c := &Connection{sandbox: s, dial: new(net.Dialer).DialContext}
	address, err := servedAddress(options.Dir)
	if errors.Is(err, ErrNotServed) {
		if c.own, err = s.listen(context.Background()); err == nil {
			address, c.tlsAddress = c.own.address, c.own.tlsAddress
		}
	} else {
		c.tlsAddress = servedTLSAddress(options.Dir, address)
	}
	if err != nil {
		return nil, err
	}
	c.setTransport(address)
	return c, nil
}

func (c *Connection) setTransport(address string) {
	c.transport = &http.Transport{
		MaxIdleConnsPerHost: 128,
		IdleConnTimeout:     30 * time.Second,
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: c.sandbox.trust.public.Pool()},
		DialContext: func(ctx context.Context, _, target string) (net.Conn, error) {
			switch target {
			case awsHost + ":80", ocmHost + ":80", ssoHost + ":80", ocmGovHost + ":80", ssoGovHost + ":80", pricesHost + ":80":
				return c.dial(ctx, "tcp4", address)
			}
			if host, secure := strings.CutSuffix(target, ":443"); secure && azure.Serves(host) {
				if err := c.sandbox.resolveVault(host); err != nil {
					return nil, err
				}
				return c.dialTLS(ctx)
			}
			if host, secure := strings.CutSuffix(target, ":443"); secure && azure.ServesBlobs(host) {
				return c.dialAccount(ctx, host)
			}
			return nil, fmt.Errorf("refusing to connect to %s: it is not part of the sandbox", target)
		},
	}
}

// Transport carries requests for the sandbox's URLs, and refuses all others.
// It uses no proxy.
func (c *Connection) Transport() http.RoundTripper { return plainBodies{c.transport} }

// plainBodies hides a request body's WriteTo method. The AWS SDK closes the body as soon as a reply begins, after which
// WriteTo fails. On loopback that can happen before net/http's last read of the body, and net/http then drops the
// connection.
type plainBodies struct{ next http.RoundTripper }

func (p plainBodies) RoundTrip(request *http.Request) (*http.Response, error) {
	if _, writes := request.Body.(io.WriterTo); writes && request.Body != http.NoBody {
		request = request.Clone(request.Context())
		request.Body = struct{ io.ReadCloser }{request.Body}
	}
	return p.next.RoundTrip(request)
}

func (c *Connection) dialTLS(ctx context.Context) (net.Conn, error) {
	if c.tlsAddress == "" {
		return nil, errors.New("the running sandbox server does not simulate Azure or Kubernetes; " +
			"stop it, and start it again with: shiftwiz sandbox serve")
	}
	return c.dial(ctx, "tcp4", c.tlsAddress)
}

// dialAccount connects to a storage account. Only one that exists has a DNS record.
func (c *Connection) dialAccount(ctx context.Context, host string) (net.Conn, error) {
	if err := c.sandbox.peek(func(w *world) error { return w.Azure.ResolveBlobs(host) }); err != nil {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: err}
	}
	return c.dialTLS(ctx)
}

// Dial is for Kubernetes clients, which do their own TLS. It connects only to literal loopback addresses and to the API of a
// simulated cluster that would be reachable if it were real. It never uses a resolver. A name without a DNS record returns a
// *net.DNSError, and a private API times out immediately.
func (c *Connection) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	ip, notLiteral := netip.ParseAddr(host)
	switch {
	case err != nil || !strings.HasPrefix(network, "tcp") || notLiteral == nil && !ip.IsLoopback():
		return nil, fmt.Errorf("refusing to connect to %s: it is not part of the sandbox", address)
	case notLiteral == nil:
		return c.dial(ctx, network, address)
	}
	if err := c.sandbox.peek(func(w *world) error { return w.Kube.Reach(strings.ToLower(host), port) }); err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	return c.dialTLS(ctx)
}

// Roots returns the PEM certificates that replace the system's trust store.
func (c *Connection) Roots() []byte { return c.sandbox.trust.public.PEM() }

// Close stops the sandbox if this Connection hosts it.
func (c *Connection) Close() error {
	c.transport.CloseIdleConnections()
	if c.own == nil {
		return nil
	}
	return c.own.close()
}
