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

// No resolver answers for .invalid, so a client that misses the Transport
// reaches nothing.
const (
	awsHost = "aws.sandbox.invalid"
	ocmHost = "ocm.sandbox.invalid"
	ssoHost = "sso.sandbox.invalid"
)

// The sandbox's URLs, which only a Connection's Transport can reach. They name
// no port, so they stay true from one process to the next. AWSEndpoint serves
// every AWS service and region; S3 must use path-style addressing.
const (
	AWSEndpoint = "http://" + awsHost
	OCMURL      = "http://" + ocmHost
	OCMTokenURL = "http://" + ssoHost + ocm.TokenPath
)

// Connection is a way to reach a sandbox.
type Connection struct {
	sandbox    *Sandbox
	transport  *http.Transport
	tlsAddress string
	dial       func(ctx context.Context, network, address string) (net.Conn, error)
	// own is nil when another process hosts the sandbox.
	own *host
}

// Connect uses the sandbox being served for options.Dir, at that server's
// speed and latency. If there is none, it hosts one until Close.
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
	c.aim(address)
	return c, nil
}

func (c *Connection) aim(address string) {
	c.transport = &http.Transport{
		MaxIdleConnsPerHost: 128,
		IdleConnTimeout:     30 * time.Second,
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: c.sandbox.trust.public.Pool()},
		DialContext: func(ctx context.Context, _, target string) (net.Conn, error) {
			switch target {
			case awsHost + ":80", ocmHost + ":80", ssoHost + ":80", ocmGovHost + ":80", ssoGovHost + ":80":
				return c.dial(ctx, "tcp4", address)
			}
			if host, secure := strings.CutSuffix(target, ":443"); secure && azure.Serves(host) {
				return c.dialTLS(ctx)
			}
			return nil, fmt.Errorf("refusing to connect to %s: it is not part of the sandbox", target)
		},
	}
}

// Transport carries requests for the sandbox's URLs, and refuses all others.
// It uses no proxy.
func (c *Connection) Transport() http.RoundTripper { return plainBodies{c.transport} }

// plainBodies hides a request body's WriteTo. The AWS SDK closes the body as
// soon as a reply begins, and its WriteTo then fails. On loopback that can be
// before net/http's last read of it, which then drops the connection.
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
		return nil, errors.New("the sandbox being served has no Azure and no Kubernetes; stop it, and run again: shiftwiz sandbox serve")
	}
	return c.dial(ctx, "tcp4", c.tlsAddress)
}

// Dial is for Kubernetes clients, which do their own TLS. It reaches the API
// of a cluster that could be reached in life, and literal loopback addresses.
// It asks no resolver. A name without DNS is a *net.DNSError, and a private API
// times out at once.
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

// Roots is PEM that stands for the system's trust store.
func (c *Connection) Roots() []byte { return c.sandbox.trust.public.PEM() }

// Close stops the sandbox if this Connection hosts it.
func (c *Connection) Close() error {
	c.transport.CloseIdleConnections()
	if c.own == nil {
		return nil
	}
	return c.own.close()
}
